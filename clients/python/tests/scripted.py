"""A deterministic stand-in for a model in self-play. Its programs are lines: `x * a + b`."""

import random
import re


def answer(*blocks):
    return "<answer>\n" + "\n".join(f"```{label}\n{text}\n```" for label, text in blocks) + "\n</answer>"


def line(slope, offset):
    return f"def f(x):\n    return x * {slope} + {offset}"


def propose(prompt, chance):
    if chance.random() < 0.2:
        return answer(("python", "def f(x):\n    return hash(x)"), ("input", "1"))
    if prompt.mode == "induction":
        inputs = [("input", number) for number in chance.sample(range(1000), 10)]
        return answer(*inputs, ("message", "It is a straight line."))
    return answer(
        ("python", line(chance.randint(2, 99), chance.randint(1, 99))), ("input", chance.randint(1, 99))
    )


def solve(prompt):
    shown = prompt.observation
    if prompt.mode == "induction":
        if not all(pair["input"].isdigit() for pair in shown["pairs"]):
            return answer(("python", "def f(x):\n    return x"))
        (x0, y0), (x1, y1) = [(int(pair["input"]), int(pair["output"])) for pair in shown["pairs"][:2]]
        slope = (y1 - y0) // (x1 - x0)
        return answer(("python", line(slope, y0 - slope * x0)))
    slope, offset = [int(number) for number in re.findall(r"\d+", shown["program"])] or (None, None)
    if prompt.mode == "deduction":
        return answer(("output", int(shown["input"]) * slope + offset if slope else shown["input"]))
    return answer(("input", (int(shown["output"]) - offset) // slope if slope else shown["output"]))


def reply(prompt):
    chance = random.Random(prompt.seed)
    if prompt.purpose in ("seed", "propose"):
        return propose(prompt, chance)
    return solve(prompt) if chance.random() < 0.5 else "I do not know."


def generate(prompts):
    return [reply(prompt) for prompt in prompts]


def summary(iteration):
    """What two runs with one seed must agree on."""
    samples = [(each.prompt.messages, each.text, each.reward, each.advantage) for each in iteration.samples]
    return iteration.commit["version"]["digest"], samples
