"""Waiting for git or ruff in a thread. `concurrent.futures` is too slow to import for the hooks."""

from collections.abc import Callable
from threading import Event, Thread
from typing import Generic, Self, TypeVar

_Result = TypeVar("_Result")


def wait_despite_ctrl_c(event: Event) -> None:
    """A first Ctrl-C is raised only once the event is set. A second one ends the wait."""
    try:
        event.wait()
    finally:
        event.wait()


class Meanwhile(Generic[_Result]):
    """`work` runs during the `with` block, which ends only when that has ended too."""

    def __init__(self, work: Callable[[], _Result]) -> None:
        self._work = work
        self._error: BaseException | None = None
        self._has_ended = Event()

    def __enter__(self) -> Self:
        Thread(target=self._run).start()
        return self

    def __exit__(self, *_: object) -> None:
        wait_despite_ctrl_c(self._has_ended)  # it must still clear its scratch files away

    def result(self) -> _Result:
        """Waits for it. An error in `work` is raised here, and nowhere else."""
        self._has_ended.wait()
        if self._error:
            raise self._error
        return self._result

    def _run(self) -> None:
        try:
            self._result = self._work()
        except BaseException as error:
            self._error = error
        self._has_ended.set()
