"""Comparing many files: in other processes if that pays, and early if a core is idle."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from ruffshift.reformat.ast_compare import FilePair, compare_all

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_BYTES_PER_TASK = 400_000
_TASKS_WORTH_A_POOL = 12
_MOST_PROCESSES = 8


class Comparisons:
    """A verdict is for both texts of a pair, so one that came early cannot be stale."""

    def __init__(self) -> None:
        self._started: set[FilePair] = set()
        self._early: list[Future[dict[FilePair, str]]] = []

    def start(self, pairs: Iterable[FilePair], background: "Executor") -> None:
        """For pairs that will most likely be asked about. One core is left to the caller."""
        tasks = _tasks(pair for pair in pairs if pair not in self._started)
        if len(tasks) >= _TASKS_WORTH_A_POOL and _cores() > 1:
            self._started.update(*tasks)
            self._early.append(background.submit(_in_processes, tasks, _cores() - 1))

    def verdicts(self, pairs: Sequence[FilePair]) -> list[str]:
        rest = [pair for pair in pairs if pair not in self._started]
        tasks = _tasks(rest)
        if len(tasks) >= _TASKS_WORTH_A_POOL:
            known = _in_processes(tasks, _cores())
        else:
            known = dict(zip(rest, compare_all(rest), strict=True))
        for early in self._early:
            known |= early.result()
        return [known[pair] for pair in pairs]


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


def _in_processes(tasks: list[list[FilePair]], processes: int) -> dict[FilePair, str]:
    from ruffshift.reformat import workers  # it is slow to import

    verdicts = workers.run_all(compare_all, tasks, processes)
    return dict(zip(chain(*tasks), chain(*verdicts), strict=True))
