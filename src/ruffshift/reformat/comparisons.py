"""Comparing many files, with the help of other processes where that pays."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from hashlib import sha256

from ruffshift.reformat.ast_compare import FilePair, compare_all
from ruffshift.reformat.workers import Task, Workers

_BYTES_PER_TASK = 200_000
_BYTES_WORTH_A_POOL = 3_000_000
_MOST_PROCESSES = 8

_Key = tuple[str, bytes, bytes]


class Comparisons:
    """A verdict is for both texts of a pair, so one that came early cannot be stale."""

    def __init__(self) -> None:
        self._workers: Workers | None = None
        self._tasks: list[tuple[list[_Key], Task[list[str]]]] = []

    def close(self) -> None:
        if self._workers:
            self._workers.close()

    def expect(self, contents: Iterable[bytes]) -> None:
        """Start the workers, if these are enough to compare. One core is left to the caller."""
        processes = min(os.cpu_count() or 1, _MOST_PROCESSES) - 1
        if self._workers or not processes or sum(map(len, contents)) < _BYTES_WORTH_A_POOL:
            return
        self._workers = Workers(processes)
        self._workers.submit(partial(compare_all, []))  # so that one imports the proof now

    def start(self, pairs: Sequence[FilePair]) -> None:
        """For pairs that will most likely be asked about."""
        self.expect(pair.before for pair in pairs)
        if self._workers:
            for batch in _batches(pairs):
                task = self._workers.submit(partial(compare_all, batch))
                self._tasks.append((list(map(_key, batch)), task))

    def verdicts(self, pairs: list[FilePair]) -> list[str]:
        if not self._tasks:
            self.start(pairs)
        if not self._tasks:
            return compare_all(pairs)
        keys = list(map(_key, pairs))
        wanted = dict(zip(keys, pairs, strict=True))
        started = {key for task_keys, _ in self._tasks for key in task_keys}
        self.start([pair for key, pair in wanted.items() if key not in started])
        known: dict[_Key, str] = {}
        # The workers go forward, and this process takes over tasks from the end.
        while self._tasks:
            task_keys, task = self._tasks.pop()
            found = task.result_if_begun()
            if found is None:
                task_keys = [key for key in task_keys if key in wanted]
                found = compare_all([wanted[key] for key in task_keys])
            known.update(zip(task_keys, found, strict=True))
        return [known[key] for key in keys]


def _key(pair: FilePair) -> _Key:
    """The old text is in memory anyway, and the new one need not stay."""
    return pair.path, pair.before, sha256(pair.after.encode()).digest()


def _batches(pairs: Iterable[FilePair]) -> Iterator[list[FilePair]]:
    batch = []
    size = 0
    for pair in pairs:
        batch.append(pair)
        size += len(pair.before)
        if size >= _BYTES_PER_TASK:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
