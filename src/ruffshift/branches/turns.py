"""Working on many branches or files by turns, so that one run of ruff can serve them all.

Each has a thread, only to keep its place while it waits. No two ever run at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from threading import Event, Semaphore, Thread
from typing import Any, TypeVar

from ruffshift.background import wait_despite_ctrl_c

_AT_ONCE = 64  # bounds the threads and the size of a sandbox

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def by_turns(
    task: Callable[[_Item], _Result], items: Sequence[_Item]
) -> Iterator[tuple[_Item, _Result]]:
    """Each task runs until it calls `share` or ends. Then the shared work is done, and so on."""
    for start in range(0, len(items), _AT_ONCE):
        group = items[start : start + _AT_ONCE]
        yield from zip(group, _run_together(task, group), strict=True)


def _run_together(task: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    turns = [_Turn(task, item) for item in items]
    while unfinished := [turn for turn in turns if not turn.result.done()]:
        batches: dict[Callable[[Any], None], list[Any]] = defaultdict(list)
        for turn in unfinished:
            turn.go_on(batches)
        for work, pieces in batches.items():
            with suppress(Exception):  # then each task tries alone, and only one fails
                work(pieces)
    return [turn.result.result() for turn in turns]


def share(work: Callable[[Sequence[_Item]], None], pieces: Sequence[_Item]) -> None:
    """Within `by_turns`, have `work` tried on these pieces together with those of the other tasks.

    Whatever is not done afterwards is for the caller to do.
    """
    if turn := _current.get():
        turn.batches[work] += pieces
        turn.wait()


class _Turn:
    def __init__(self, task: Callable[[_Item], Any], item: _Item) -> None:
        from concurrent.futures import Future  # `rebase` needs only `share`

        self.result: Future[Any] = Future()
        self._may_run = Semaphore(0)
        self._has_stopped = Event()
        Thread(target=self._run, args=(task, item), daemon=True).start()

    def go_on(self, batches: dict[Callable[[Any], None], list[Any]]) -> None:
        self.batches = batches
        self._has_stopped.clear()
        self._may_run.release()
        wait_despite_ctrl_c(self._has_stopped)  # the store must not close under the task

    def wait(self) -> None:
        self._has_stopped.set()
        self._may_run.acquire()

    def _run(self, task: Callable[[_Item], Any], item: _Item) -> None:
        self._may_run.acquire()
        _current.set(self)
        try:
            self.result.set_result(task(item))
        except BaseException as error:
            self.result.set_exception(error)
        self._has_stopped.set()


_current: ContextVar[_Turn | None] = ContextVar("turn", default=None)
