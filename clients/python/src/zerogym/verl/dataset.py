"""verl's dataset of zerogym's rows or of a curriculum. verl imports this module, by `data.custom_cls`."""

from __future__ import annotations

import json
import logging
import uuid
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from verl.utils.dataset.rl_dataset import RLHFDataset

from zerogym._wire.blocking import blocking
from zerogym.client import Env, connect
from zerogym.curriculum import Curriculum
from zerogym.curriculum.mix import handles_of
from zerogym.outcome import SOLVED_SCORE
from zerogym.training.mixing import DEFAULT_TASKS
from zerogym.training.playing import load_function, player
from zerogym.training.rows import RowWriter, Ticket
from zerogym.verl import NEEDS_LOOP, record_of, settings_of
from zerogym.verl.prompts import chat_format, fitted_prompt

#: What `data.train_files` says, in place of a file, to draw from the curriculum that `handles` gives.
CURRICULUM = "curriculum"
#: So many rows, spread over the dataset, are opened at the start.
TRIED_ROWS = 64
#: A group that is not whole after this many more batches were drawn has lost a rollout, and teaches nothing.
PATIENCE = 8

log = logging.getLogger("zerogym")


class ZerogymDataset(RLHFDataset):  # type: ignore[misc]
    """Tries some rows at the start. Later verl only logs a rollout's error, and trains on what is left."""

    def __new__(cls, data_files: Any = None, **given: Any) -> Any:
        if data_files in (CURRICULUM, [CURRICULUM]):
            return CurriculumDataset(given["tokenizer"], given.get("processor"), given["config"])
        return super().__new__(cls)

    def __init__(self, data_files: Any, **given: Any) -> None:
        super().__init__(data_files, **given)
        rows = [self[place] for place in range(0, len(self), 1 + len(self) // TRIED_ROWS)]
        _try(rows, self.tokenizer, self.processor, self.config)


class CurriculumDataset(torch.utils.data.Dataset):  # type: ignore[misc]
    """Draws each batch when it is read. verl's trainer tells it no rewards, so it learns from the records.

    verl's data loader keeps its state in each checkpoint.
    """

    def __init__(self, tokenizer: Any, processor: Any, config: Any) -> None:
        whole = config._get_root()
        settings = settings_of(whole)
        if config.dataloader_num_workers:
            raise ValueError(
                "a curriculum needs data.dataloader_num_workers=0: a worker's copy would not learn"
            )
        self._client = connect(settings.get("address"))
        found = load_function(settings["handles"])(self._client) if settings.get("handles") else None
        if not isinstance(found, Curriculum):
            raise ValueError("set `handles` to FILE.py:FUNCTION, where FUNCTION(client) gives a Curriculum")
        self.curriculum = found
        self._single_turn = bool(settings.get("single_turn"))
        handles = [env for env, _ in handles_of(found) if isinstance(env, Env)]
        self._writer = RowWriter(handles, 0, settings.get("system"), self._single_turn)
        self._length = int(settings.get("n") or DEFAULT_TASKS)
        self._group_size = whole.actor_rollout_ref.rollout.n
        self._patience = PATIENCE * config.train_batch_size
        #: Tells the records of this start from those that an earlier one made after its last checkpoint.
        self._name = uuid.uuid4().hex[:12]
        #: By its number, the strand and the level or row of each draw that is being played.
        self._waiting: dict[int, tuple[str, dict[str, int]]] = {}
        _try(self._rows(range(-TRIED_ROWS, 0)), tokenizer, processor, config)
        self._waiting.clear()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, place: int) -> dict[str, Any]:
        return self.__getitems__([place])[0]

    def __getitems__(self, places: Sequence[int]) -> list[dict[str, Any]]:
        self._learn()
        return self._rows(self.curriculum._next(len(places)))

    def state_dict(self) -> dict[str, Any]:
        self._learn()
        return self.curriculum.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.curriculum.load_state_dict(state)

    def _rows(self, numbers: range) -> list[dict[str, Any]]:
        planned = []
        for number in numbers:
            part, name, chosen, seed = self.curriculum._choose(number, self._single_turn)
            options = {**self.curriculum._strands[name].options, **chosen}
            planned.append((self._writer.tasks.source_of(part, options), seed))
            self._waiting[number] = name, chosen
        records = []
        for number, row in zip(numbers, self._writer.rows(planned), strict=True):
            ticket = json.loads(row.ticket)
            ticket["labels"] |= {"curriculum": self._name, "draw": str(number)}
            record = record_of(row._replace(ticket=json.dumps(ticket)), number)
            # What verl's own dataset adds to a row.
            added = {
                "raw_prompt": row.messages,
                "index": number,
                "tools_kwargs": {},
                "interaction_kwargs": {},
            }
            records.append({**record, **added, "dummy_tensor": torch.zeros(1, dtype=torch.uint8)})
        return records

    def _learn(self) -> None:
        if not self._waiting:
            return
        drawn = self.curriculum._place.drawn
        # Twice as many as the waiting draws have, since an earlier one may have started after them.
        limit = 2 * self._group_size * (drawn - min(self._waiting))
        groups: dict[int, list[bool]] = defaultdict(list)
        for record in self._client.list_records(limit, labels={"curriculum": self._name}):
            groups[int(record["labels"]["draw"])].append(record["score"] >= SOLVED_SCORE)
        for number in list(self._waiting):
            if len(groups[number]) >= self._group_size:
                self.curriculum._learn(*self._waiting.pop(number), groups[number])
            elif drawn - number > self._patience:
                del self._waiting[number]
                log.warning(
                    "the curriculum found %d of a group's %d records, and learns nothing from it; replicas "
                    "must share one store",
                    *(len(groups[number]), self._group_size),
                )


def _try(rows: Sequence[dict[str, Any]], tokenizer: Any, processor: Any, config: Any) -> None:
    """Opens each row as a worker will, and so finds a wrong address, token, task, template or limit."""
    settings, form = settings_of(config._get_root()), chat_format(tokenizer, processor, config)
    players = player(settings.get("address"), settings.get("handles"), evented=False)
    for row in rows:
        if not (written := row["extra_info"].get("zerogym")):
            continue
        if row["agent_name"] != "zerogym":
            raise ValueError(NEEDS_LOOP)
        play = blocking(players.start)(Ticket.read(written)._replace(labels={}), {}, form.has_tools)
        try:
            fitted_prompt(form, play, config.max_prompt_length)
        finally:
            blocking(play.close)()
