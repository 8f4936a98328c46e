"""The first try of many resets, steps, grades or closes, as columns.

Each function gives None for an episode that it leaves to a request of its own: one whose server is away, and
one that failed in a way that another try can mend. So retries and rebuilds are written once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from zerogym._wire.connection import Request
from zerogym._wire.pool import Pool
from zerogym._wire.replica import Replica
from zerogym.client.calls.actions import Move, Resets, sendable
from zerogym.errors import GymError, read_error
from zerogym.outcome import Outcome
from zerogym.v1 import gym_pb2 as pb

# Small enough that the server works on one call while the client writes the next.
CALL_EPISODES = 128
# A call that is over a server's frame limit is refused here, and its episodes then go one by one.
CALL_CHARACTERS = 2**20

Places = list[int]
Result = Outcome | GymError | None


async def reset(pool: Pool, homes: Sequence[Replica], resets: Resets) -> tuple[list[Result], list[str]]:
    """Gives each specification too."""
    sizes = [len(setting[1]) for setting in resets.settings]
    answers = await _send(pool, homes, sizes, lambda places: {"reset_many": _reset_columns(resets, places)})
    specs = [""] * len(homes)
    last = ""
    for places, reply in answers:
        for place, spec in zip(places, reply.reset_many.specs, strict=True):
            # Equal neighbours share one string, also across calls.
            specs[place] = last = spec if spec and spec != last else last
    return _results(len(homes), [(places, reply.reset_many.outcomes) for places, reply in answers]), specs


async def step(
    pool: Pool,
    homes: Sequence[Replica | None],
    ids: Sequence[str],
    indexes: Sequence[int],
    moves: Sequence[Move],
) -> list[Result]:
    def request(places: Places) -> Request:
        columns = {"episode_ids": [ids[p] for p in places], "indexes": [indexes[p] for p in places]}
        return {"step_many": {**columns, "moves": _move_columns([moves[p] for p in places])}}

    answers = await _send(pool, homes, _sizes(moves), request)
    return _results(len(homes), [(places, reply.step_many.outcomes) for places, reply in answers])


async def grade(pool: Pool, resets: Resets, moves: Sequence[Move]) -> list[Result]:
    def request(places: Places) -> Request:
        played = _move_columns([moves[p] for p in places])
        return {"grade_many": {"resets": _reset_columns(resets, places), "moves": played}}

    sizes = [size + len(setting[1]) for size, setting in zip(_sizes(moves), resets.settings, strict=True)]
    # Neighbours go to one server, so that a group's rollouts share their reset.
    homes = [home for places in cut(sizes, range(len(moves))) for home in [pool.pick()] * len(places)]
    answers = await _send(pool, homes, sizes, request)
    return _results(len(moves), [(places, reply.grade_many.outcomes) for places, reply in answers])


async def close(pool: Pool, homes: Sequence[Replica], ids: Sequence[str]) -> Places:
    """Gives the places of those that it left."""
    answers = await _send(
        pool, homes, [0] * len(ids), lambda places: {"close_many": {"episode_ids": [ids[p] for p in places]}}
    )
    return sorted(set(range(len(ids))).difference(*(places for places, _ in answers)))


async def _send(
    pool: Pool, homes: Sequence[Replica | None], sizes: Sequence[int], request: Callable[[Places], Request]
) -> list[tuple[Places, pb.Response]]:
    """Gives the replies to the calls that went through, each with the places of its episodes."""
    calls: list[tuple[Places, Replica]] = []
    for replica in pool.replicas:
        if replica.connected():
            own = [place for place, home in enumerate(homes) if home is replica]
            calls += [(places, replica) for places in cut(sizes, own)]
    # In the order of the batch, the servers take turns.
    calls.sort(key=lambda call: call[0][0])
    replies = await pool.stream((replica, request(places)) for places, replica in calls)
    answers = zip(calls, replies, strict=True)
    return [(places, reply) for (places, _), reply in answers if not reply.HasField("error")]


def cut(
    sizes: Sequence[int] | Mapping[int, int],
    places: Iterable[int],
    most_places: int = CALL_EPISODES,
    most_size: int = CALL_CHARACTERS,
) -> Iterator[Places]:
    """Cuts places into runs within both limits. One that is too large by itself stands alone."""
    part: Places = []
    total = 0
    for place in places:
        size = sizes[place]
        if part and (len(part) == most_places or total + size > most_size):
            yield part
            part, total = [], 0
        part.append(place)
        total += size
    if part:
        yield part


def _sizes(moves: Sequence[Move]) -> list[int]:
    return [len(move.get("text") or move.get("action_json", "")) for move in moves]


def _reset_columns(resets: Resets, places: Places) -> dict[str, Any]:
    numbers: dict[Any, int] = {}
    indexes = [numbers.setdefault(resets.settings[place], len(numbers)) for place in places]
    return {
        "episode_ids": [resets.ids[place] for place in places],
        "seeds": [resets.seeds[place] for place in places],
        "settings": [resets.setting_fields(setting) for setting in numbers],
        "setting_indexes": indexes if len(numbers) > 1 else None,
    }


def _move_columns(moves: Sequence[Move]) -> dict[str, Any]:
    fields = set().union(*moves)
    columns: dict[str, Any] = {}
    if "text" in fields:
        columns["texts"] = [sendable(move.get("text", "")) for move in moves]
    if "action_json" in fields:
        columns["actions_json"] = [move.get("action_json", "") for move in moves]
    if extras := fields - {"text", "action_json"}:
        columns["extras"] = [{name: move.get(name) for name in extras} for move in moves]
    return columns


def _results(count: int, answers: Sequence[tuple[Places, pb.Outcomes]]) -> list[Result]:
    results: list[Result] = [None] * count
    for places, given in answers:
        columns = given.prompts, given.rewards, given.scores, given.terminated, given.truncated, given.details
        rows = zip(*(column[:] for column in columns), strict=True)
        for place, outcome in zip(places, map(Outcome, rows), strict=True):
            results[place] = outcome
        for failure in given.failures:
            error = read_error(failure.error)
            results[places[failure.place]] = (
                None if error.retryable or error.code == "UNKNOWN_EPISODE" else error
            )
    return results
