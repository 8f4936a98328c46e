"""The soak's episodes. What each one does depends only on its number."""

import hashlib
import json

ROWS = [{"question": f"Name a multiple of {n}.", "factor": n} for n in range(2, 50)]


def tool(name, value):
    return {"type": "use_tool", "tool": name, "input": value}


def is_multiple(answer, row):
    return float(int(answer) % row["factor"] == 0)


async def generated(envs, n):
    episode = await envs["selfevo"].reset(n)
    await episode.step(tool("calculator", f"{n} * 7"))
    await episode.step(tool("search_tool", "speed of light"))
    await episode.step(f"<answer>{n % 100}</answer>")
    if not episode.done:
        await episode.step({"type": "give_up"})
    return [episode]


async def coded(envs, n):
    episode = await envs["selfevo"].reset(n, task={"question": f"Square {n}.", "expected": n * n})
    # The second program takes the fork lane.
    program = f"print({n} ** 2)" if n % 3 else f"class A: pass\nA.x = {n}\nprint(vars(A)['x'] ** 2)"
    outcome = await episode.step(tool("python_code_executor", program))
    await episode.step(f"<answer>{outcome.observation['tool_output']}</answer>")
    return [episode]


async def judged(envs, n):
    parent = await envs["rows"].reset(n)
    await parent.step("<answer>53</answer>")
    [copy] = await parent.fork()
    await copy.step(f"<answer>{ROWS[n % len(ROWS)]['factor'] * 3}</answer>")
    await parent.step({"type": "give_up"})
    return [parent, copy]


async def solved(envs, n):
    task = {"program": f"def f(x):\n    return x * 3 + {n % 500}", "input": "4"}
    episode = await envs["azr"].reset(n, mode="abduction", task=task)
    await episode.step({"type": "solve", "answer": f"{n % 3 + 3} + 0 * {n}"})
    return [episode]


async def guessed(envs, n):
    episode = await envs["azr"].reset(n, mode="deduction")
    await episode.step({"type": "solve", "answer": str(n % 10)})
    return [episode]


async def written(envs, n):
    episode = await envs["workspace"].reset(n)
    notes = await episode.step(tool("read_file", {"path": "notes.txt"}))
    await episode.step(tool("write_file", {"path": "summary.md", "content": notes.prompt[:200]}))
    await episode.step({"type": "submit"})
    return [episode]


KINDS = [generated, coded, generated, judged, generated, solved, generated, written, solved, guessed]


def handles(client):
    envs = {name: client.env(name) for name in ("selfevo", "azr", "workspace")}
    return {**envs, "rows": client.env("selfevo", tasks=ROWS, grader=is_multiple)}


async def play(envs, n):
    """Plays episode `n`, and gives a digest of all that it showed and paid, and its return."""
    if n % 23 == 0:
        outcomes = await envs["selfevo"].grade([n], [f"<answer>{n % 100}</answer>"])
    else:
        episodes = await KINDS[n % len(KINDS)](envs, n)
        assert all(episode.done for episode in episodes), f"episode {n} did not end"
        await envs["selfevo"].client.close_many(episodes)
        outcomes = [outcome for episode in episodes for outcome in episode.outcomes]
    text = json.dumps([outcome.to_dict() for outcome in outcomes], sort_keys=True)
    return hashlib.sha256(text.encode()).digest()[:12], sum(outcome.reward for outcome in outcomes)
