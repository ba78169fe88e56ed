"""Running a function in other processes, which end however ruffshift itself ends.

The standard library's pool of processes can hang when the system kills one, on Python 3.11.
"""

import gc
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock
from typing import Any, TypeVar

from ruffshift import child_process
from ruffshift.child_process import receive, send

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_TASKS_AT_ONCE = 2  # for each worker: one that it works on, and one that waits in its pipe


class _Worker:
    def __init__(self) -> None:
        self.process = child_process.start(__name__)
        self._sending = Lock()
        self._receiving = Lock()

    def ask(self, task: object) -> Any:
        with self._sending:
            send(task, self.process.stdin)
            self._receiving.acquire()  # the answers come in the order of the tasks
        try:
            return receive(self.process.stdout)
        finally:
            self._receiving.release()


class Workers:
    """Only a few items are copied at a time, which bounds the memory that it takes."""

    def __init__(self, processes: int) -> None:
        self._workers = [_Worker() for _ in range(processes)]
        self._threads = ThreadPoolExecutor(processes * _TASKS_AT_ONCE)
        self._free: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers * _TASKS_AT_ONCE:
            self._free.put(worker)

    def submit(self, function: Callable[[_Item], _Result], item: _Item) -> Future[_Result | None]:
        """The result is None if the task failed or its worker died. It is then the caller's."""
        return self._threads.submit(self._ask, (function, item))

    def _ask(self, task: object) -> Any:
        worker = self._free.get()
        try:
            return worker.ask(task)
        finally:
            self._free.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.process.communicate()


def main() -> None:
    gc.disable()  # syntax trees hold no cycles, and the collector doubles the time to build them
    # Once it has freed a block this large, glibc stops handing each tree's memory to the system.
    bytes(30_000_000)
    while task := receive(sys.stdin.buffer):
        function, item = task
        result = None
        with suppress(Exception):  # the caller meets it again, and reports it
            result = function(item)
        send(result, sys.stdout.buffer)
    os._exit(0)  # flushing a closed pipe would only print a complaint
