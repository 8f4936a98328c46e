"""An environment with its options: the handle that a trainer keeps."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from zerogym._wire.backoff import jitter
from zerogym._wire.messages import to_json
from zerogym.client import rollouts
from zerogym.client.calls import grading, playing
from zerogym.client.calls.actions import MAX_SEED, Action, check_seed
from zerogym.client.calls.store import StoreCalls
from zerogym.client.calls.user_functions import Grader, Judge
from zerogym.client.episode import BaseEpisode
from zerogym.client.tasks import Row, list_rows, read_rows, row_json
from zerogym.errors import GymError, all_or_raise, one_or_raise
from zerogym.outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import Self

E = TypeVar("E", bound=BaseEpisode)

TASK_SOURCES = ("task", "task_id", "task_set", "family", "buffer")

#: What a handle's trainer methods call. Adapters build on the client, so the top package fills this in.
ADAPTERS: dict[str, Callable[..., dict[str, Any]]] = {}


class BaseEnv(Generic[E]):
    """What `Env` and `AsyncEnv` share. It pickles, if its grader does."""

    _episode: type[E]
    #: By index, the options besides its task that a row settles, such as its difficulty.
    _row_settings: Mapping[int, Mapping[str, Any]] = {}
    #: The option `task` as the user gave it with `grader=`, and as the server read it.
    _judged_task: tuple[str, dict[str, Any]] | None = None

    def __init__(
        self,
        client: StoreCalls,
        name: str,
        options: dict[str, Any],
        tasks: Iterable[Row] | None = None,
        grader: Grader | None = None,
    ) -> None:
        self.client = client
        self.name = name
        self.options = {key: value for key, value in options.items() if value is not None}
        #: The user's own rows. Seed `s` plays row `s % len(tasks)`, unless the option `index` names one.
        self.tasks = None if tasks is None else list_rows(tasks)
        self.grader = grader
        read = read_rows(client._pool, name, self.tasks, grader is not None) if self.tasks else []
        self._row_tasks = [each.pop("task") for each in read]
        self._row_settings = {index: settings for index, settings in enumerate(read) if settings}
        self._prepare()

    def with_options(self, **options: Any) -> Self:
        """Gives a handle with some options changed. `None` takes one away."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.options = {key: value for key, value in {**self.options, **options}.items() if value is not None}
        twin._prepare()
        return twin

    def trl(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Gives the dataset and rewards for `GRPOTrainer(model, **env.trl(n=20_000))`."""
        return ADAPTERS["trl"](self, *args, **kwargs)

    def __repr__(self) -> str:
        rows = [f"tasks=<{len(self.tasks)} rows>"] if self.tasks else []
        options = [f"{key}={value!r}" for key, value in self.options.items()]
        return f"{type(self).__name__}({', '.join([repr(self.name), *rows, *options])})"

    def _prepare(self) -> None:
        """Checks what the server cannot, and serialises the options once for all episodes."""
        options, self._judge = dict(self.options), None
        if "seed" in options:
            raise GymError("INVALID_OPTIONS", "a seed belongs to an episode: pass it to reset()")
        if self.tasks is not None:
            if clash := [key for key in TASK_SOURCES if key in options]:
                raise GymError("INVALID_OPTIONS", f"tasks= and {clash[0]}= both choose the task; give one")
            if operator.index(options.pop("index", 0)) not in range(len(self.tasks)):
                raise GymError("INVALID_OPTIONS", f"index must be from 0 to {len(self.tasks) - 1}")
        if self.grader is not None:
            if not callable(self.grader):
                raise TypeError(
                    "grader= takes fn(answer, row); a grader given as data goes in the task's row"
                )
            if "task" in options:
                self._judge = Judge(self.grader, options["task"])
                read = self._read_judged(options.pop("task"))
                options = {**read, **options}
            elif self.tasks is None:
                raise GymError("INVALID_OPTIONS", "grader= judges your own tasks: pass tasks= or task= too")
        self._options_json = to_json(options)

    def _read_judged(self, task: Row) -> dict[str, Any]:
        """Asks the server only when the task differs from the last one."""
        written = row_json(task)
        if self._judged_task is None or self._judged_task[0] != written:
            self._judged_task = written, read_rows(self.client._pool, self.name, [task], external=True)[0]
        return self._judged_task[1]

    def _start(self, seed: int | None) -> playing.Start:
        if seed is not None and (type(seed) is not int or not 0 <= seed <= MAX_SEED):
            seed = check_seed(seed)
        if self.tasks is None:
            return self.name, seed, self._options_json, self._judge
        seed = jitter.randint(0, MAX_SEED) if seed is None else seed
        index = self.options.get("index", seed % len(self.tasks))
        others = "}" if self._options_json == "{}" else f",{self._options_json[1:]}"
        for key, value in self._row_settings.get(index, {}).items():
            if key not in self.options:
                others = f",{to_json(key)}:{to_json(value)}{others}"
        judge = Judge(self.grader, self.tasks[index]) if self.grader else None
        return self.name, seed, f'{{"task":{to_json(self._row_tasks[index])}{others}', judge

    async def _reset(
        self, seed: int | None = None, *, notes: playing.Notes | None = None, **options: Any
    ) -> E:
        """Starts an episode. With no seed one is picked. `notes` go into the record."""
        env = self.with_options(**options) if options else self
        [result] = await playing.reset(self.client._pool, self._episode, [env._start(seed)], notes)
        return one_or_raise(result)

    async def _reset_many(
        self, seeds: Iterable[int | None], *, notes: playing.Notes | None = None, **options: Any
    ) -> list[E]:
        """Starts an episode for each seed, in one round trip. `client.step_many` plays them together."""
        env = self.with_options(**options) if options else self
        starts = [env._start(seed) for seed in seeds]
        return all_or_raise(await playing.reset(self.client._pool, self._episode, starts, notes))

    async def _grade(
        self, seeds: Iterable[int], completions: Sequence[Action], **options: Any
    ) -> list[Outcome]:
        """Plays each completion as the one step of its seed's episode, in one call."""
        env = self.with_options(**options) if options else self
        starts = [env._start(seed) for seed in seeds]
        if isinstance(completions, str) or len(starts) != len(completions):
            raise ValueError(f"grade needs a list of {len(starts)} completions, one for each seed")
        return all_or_raise(await grading.grade(self.client._pool, starts, completions))

    async def _rollout(
        self, policy: rollouts.Policy, seeds: Iterable[int], group_size: int = 1, *, system: str | None = None
    ) -> rollouts.Rollouts:
        """Plays `group_size` whole episodes of each seed, and gives their transcripts and rewards."""
        return await rollouts.play(self, policy, [self._start(seed) for seed in seeds], group_size, system)

    async def _evaluate(
        self,
        policy: rollouts.Policy,
        n: int | None = None,
        *,
        split: str = "test",
        batch_size: int = 256,
        system: str | None = None,
    ) -> rollouts.Evaluation:
        """Measures the solve rate on `n` tasks of the `test` split (200), or of your own rows (all)."""
        return await rollouts.measure(self, policy, n, split, batch_size, system)
