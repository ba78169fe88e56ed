"""Comparing many files: in other processes if that pays, and early if a core is idle."""

import os
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import chain
from typing import TYPE_CHECKING

from ruffshift.reformat.ast_compare import FilePair, compare_all

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_BYTES_PER_TASK = 400_000
_TASKS_WORTH_A_POOL = 12
_MOST_PROCESSES = 8

_Key = tuple[str, bytes, bytes]


class Comparisons:
    """A verdict is for both texts of a pair, so one that came early cannot be stale."""

    def __init__(self) -> None:
        self._started: set[_Key] = set()
        self._early: list[tuple[list[_Key], Future[list[str]]]] = []

    def start(self, pairs: Iterable[FilePair], background: "Executor") -> None:
        """For pairs that will most likely be asked about. One core is left to the caller."""
        new = self._not_started({_key(pair): pair for pair in pairs})
        tasks = _tasks(new.values())
        if len(tasks) >= _TASKS_WORTH_A_POOL and _cores() > 1:
            self._started.update(new)
            self._early.append((list(new), background.submit(_in_processes, tasks, _cores() - 1)))

    def verdicts(self, pairs: Sequence[FilePair]) -> list[str]:
        keys = list(map(_key, pairs))
        rest = self._not_started(dict(zip(keys, pairs, strict=True)))
        tasks = _tasks(rest.values())
        if len(tasks) >= _TASKS_WORTH_A_POOL:
            found = _in_processes(tasks, _cores())
        else:
            found = compare_all(list(rest.values()))
        known = dict(zip(rest, found, strict=True))
        for early_keys, early in self._early:
            known.update(zip(early_keys, early.result(), strict=True))
        return [known[key] for key in keys]

    def _not_started(self, pairs: dict[_Key, FilePair]) -> dict[_Key, FilePair]:
        return {key: pair for key, pair in pairs.items() if key not in self._started}


def _key(pair: FilePair) -> _Key:
    """The old text is in memory anyway, and the new one need not stay."""
    return pair.path, pair.before, sha256(pair.after.encode()).digest()


def _cores() -> int:
    return min(os.cpu_count() or 1, _MOST_PROCESSES)


def _tasks(pairs: Iterable[FilePair]) -> list[list[FilePair]]:
    tasks: list[list[FilePair]] = []
    room = 0
    for pair in pairs:
        if room <= 0:
            tasks.append([])
            room = _BYTES_PER_TASK
        tasks[-1].append(pair)
        room -= len(pair.before)
    return tasks


def _in_processes(tasks: list[list[FilePair]], processes: int) -> list[str]:
    from ruffshift.reformat import workers  # it is slow to import

    return list(chain(*workers.run_all(compare_all, tasks, processes)))
