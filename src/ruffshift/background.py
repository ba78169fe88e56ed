"""Waiting for git or ruff in a thread. `concurrent.futures` is too slow to import for the hooks."""

from collections.abc import Callable
from threading import Thread
from typing import Generic, Self, TypeVar

_Result = TypeVar("_Result")


class Meanwhile(Generic[_Result]):
    """`work` runs during the `with` block, which ends only when that has ended too."""

    def __init__(self, work: Callable[[], _Result]) -> None:
        self._work = work
        self._error: BaseException | None = None
        self._thread = Thread(target=self._run)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.join()

    def result(self) -> _Result:
        """Waits for it. An error in `work` is raised here, and nowhere else."""
        self._thread.join()
        if self._error:
            raise self._error
        return self._result

    def _run(self) -> None:
        try:
            self._result = self._work()
        except BaseException as error:
            self._error = error
