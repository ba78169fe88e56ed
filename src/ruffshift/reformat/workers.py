"""Running a function in other processes, which end however ruffshift itself ends.

The standard library's pools can hang: that of processes when the system kills one, on Python 3.11,
and that of threads when Ctrl-C comes while it takes a task.
"""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, Generic, TypeVar

from ruffshift import child_process
from ruffshift.child_process import receive, send

_Result = TypeVar("_Result")

_TASKS_AT_ONCE = 2  # for each worker: one that it works on, and one that waits in its pipe


class _Worker:
    def __init__(self) -> None:
        self.process = child_process.start(__name__)
        self._sending = Lock()
        self._receiving = Lock()

    def ask(self, work: object) -> Any:
        with self._sending:
            send(work, self.process.stdin)
            self._receiving.acquire()  # the answers come in the order of the tasks
        try:
            return receive(self.process.stdout)
        finally:
            self._receiving.release()


class Task(Generic[_Result]):
    """Whoever asks first does it: a worker, or the caller."""

    def __init__(self) -> None:
        self._begun = Lock()
        self._answer: SimpleQueue[_Result | None] = SimpleQueue()

    def give_to(self, worker: _Worker, work: Callable[[], _Result]) -> None:
        if self._begun.acquire(blocking=False):
            self._answer.put(worker.ask(work))

    def result_if_begun(self) -> _Result | None:
        """Ask once. None leaves the work to the caller, also if it failed or its worker died."""
        if self._begun.acquire(blocking=False):
            return None
        return self._answer.get()


class Workers:
    """Only a few tasks are copied at a time, which bounds the memory that it takes."""

    def __init__(self, processes: int) -> None:
        self._workers = [_Worker() for _ in range(processes)]
        self._waiting: SimpleQueue[tuple[Task[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._is_closed = False
        self._threads = []
        for worker in self._workers * _TASKS_AT_ONCE:
            thread = Thread(target=self._feed, args=[worker], daemon=True)
            thread.start()
            self._threads.append(thread)

    def submit(self, work: Callable[[], _Result]) -> Task[_Result]:
        task: Task[_Result] = Task()
        self._waiting.put((task, work))  # apart, so that the work's memory is freed once it is done
        return task

    def _feed(self, worker: _Worker) -> None:
        while (waiting := self._waiting.get()) and not self._is_closed:
            task, work = waiting
            task.give_to(worker, work)

    def close(self) -> None:
        self._is_closed = True
        for worker in self._workers:
            worker.process.kill()
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            thread.join()
        for worker in self._workers:
            worker.process.communicate()


def main() -> None:
    gc.disable()  # syntax trees hold no cycles, and the collector doubles the time to build them
    # Once it has freed a block this large, glibc stops handing each tree's memory to the system.
    bytes(30_000_000)
    while work := receive(sys.stdin.buffer):
        result = None
        with suppress(Exception):  # the caller meets it again, and reports it
            result = work()
        send(result, sys.stdout.buffer)
    os._exit(0)  # flushing a closed pipe would only print a complaint
