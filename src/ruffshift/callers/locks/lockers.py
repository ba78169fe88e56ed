"""The lock files that are known, and what updates each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ruffshift.callers.locks import pipenv, poetry, uv
from ruffshift.callers.locks.contents import Locked
from ruffshift.callers.locks.entries import Swap
from ruffshift.callers.locks.scratch import Copy
from ruffshift.config import toml
from ruffshift.paths import join, parent

_STANDARD: list[toml.Key] = [("project",), ("dependency-groups",)]


class Locker(NamedTuple):
    manifest: str
    keys: Sequence[toml.Key]  # the parts of the manifest that it locks
    command: str  # for a person to run; `{pin}` is ruff's
    run: Callable[[Copy, str, Locked, str], None] | None = None
    merge: Callable[[Swap], str] | None = None  # for when only ruff can be resolved
    check: Callable[[Copy, str], None] | None = None  # of a merged lock that has no content hash


def _pdm(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    copy.add_projects(parent(lock), old.folders)
    copy.add(join(parent(lock), "pdm.toml"))
    words = ["pdm", "lock", "--update-reuse", "--skip=:all"]  # `pre_lock` is the project's code
    copy.run(
        parent(lock), words, PDM_ONLY_BINARY=":all:", PDM_USE_VENV="false", PDM_CHECK_UPDATE="false"
    )


LOCKERS = {
    "uv.lock": Locker(
        "pyproject.toml", [*_STANDARD, ("tool", "uv")], "uv lock", uv.run, uv.merge, uv.check
    ),
    "poetry.lock": Locker(
        "pyproject.toml", [*_STANDARD, ("tool", "poetry")], "poetry lock", poetry.run, poetry.merge
    ),
    "pdm.lock": Locker(
        "pyproject.toml", [*_STANDARD, ("tool", "pdm")], "pdm lock --update-reuse", _pdm
    ),
    "Pipfile.lock": Locker(
        "Pipfile", [("dev-packages",)], "pipenv upgrade --dev {pin}", pipenv.run, pipenv.merge
    ),
    "pixi.lock": Locker("pyproject.toml", [*_STANDARD, ("tool", "pixi")], "pixi lock"),
    "requirements-dev.lock": Locker("pyproject.toml", [*_STANDARD, ("tool", "rye")], "rye lock"),
}
