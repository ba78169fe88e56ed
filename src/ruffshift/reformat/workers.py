"""Running a function in other processes, which end however ruffshift itself ends."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_interrupted = threading.Event()


class Workers:
    """The pool copies only a few items at a time, which bounds the memory that it takes."""

    def __init__(self, processes: int) -> None:
        # A fork is unsafe while other threads run, and Windows has none.
        context = multiprocessing.get_context("spawn")
        with _safe_import_path():
            self._pool = ProcessPoolExecutor(processes, context, _start_worker)

    def submit(self, function: Callable[[_Item], _Result], item: _Item) -> Future[_Result]:
        with _safe_import_path():
            _block_ctrl_c(True)  # a new worker inherits this, until it is ready for the signal
            try:
                return self._pool.submit(_run_task, function, item)
            except BrokenProcessPool:
                return Future()  # which is never begun
            finally:
                _block_ctrl_c(False)

    def result_if_begun(self, future: Future[_Result]) -> _Result | None:
        """None leaves the task to the caller, as when the system has killed a worker.

        The task is not cancelled: Python 3.11 hangs if a worker dies after that.
        """
        if future.running() or future.done():
            with suppress(BrokenProcessPool):
                return future.result()
        return None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """A worker starts as `python -c`, which would import from the user's directory."""
    before = os.environ.get("PYTHONSAFEPATH", "")  # Python takes an empty value for none
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


def _block_ctrl_c(blocked: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if blocked else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker() -> None:
    # A worker that died of Ctrl-C would break the pool, which can hang on older Pythons.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: _interrupted.set())
    _block_ctrl_c(False)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    atexit.register(os._exit, 0)  # the pool waits for this process, which has nothing to clear up
    gc.disable()  # syntax trees hold no cycles, and the collector doubles the time to build them
    # Once it has freed a block this large, glibc stops handing each tree's memory to the system.
    bytes(30_000_000)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run_task(function: Callable[[_Item], _Result], item: _Item) -> _Result:
    if _interrupted.is_set():
        raise KeyboardInterrupt
    return function(item)
