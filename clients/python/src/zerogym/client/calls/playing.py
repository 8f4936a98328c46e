"""Resets, steps, forks and closes, in batches. Each gives a result or a `GymError` for every episode."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from zerogym._wire.connection import Request, failure
from zerogym._wire.messages import to_json
from zerogym._wire.pins import Pins
from zerogym._wire.pool import Pool, Resident
from zerogym.client.calls import batches
from zerogym.client.calls.actions import Action, Move, Resets, action_fields, any_seed, now
from zerogym.client.calls.callbacks import Callbacks, asks_caller, supply
from zerogym.client.calls.labels import Labels, labels_as_json
from zerogym.client.calls.recovery import Session, rebuild, step_request
from zerogym.client.calls.tokens import Tokens, add_tokens
from zerogym.errors import GymError, read_error, unavailable
from zerogym.outcome import Outcome
from zerogym.v1 import gym_pb2 as pb

S = TypeVar("S", bound=Session)
Notes = Mapping[str, Any]
#: What an episode starts from: environment, seed, options as JSON, the user's own functions, labels and pins.
Start = tuple[str, int | None, str, Callbacks | None, Labels, Pins]
MAX_REBUILDS = 20


async def reset(
    pool: Pool, kind: type[S], starts: Collection[Start], notes: Notes | None = None
) -> list[S | GymError]:
    if len(starts) > 1:
        _check_room(pool, len(starts))
    started_at, notes_json = now(), to_json(notes) if notes else None
    sessions = [kind(pool, pool.pick(), started_at, notes_json, start[3]) for start in starts]
    labels = labels_as_json(start[4] for start in starts)
    resets = await resets_of(pool, [each._id for each in sessions], starts, labels, started_at, notes_json)
    outcomes: list[Any] = [None]
    specs = [""]
    if len(sessions) != 1:
        outcomes, specs = await batches.reset(pool, [each._home for each in sessions], resets)
    if left := _left(outcomes):
        replies = await pool.deliver([{"reset": resets.fields(p)} for p in left], [sessions[p] for p in left])
        for place, reply in zip(left, replies, strict=True):
            outcomes[place] = (
                read_error(reply.error) if reply.HasField("error") else Outcome(reply.reset.outcome)
            )
            specs[place] = reply.reset.spec_json
    results: list[S | GymError] = []
    for session, outcome, seed, spec, text in zip(
        sessions, outcomes, resets.seeds, specs, labels, strict=True
    ):
        session._seed, session._spec_json, session._labels = seed, spec, text
        session._outcomes.append(outcome)
        session._built_on = session._home
        results.append(session if type(outcome) is Outcome else outcome)
    return results


async def resets_of(
    pool: Pool,
    ids: list[str],
    starts: Collection[Start],
    labels: Sequence[str | None],
    started_at: int,
    notes_json: str | None,
) -> Resets:
    for pins in {start[5] for start in starts}:
        await pins.settle(pool)
    seeds = [any_seed() if start[1] is None else start[1] for start in starts]
    settings = [(start[0], start[2], text, start[5].text) for start, text in zip(starts, labels, strict=True)]
    return Resets(ids, seeds, settings, started_at, notes_json)


def _left(results: Sequence[object]) -> list[int]:
    """The places that a batch left to requests of their own."""
    return [place for place, result in enumerate(results) if result is None]


def _check_room(pool: Pool, count: int) -> None:
    """A batch that can never be open at once would only wait out its retries."""
    connection = pool.anchor._home.connected()
    room = connection.limits.get("open_episodes", count) * len(pool.replicas) if connection else count
    if count > room:
        message = f"{count:,} episodes cannot be open at once; the limit is {room:,} (--open-episodes)"
        raise GymError("TOO_LARGE", message)


async def step(
    pool: Pool,
    sessions: Sequence[Session],
    actions: Sequence[Action],
    notes: Notes | None = None,
    tokens: Sequence[Tokens | None] | None = None,
) -> list[Outcome | GymError]:
    moves = [
        action_fields(action, session._spec_json) for session, action in zip(sessions, actions, strict=True)
    ]
    if tokens is not None:
        add_tokens(moves, tokens)
    if notes:
        notes_json = to_json(notes)
        for move in moves:
            move["notes_json"] = notes_json
    claimed = 0
    try:
        for session in sessions:
            if session._stepping or session._closed or session._pool is not pool:
                raise _unplayable(session, pool)
            session._stepping = True
            claimed += 1
        return await _send_moves(pool, sessions, moves)
    except BaseException:
        if claimed == len(sessions):
            for session in sessions:
                session._in_doubt = True
        raise
    finally:
        for session in sessions[:claimed]:
            session._stepping = False


async def _send_moves(
    pool: Pool, sessions: Sequence[Session], moves: Sequence[Move]
) -> list[Outcome | GymError]:
    indexes = [len(session._moves) for session in sessions]
    results: list[Any] = [None]
    if len(sessions) != 1:
        homes = [each._home if each._home is each._built_on else None for each in sessions]
        results = await batches.step(pool, homes, [each._id for each in sessions], indexes, moves)
    if left := _left(results):
        requests = [step_request(sessions[p], indexes[p], moves[p]) for p in left]
        for place, reply in zip(left, await _ask(pool, [sessions[p] for p in left], requests), strict=True):
            results[place] = (
                read_error(reply.error) if reply.HasField("error") else Outcome(reply.step.outcome)
            )
    failed = []
    for place, session in enumerate(sessions):
        if type(results[place]) is Outcome:
            session._moves.append(moves[place])
            session._outcomes.append(results[place])
            session._in_doubt = False
        else:
            failed.append(place)
    if failed and (again := await _mend(pool, sessions, moves, results, failed)):
        second = await _send_moves(pool, [sessions[p] for p in again], [moves[p] for p in again])
        for place, result in zip(again, second, strict=True):
            results[place] = result
    return results


async def _mend(
    pool: Pool,
    sessions: Sequence[Session],
    moves: Sequence[Move],
    results: list[Any],
    failed: list[int],
) -> list[int]:
    """Deals with the errors that the client can, and gives the places of the moves to send again."""
    again, asking = [], []
    for place in failed:
        session, error = sessions[place], results[place]
        if asks_caller(moves[place], error):
            asking.append(place)
        elif error.code == "CONFLICT" and session._in_doubt:
            if problem := await _take_back(session):
                results[place] = problem
            else:
                again.append(place)
        elif error.retryable:
            session._in_doubt = True
    cases = [(sessions[place]._callbacks, moves[place], results[place]) for place in asking]
    for place, fault in zip(asking, await supply(cases, pool.evented), strict=True):
        if fault:
            results[place] = fault
        else:
            again.append(place)
    return again


async def _take_back(session: Session) -> GymError | None:
    """Undoes a step that the caller gave up on and the server played, by going on in a fork before it."""
    [copy] = await fork(session, 1, len(session._moves))
    if isinstance(copy, GymError):
        return copy
    session._id, copy._id = copy._id, session._id
    session._started_at, session._in_doubt = copy._started_at, False
    session._home, session._built_on = copy._home, copy._built_on
    await close([copy])
    return None


async def fork(parent: S, count: int, step_count: int) -> list[S | GymError]:
    pool, started_at = parent._pool, now()
    if parent._closed:
        raise _unplayable(parent, pool)
    copies = [
        type(parent)(pool, parent._home, started_at, parent._notes, parent._callbacks) for _ in range(count)
    ]
    shared = {"parent_id": parent._id, "step_count": step_count, "started_at": started_at}
    replies = await _ask(pool, [parent] * count, [{"fork": {**shared, "episode_id": c._id}} for c in copies])
    results: list[S | GymError] = []
    for copy, reply in zip(copies, replies, strict=True):
        if reply.HasField("error"):
            results.append(read_error(reply.error))
            continue
        copy._seed, copy._spec_json, copy._labels = parent._seed, parent._spec_json, parent._labels
        copy._home = copy._built_on = parent._home
        copy._moves, copy._outcomes = parent._moves[:step_count], parent._outcomes[: step_count + 1]
        results.append(copy)
    return results


async def look_up(session: Session, call: str) -> pb.Response:
    """Sends `state` or `get_record` for an episode."""
    if (
        session._in_doubt
        and not (session._stepping or session._closed)
        and (error := await _take_back(session))
    ):
        raise error
    request = {call: {"episode_id": session._id}}
    if session._closed:
        [reply] = await session._pool.deliver([request], [Resident(session._home)])
    else:
        [reply] = await _ask(session._pool, [session], [request])
    if reply.HasField("error"):
        raise read_error(reply.error)
    return reply


async def close(sessions: Iterable[Session]) -> None:
    """Frees episodes. It never waits for a server that is away: the close goes with its next frame."""
    reachable: dict[Pool, list[Session]] = {}
    for session in sessions:
        if session._closed or session._pool.closed:
            continue
        session._closed = True
        if session._home.reachable:
            reachable.setdefault(session._pool, []).append(session)
        else:
            session._home.abandoned.append(session._id)
    for pool, group in reachable.items():
        if len(group) > 1:
            left = await batches.close(pool, [each._home for each in group], [each._id for each in group])
            group = [group[place] for place in left]
        replies = await pool.attempt([{"close": {"episode_id": each._id}} for each in group], group)
        for session, reply in zip(group, replies, strict=True):
            if reply.HasField("error"):
                session._home.abandoned.append(session._id)


async def _ask(pool: Pool, sessions: Sequence[Session], requests: Sequence[Request]) -> list[pb.Response]:
    """Delivers requests for open episodes, and rebuilds each that its server does not have."""
    replies = await pool.deliver(requests, sessions)
    lost = [
        place
        for place, reply in enumerate(replies)
        if reply.HasField("error") or sessions[place]._home is not sessions[place]._built_on
    ]
    for _ in range(MAX_REBUILDS):
        lost = [place for place in lost if _is_lost(sessions[place], replies[place])]
        if not lost:
            return replies
        failures = await rebuild(pool, list(dict.fromkeys(sessions[place] for place in lost)))
        for place in lost:
            if sessions[place] in failures:
                replies[place] = failure(failures[sessions[place]])
        lost = [place for place in lost if sessions[place] not in failures]
        again = await pool.deliver([requests[p] for p in lost], [sessions[p] for p in lost])
        for place, reply in zip(lost, again, strict=True):
            replies[place] = reply
    for place in lost:
        if _is_lost(sessions[place], replies[place]):
            replies[place] = failure(unavailable(f"the server keeps losing episode {sessions[place]._id}"))
    return replies


def _is_lost(session: Session, reply: pb.Response) -> bool:
    error = reply.error
    if error.retryable or session._closed:
        return False
    gone = error.code == "UNKNOWN_EPISODE" or error.code == "NOT_FOUND"
    return gone or session._home is not session._built_on


def _unplayable(session: Session, pool: Pool) -> GymError:
    if session._closed:
        return GymError("UNKNOWN_EPISODE", f"episode {session._id} is closed; reset a new one")
    if session._pool is not pool:
        return GymError("INVALID_REQUEST", f"episode {session._id} belongs to another client")
    return GymError(
        "CONFLICT", f"episode {session._id} is in a step already; fork() it to try several actions"
    )
