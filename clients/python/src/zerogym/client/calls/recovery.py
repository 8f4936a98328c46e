"""What the client knows of an episode: enough to rebuild it on any server."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from zerogym._wire.connection import Request
from zerogym._wire.messages import to_json
from zerogym._wire.pool import Pool, Resident
from zerogym._wire.replica import Replica
from zerogym.client.calls.actions import Move, names
from zerogym.client.calls.callbacks import Callbacks
from zerogym.errors import GymError, read_error
from zerogym.outcome import Outcome
from zerogym.v1 import gym_pb2 as pb


class Session(Resident):
    __slots__ = (
        "__weakref__",
        "_built_on",
        "_callbacks",
        "_closed",
        "_id",
        "_in_doubt",
        "_labels",
        "_moves",
        "_notes",
        "_outcomes",
        "_pool",
        "_seed",
        "_spec_json",
        "_started_at",
        "_stepping",
    )

    _seed: int
    #: It may lack the seed, and is then one string for many episodes.
    _spec_json: str

    def __init__(
        self, pool: Pool, home: Replica, started_at: int, notes: str | None, callbacks: Callbacks | None
    ):
        self._pool = pool
        self._home = self._built_on = home
        self._id = names.new()
        self._started_at = started_at
        self._notes = notes
        #: As JSON.
        self._labels: str | None = None
        self._callbacks = callbacks
        #: The moves that took effect, verdicts and tools' results included.
        self._moves: list[Move] = []
        #: Of the reset, then of each move.
        self._outcomes: list[Outcome] = []
        #: Set while a step that the caller saw fail may have been played.
        self._in_doubt = False
        self._stepping = False
        self._closed = False

    def _spec(self) -> dict[str, Any]:
        spec = json.loads(self._spec_json)
        return {"env": spec["env"], "seed": self._seed, **spec}

    def __del__(self) -> None:
        # A forked child holds copies of its parent's episodes, under another prefix.
        if not self._closed and self._id.startswith(names.prefix):
            self._home.abandoned.append(self._id)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(
            "an episode cannot be pickled or copied: pass its env and seed, or branch it with episode.fork()"
        )


async def rebuild(pool: Pool, sessions: Sequence[Session]) -> dict[Session, GymError]:
    """Plays episodes again on their homes, under the same id and start, and gives those that failed.

    It stops early for one whose server goes away again. The caller's next request finds that out.
    """
    failures: dict[Session, GymError] = {}
    homes = {session: session._home for session in sessions}
    requests = [{"reset": _reset_fields(session)} for session in sessions]
    position = 0
    while sessions:
        going = []
        for session, reply in zip(sessions, await pool.deliver(requests, sessions), strict=True):
            if session._home is not homes[session] or reply.error.code == "UNKNOWN_EPISODE":
                continue
            if error := _difference(session, position, reply):
                failures[session] = error
            elif position < len(session._moves):
                going.append(session)
            else:
                session._built_on = session._home
        requests = [step_request(each, position, _move_again(each, position)) for each in going]
        sessions, position = going, position + 1
    # What was built wrong must not be played on.
    wrong = [session for session, error in failures.items() if not error.retryable]
    await pool.attempt([{"close": {"episode_id": session._id}} for session in wrong], wrong)
    return failures


def step_request(session: Session, index: int, move: Move) -> Request:
    return {"step": {"episode_id": session._id, "index": index, **move}}


def _move_again(session: Session, index: int) -> Move:
    outcome = session._outcomes[index + 1]
    move = {**session._moves[index], **_recorded(outcome)}
    shown = outcome.observation
    return {**move, "shown_json": to_json(shown)} if "tool_output" in shown else move


def _recorded(outcome: Outcome) -> dict[str, Any]:
    recorded = outcome._detail("recorded")
    return {"recorded_json": to_json(recorded)} if recorded else {}


def _reset_fields(session: Session) -> dict[str, Any]:
    return {
        "spec_json": to_json(session._spec()),
        "episode_id": session._id,
        "started_at": session._started_at,
        "notes_json": session._notes,
        "labels_json": session._labels,
        **_recorded(session._outcomes[0]),
    }


def _difference(session: Session, position: int, reply: pb.Response) -> GymError | None:
    if reply.HasField("error"):
        # A server that still has the episode knows its id from another request. Its steps are checked.
        return None if position == 0 and reply.error.code == "CONFLICT" else read_error(reply.error)
    expected = session._outcomes[position].to_dict()
    actual = Outcome((reply.step if position else reply.reset).outcome).to_dict()
    differing = [name for name in expected if name != "metadata" and expected[name] != actual[name]]
    if not differing:
        return None
    place = f"step {position}" if position else "the reset"
    return GymError(
        "SPEC_MISMATCH",
        f"episode {session._id} was lost and cannot be rebuilt: {place} gave another {differing[0]}",
        details={"step": position, "expected": expected, "actual": actual},
    )
