"""Plays the same episodes twice, once in peace and once under faults, and compares. Usage: soak.py EPISODES

The faults are killed sandbox workers and Python hosts, cut connections and `kill -9` of the server. The
server is killed only in the first half, so that the second half can show that nothing leaks.
"""

import asyncio
import contextlib
import logging
import os
import random
import signal
import statistics
import sys
import tempfile
import time
import urllib.request
from collections import Counter

import workload
from processes import Usage, descendants, is_running, usage
from proxy import Proxy
from scripted import generate, summary

import zerogym

AT_ONCE = 64
SERVER_KILLS = 10
OTHER_FAULTS = 50
ITERATIONS = 10
SAMPLES = 100
# A job whose worker dies twice is marked as a crash, by design, so worker kills keep this far apart.
WORKER_KILL_SECONDS = 1.0
# Bounded caches fill and the heap settles, so flat means within this share, plus a fixed allowance. A new
# server grows by about 100 MiB over its first 10,000 episodes, and up to three more workers may be running.
GROWTH = 1.15
ALLOWANCE = Usage(mebibytes=100, descriptors=32, processes=3)
MAX_CLIENT_DESCRIPTORS = 50


class Faults:
    """Strikes as episodes finish, so that every fault meets work under way."""

    def __init__(self, server, proxy, episodes):
        self.counts = Counter()
        self.orphans = []
        self.samples = {"server": [], "client": []}
        self._server, self._proxy = server, proxy
        self._chance = random.Random(0)
        self._worker_killed_at = 0.0
        self._plan = [
            *((episodes * (i + 1) // (2 * SERVER_KILLS), self._kill_server) for i in range(SERVER_KILLS)),
            *((episodes * i // OTHER_FAULTS + 7, self._kill_worker) for i in range(OTHER_FAULTS)),
            *((episodes * i // OTHER_FAULTS + 19, self._cut) for i in range(OTHER_FAULTS)),
            *((episodes * (60 * SAMPLES + 39 * i) // (100 * SAMPLES), self._sample) for i in range(SAMPLES)),
        ]
        self._plan.sort(key=lambda entry: -entry[0])

    def strike(self, finished):
        while self._plan and self._plan[-1][0] <= finished:
            # A fault whose target is not back yet waits for the next episode.
            if not is_running(self._server.pid):
                return
            self._plan.pop()[1]()

    def _kill_server(self):
        self.orphans += descendants(self._server.pid)
        os.kill(self._server.pid, signal.SIGKILL)
        self.counts["server kills"] += 1

    def _kill_worker(self):
        workers = descendants(self._server.pid)
        if workers and time.monotonic() - self._worker_killed_at > WORKER_KILL_SECONDS:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._chance.choice(workers), signal.SIGKILL)
                self.counts["worker kills"] += 1
            self._worker_killed_at = time.monotonic()

    def _cut(self):
        self._chance.choice([self._proxy.cut, self._proxy.lose_reply])()
        self.counts["cut connections"] += 1

    def _sample(self):
        self.samples["server"].append(usage([self._server.pid, *descendants(self._server.pid)]))
        self.samples["client"].append(usage([os.getpid()]))


async def play_all(address, episodes, results, on_finish):
    """Plays episodes on asyncio, and beside them self-play on a blocking client in a thread."""
    numbers, finished, iterations = iter(range(episodes)), 0, []
    due = asyncio.Semaphore(0)

    async def player():
        nonlocal finished
        for number in numbers:
            results(number, await workload.play(envs, number))
            finished += 1
            if finished % (episodes // ITERATIONS) == 1:
                due.release()
            on_finish(finished)

    async def trainer():
        with client.blocking() as blocking:
            selfplay = zerogym.SelfPlay(blocking, generate, buffer="soak", tasks=4)
            for _ in range(ITERATIONS):
                await due.acquire()
                iterations.append(summary(await asyncio.to_thread(selfplay.iterate)))

    async with zerogym.connect_async(address) as client:
        envs = workload.handles(client)
        await asyncio.gather(trainer(), *(player() for _ in range(AT_ONCE)))
    return iterations


def metric(server, name):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{server.url}/metrics") as reply:
        lines = reply.read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"zerogym_{name}"))


def flatness(faults):
    for side, samples in faults.samples.items():
        third = len(samples) // 3
        for field in Usage._fields:
            values = [getattr(sample, field) for sample in samples]
            early, late = statistics.median(values[:third]), statistics.median(values[-third:])
            flat = late <= early * GROWTH + getattr(ALLOWANCE, field)
            yield flat, f"with no restart, the {side}'s {field} stay flat: {early:.0f}, then {late:.0f}"


def soak(episodes):
    expected, differing = [None] * episodes, []

    def compare(number, result):
        if result != expected[number]:
            differing.append(number)

    began = time.monotonic()
    with tempfile.TemporaryDirectory() as data, zerogym.launch(data=data, **workload.SETTINGS) as server:
        calm = asyncio.run(play_all(server.addresses[0], episodes, expected.__setitem__, lambda _: None))
    paid = sum(reward > 0.5 for _, reward in expected)
    yield (
        paid > 0,
        f"undisturbed: {episodes:,} episodes, {paid:,} rewarded, in {time.monotonic() - began:.0f} s",
    )

    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as data,
        zerogym.launch(data=data, **workload.SETTINGS) as server,
        Proxy(server.addresses[0]) as proxy,
    ):
        faults = Faults(server, proxy, episodes)
        stormy = asyncio.run(play_all(proxy.address, episodes, compare, faults.strike))
        counts = ", ".join(f"{count} {name}" for name, count in sorted(faults.counts.items()))
        struck = faults.counts["server kills"] == SERVER_KILLS and len(faults.counts) == 3
        yield struck, f"disturbed: {counts}, in {time.monotonic() - began:.0f} s"
        yield (
            not differing,
            f"episodes with other observations or rewards: {len(differing)} {differing[:10] or ''}",
        )
        yield stormy == calm, f"{ITERATIONS} iterations of self-play give the same samples and buffer digests"
        yield from flatness(faults)
        held = faults.samples["client"][-1].descriptors
        yield held < MAX_CLIENT_DESCRIPTORS, f"after all the faults, the client holds {held} descriptors"
        left, failed = metric(server, "open_episodes"), metric(server, "records_lost")
        yield left == 0 and failed == 0, f"episodes left open: {left:.0f}; records lost: {failed:.0f}"
        recorded = Counter(each["episode_id"] for each in server.list_records(None))
        yield set(recorded.values()) == {1}, f"none of {len(recorded):,} recorded episodes is there twice"
        alive = [pid for pid in faults.orphans if is_running(pid)]
        yield not alive, f"workers that outlived their server: {len(alive)} of {len(faults.orphans)}"


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit() or int(sys.argv[1]) < 2000:
        sys.exit("Give a number of episodes, 2000 or more: make soak EPISODES=3000")
    logging.getLogger("zerogym").setLevel(logging.ERROR)
    failures = 0
    for passed, claim in soak(int(sys.argv[1])):
        print(f"{'pass' if passed else 'FAIL'}  {claim}", flush=True)
        failures += not passed
    sys.exit(1 if failures else 0)
