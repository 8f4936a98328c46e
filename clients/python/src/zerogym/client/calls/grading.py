"""Plays one-step episodes through `Grade`, split to fit the server's frames."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from zerogym._wire.connection import FRAME_BYTES
from zerogym._wire.messages import to_json
from zerogym._wire.pool import Pool, Resident
from zerogym.client.calls.actions import Action, action_fields, names, now
from zerogym.client.calls.playing import Notes, Start
from zerogym.client.calls.user_functions import verdicts
from zerogym.errors import GymError, read_error
from zerogym.outcome import Outcome

CALL_ITEMS = 256
# At most this many items wait on the servers at once, so that one batch does not overload them by itself.
ROUND_ITEMS = 8192
# A character takes up to 4 bytes, and an item's other fields under 200.
CHARACTER_BYTES = 4
ITEM_BYTES = 200

Item = dict[str, Any]


async def grade(
    pool: Pool, starts: Sequence[Start], actions: Sequence[Action], notes: Notes | None = None
) -> list[Outcome | GymError]:
    started_at, notes_json = now(), to_json(notes) if notes else ""
    items = [action_fields(action) for action in actions]
    for item, (env, seed, options_json, _) in zip(items, starts, strict=True):
        item["reset"] = {
            "env": env,
            "seed": seed,
            "options_json": options_json,
            "episode_id": names.new(),
            "started_at": started_at,
        }
        if notes_json:
            item["reset"]["notes_json"] = notes_json
    results = await _send_all(pool, items)
    asked = [
        (place, result)
        for place, result in enumerate(results)
        if isinstance(result, GymError) and result.code == "VERDICT_NEEDED"
    ]
    judged = await verdicts([(starts[place][3], error) for place, error in asked], pool.evented)
    again = []
    for (place, _), verdict in zip(asked, judged, strict=True):
        if isinstance(verdict, GymError):
            results[place] = verdict
        else:
            items[place]["verdict"] = verdict
            again.append(place)
    for place, result in zip(again, await _send_all(pool, [items[place] for place in again]), strict=True):
        results[place] = result
    return results


async def _send_all(pool: Pool, items: list[Item]) -> list[Outcome | GymError]:
    results: list[Outcome | GymError] = []
    for first in range(0, len(items), ROUND_ITEMS):
        results += await _send_round(pool, items[first : first + ROUND_ITEMS])
    return results


async def _send_round(pool: Pool, items: list[Item]) -> list[Outcome | GymError]:
    """Sends the items, then again those whose own error is retryable."""
    limit = min(FRAME_BYTES, (await pool.limits()).get("frame_bytes", FRAME_BYTES))
    results: list[Any] = [None] * len(items)
    waiting = list(range(len(items)))
    backoff = pool.backoff()
    while True:
        calls = list(_split(items, waiting, limit))
        requests = [{"grade": {"items": [items[place] for place in call]}} for call in calls]
        replies = await pool.deliver(requests, [Resident(pool.pick()) for _ in calls])
        sent, waiting = len(waiting), []
        for call, reply in zip(calls, replies, strict=True):
            if reply.HasField("error"):
                for place in call:
                    results[place] = read_error(reply.error)
                continue
            for place, result in zip(call, reply.grade.results[:], strict=True):
                if not result.HasField("error"):
                    results[place] = Outcome(result.outcome)
                    continue
                results[place] = read_error(result.error)
                if result.error.retryable:
                    waiting.append(place)
        if not waiting or not await backoff.wait(progressed=len(waiting) < sent):
            return results


def _split(items: list[Item], places: list[int], limit: int) -> Iterator[list[int]]:
    call: list[int] = []
    total = 0
    for place in places:
        item = items[place]
        characters = len(item.get("text") or item.get("action_json", "")) + len(item["reset"]["options_json"])
        size = ITEM_BYTES + CHARACTER_BYTES * characters
        if call and (len(call) == CALL_ITEMS or total + size > limit):
            yield call
            call, total = [], 0
        call.append(place)
        total += size
    yield call
