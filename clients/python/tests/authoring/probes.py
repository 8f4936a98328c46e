"""What the tests of loaded Python load, by path."""

import asyncio
import os
import random as shared_random
import signal
import time
from pathlib import Path

import zerogym


@zerogym.tool(cost=2)
def stamp(label: str) -> str:
    """Gives a text that is never the same."""
    return f"{label} {time.time_ns()}"


class Base(zerogym.Environment):
    def reset(self, random, log: str | None = None, size: tuple[int, int] = (2, 3), start: int = 0):
        self.random, self.log, self.total = random, log, start
        return f"{size!r} {start}"


class Probe(Base):
    """Does as it is told."""

    name = "probe"
    tools = (stamp,)

    @zerogym.tool
    def add(self, amount: int) -> int:
        """Adds to the total."""
        self.total += amount
        return self.total

    def step(self, text):
        self.total += 1
        if self.log:
            with Path(self.log).open("a") as file:
                file.write(f"{text}\n")
        order, _, rest = text.partition(" ")
        return getattr(self, f"do_{order}", lambda _: None)(rest) or zerogym.Step(str(self.total))

    def do_raise(self, _):
        raise KeyError("lost")

    def do_exit(self, _):
        raise SystemExit(3)

    def do_crash(self, _):
        os.kill(os.getpid(), signal.SIGKILL)

    def do_hang(self, _):
        time.sleep(1000)

    def do_print(self, _):
        print('{"value": 1}\n\ud800')
        os.write(1, b"\xff\n")

    def do_nan(self, _):
        return zerogym.Step("", reward=float("nan"))

    def do_text(self, _):
        return "only text"

    def do_pay(self, _):
        return zerogym.Step("paid", {"accuracy": 1, "length": -0.25}, True, metadata={"total": self.total})

    def do_pid(self, _):
        return zerogym.Step(str(zerogym.recorded(os.getpid)))

    def do_draw(self, _):
        return zerogym.Step(f"{self.random.random()} {list(set('abcdefghij'))}")

    def do_run(self, source):
        return zerogym.Step(repr(tuple(zerogym.run_code(source))))

    def do_grade(self, reply):
        verdict = zerogym.grade(reply, 12)
        return zerogym.Step(verdict.kind, verdict.score)


class Reasons(zerogym.Environment):
    name, version, max_steps = "reasons", 2, 2

    async def reset(self, random):
        return "go"

    async def step(self, text, finish_reason):
        await asyncio.sleep(1000 if text == "wait" else 0)
        return zerogym.Step(f"{text} {finish_reason}")


@zerogym.family(task_type="math")
def doubling(random, level):
    number = random.randrange(10**level, 10 ** (level + 2))
    return {"question": f"Double {number}.", "expected": 2 * number, "key": number}


@zerogym.tool
def reveal(problem, place: int) -> int:
    """Gives one of the numbers."""
    return problem["hidden"][place]


def is_one_of_them(answer, problem):
    return {"score": int(answer) in problem["hidden"], "reason": "Looked."}


@zerogym.family(check=is_one_of_them, tools=[reveal], max_level=2)
def pair(random, level):
    return {"question": f"Name a number of pair {random.random()}.", "hidden": (10**30 + 1, 7)}


@zerogym.family
def judged(random):
    word = f"w{random.randrange(1000)}"
    return {"question": f"Say {word} backwards.", "grader": lambda answer: answer == word[::-1]}


def careless():
    """Objects that `zerogym.check` must refuse."""

    class Unseeded(zerogym.Environment):
        name = "unseeded"

        def reset(self, random):
            self.secret = shared_random.random()
            return "go"

        def step(self, text):
            return zerogym.Step("on")

    class Brittle(zerogym.Environment):
        name = "brittle"

        def reset(self, random):
            return "go"

        def step(self, text):
            return zerogym.Step(f"{int(text)} {os.getpid()}")

    @zerogym.family
    def clocked(random, level):
        return {"question": f"Say {time.time_ns()}.", "expected": "no"}

    @zerogym.family
    def narrow(random, level):
        return {"question": "Say one.", "expected": "one"}

    return [Unseeded, Brittle, clocked, narrow]
