import asyncio
import json
import os
import pickle
import signal

import pytest

import zerogym
from zerogym.training.playing import Player
from zerogym.training.rows import Ticket, rows_of
from zerogym.training.tasks import Tasks

ROWS = [{"question": f"What is {n} + {n}?", "answer": str(2 * n)} for n in range(4)]
RULES = """export default ({ z }) => ({
  name: "paying", version: 1,
  schemas: { options: z.object({}), action: z.never(), observation: z.object({ prompt: z.string() }) },
  reset: () => ({ state: 0, observation: { prompt: "Go." } }),
  step: () => ({ state: 0, observation: { prompt: "" }, rewardParts: { pay }, score: 0, terminated: true }),
});
import { pay } from "./pay.mjs";"""


def write(folder, rows, pay):
    (folder / "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "same.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    (folder / "rules.mjs").write_text(RULES)
    (folder / "pay.mjs").write_text(f"export const pay = {pay};")


def launch(folder):
    sets = {name: folder / f"{name}.jsonl" for name in ("sums", "same")}
    return zerogym.launch(data=folder / "data", workers=1, task_sets=sets, load=folder / "rules.mjs")


def refused():
    return pytest.raises(zerogym.GymError, match=r"SPEC_MISMATCH.*first saw")


def answer(chats):
    return ["\\boxed{0}"] * len(chats)


def test_a_handle_never_plays_other_rows_or_code_after_a_restart(tmp_path):
    write(tmp_path, ROWS, 1)
    with launch(tmp_path) as client:
        sums, same = (client.env("selfevo", task_set=name) for name in ("sums", "same"))
        paying = client.env("paying")
        episode = sums.reset(0, index=3)
        assert same.grade([0], ["\\boxed{6}"], index=3)[0].solved
        assert paying.grade([0], ["a"])[0].reward == 1
        unused = pickle.dumps(client.env("selfevo", task_set="sums"))
        tickets = [Ticket.read(next(rows_of(env, 1)).ticket) for env in (sums, paying)]
        source = Tasks(sums).source

        write(tmp_path, ROWS[2::-1], -5)
        os.kill(client.pid, signal.SIGKILL)

        new = client.env("selfevo", task_set="sums")
        assert new.grade([0], ["\\boxed{4}"], index=0)[0].solved
        assert same.grade([0], ["\\boxed{6}"], index=3)[0].solved
        for call in (
            lambda: episode.step("\\boxed{6}"),
            lambda: sums.reset(0),
            lambda: sums.with_labels(run="a").reset_many([0, 1], index=3),
            lambda: sums.grade([0, 0], ["a", "b"]),
            lambda: client.grade([(new, 0, "a"), (sums, 0, "a")]),
            lambda: sums.rollout(answer, [0], 2),
            lambda: sums.evaluate(answer),
            lambda: paying.grade([0], ["a"]),
            lambda: pickle.loads(unused).reset(0),
            lambda: Tasks(new).env_of(source).reset(0),
        ):
            with refused():
                call()

        async def start(ticket):
            async with client.aio() as evented:
                await Player(evented, None).start(ticket, {})

        for ticket in tickets:
            with refused():
                asyncio.run(start(ticket))


def test_replicas_with_different_copies_never_mix_their_rows(tmp_path):
    for name, rows in (("a", ROWS), ("b", ROWS[::-1])):
        (tmp_path / name).mkdir()
        write(tmp_path / name, rows, 1)
    with (
        launch(tmp_path / "a") as a,
        launch(tmp_path / "b") as b,
        zerogym.connect([*a.addresses, *b.addresses]) as both,
    ):
        with refused():
            both.env("selfevo", task_set="sums").reset_many([0, 0])
        assert (
            len({each.outcome.prompt for each in both.env("selfevo", task_set="same").reset_many([0, 0])})
            == 1
        )
        assert len(both.env("paying").reset_many([0, 0])) == 2
