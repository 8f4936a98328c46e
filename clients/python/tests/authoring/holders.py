"""Environments that hold what no pickle could, and that call the outside."""

import asyncio
import os
import random as shared_random
import tempfile
import time
from pathlib import Path

import numpy

import zerogym

EMPTY = object()


def note(log, line):
    with Path(log).open("a") as file:
        file.write(f"{line}\n")
    return {"2": 1.0, "1": 10**30, "at": time.time_ns()}


def refuse(log):
    note(log, "refused")
    raise ConnectionError("no line")


@zerogym.tool
def order(log: str) -> str:
    """Places an order."""
    return str(note(log, "ordered"))


class Holder(zerogym.Environment):
    name = "holder"

    def reset(self, random):
        self.cell, self.board = EMPTY, numpy.zeros((2, 2))
        self.row, self.folder = self.board[0], tempfile.mkdtemp()
        return "go"

    def step(self, text):
        self.row += 1
        Path(self.folder, text.encode().hex()[:20] or "empty").touch()
        paid = self.cell is EMPTY and self.board.sum() == 4
        return zerogym.Step(str(len(os.listdir(self.folder))), paid, metadata={"sum": self.board.sum()})

    @zerogym.tool
    def where(self) -> str:
        """Names the first object's folder."""
        return zerogym.recorded(lambda: self.folder)

    def close(self):
        for path in Path(self.folder).iterdir():
            path.unlink()
        os.rmdir(self.folder)


class Caller(zerogym.Environment):
    name = "caller"
    tools = (order,)

    def reset(self, random, log: str):
        self.log = log
        return str(zerogym.recorded(note, log, "reset"))

    async def step(self, text):
        said = await zerogym.recorded(note, self.log, text)
        if text == "die" and not Path(f"{self.log}.died").exists():
            Path(f"{self.log}.died").touch()
            os.kill(os.getpid(), 9)
        try:
            await zerogym.recorded(refuse, self.log)
        except OSError as error:
            return zerogym.Step(f"{said} {error!r}")


class Meeting(zerogym.Environment):
    name = "meeting"

    def reset(self, random, folder: str):
        self.folder = Path(folder)
        return "go"

    async def step(self, text):
        """Ends only when 32 steps are under way."""
        (self.folder / text).touch()
        while len(os.listdir(self.folder)) < 32:
            await asyncio.sleep(0.05)
        return zerogym.Step("met", done=True)


class Unrepeatable(zerogym.Environment):
    name = "unrepeatable"

    def reset(self, random, hides: bool = False):
        self.secret = hides and shared_random.random()
        return "go"

    def step(self, text):
        return zerogym.Step(str(time.time_ns()))
