"""How uv, Poetry, PDM and Pipenv each update a lock while keeping its versions."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ruffshift.callers.locks.contents import CannotLockError, Locked
from ruffshift.callers.locks.scratch import NEEDS_CODE, Copy
from ruffshift.config import toml, toml_edit
from ruffshift.paths import join, parent

_ANY_VERSION = "0.0.0"
_BEARS_ON_LOCKING = ("dependencies", "optional-dependencies", "requires-python")
_STANDARD: list[toml.Key] = [("project",), ("dependency-groups",)]


class Locker(NamedTuple):
    manifest: str
    keys: Sequence[toml.Key]  # the parts of the manifest that it locks
    command: str  # for a person to run; `{pin}` is ruff's
    run: Callable[[Copy, str, Locked, str], None] | None = None


def _uv(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    """`--no-build` spares the workspace's own packages, so their metadata is made static."""
    directory = parent(lock)
    copy.add(join(directory, "uv.toml"))
    unversioned = []
    for folder, version in {".": "", **old.folders}.items():
        path = join(join(directory, folder), "pyproject.toml")
        text = copy.manifest(path)
        project = toml.lookup(toml.parse(text, path), ["project"], {})
        dynamic = project.get("dynamic", [])
        if any(name in dynamic for name in _BEARS_ON_LOCKING):
            raise CannotLockError(NEEDS_CODE)
        if "version" in dynamic:
            others = [name for name in dynamic if name != "version"]
            text = toml_edit.set_value(text, path, ("project", "dynamic"), others)
            text = toml_edit.set_value(text, path, ("project", "version"), version or _ANY_VERSION)
            if not version:
                unversioned.append(folder)
        copy.write(path, text)
    copy.run(directory, ["uv", "lock", "--no-build", "--no-python-downloads"])
    text = copy.read(lock)
    for folder in unversioned:
        source = rf'source = \{{ \w+ = "{re.escape(folder)}" \}}'
        text = re.sub(rf'(?m)^version = "{_ANY_VERSION}"\r?\n(?={source})', "", text)
    copy.write(lock, text)


def _add_projects(copy: Copy, lock: str, old: Locked) -> None:
    for folder in (".", *old.folders):
        path = join(join(parent(lock), folder), "pyproject.toml")
        copy.write(path, copy.manifest(path))
        copy.require_only_indexes(path)


def _poetry(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    _add_projects(copy, lock, old)
    directory = parent(lock)
    poetry = ["poetry", "--no-plugins", "--no-interaction", "--no-ansi"]
    is_first_version = bool(re.search(r"version 1\.", copy.run(directory, [*poetry, "--version"])))
    if is_first_version != is_from_poetry_1(copy.read(lock)):
        raise CannotLockError("another major version of Poetry wrote it")
    words = [*poetry, "lock", "--no-update"] if is_first_version else [*poetry, "lock"]
    # Poetry has no switch against builds. It makes a virtualenv for each, and here it cannot.
    copy.run(directory, words, POETRY_VIRTUALENVS_CREATE="false", VIRTUALENV_CREATOR="none")


def is_from_poetry_1(lock: str) -> bool:
    """Its `lock` moves every version, unless it is told not to."""
    return bool(re.search(r'(?m)^lock-version = "(1\.\d|2\.0)"', lock))


def _pdm(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    _add_projects(copy, lock, old)
    copy.add(join(parent(lock), "pdm.toml"))
    words = ["pdm", "lock", "--update-reuse", "--skip=:all"]  # `pre_lock` is the project's code
    copy.run(
        parent(lock), words, PDM_ONLY_BINARY=":all:", PDM_USE_VENV="false", PDM_CHECK_UPDATE="false"
    )


def _pipenv(copy: Copy, lock: str, old: Locked, pin: str) -> None:
    path = join(parent(lock), "Pipfile")
    copy.add(path)
    copy.require_only_indexes(path)
    copy.run(
        parent(lock),
        ["pipenv", "upgrade", "--lock-only", "--dev", pin],
        PIP_ONLY_BINARY=":all:",
        PIPENV_RESOLVER="pip",  # its other resolver builds in spite of that
        PIPENV_VENV_IN_PROJECT="1",
        PIPENV_IGNORE_VIRTUALENVS="1",
    )


LOCKERS = {
    "uv.lock": Locker("pyproject.toml", [*_STANDARD, ("tool", "uv")], "uv lock", _uv),
    "poetry.lock": Locker(
        "pyproject.toml", [*_STANDARD, ("tool", "poetry")], "poetry lock", _poetry
    ),
    "pdm.lock": Locker(
        "pyproject.toml", [*_STANDARD, ("tool", "pdm")], "pdm lock --update-reuse", _pdm
    ),
    "Pipfile.lock": Locker("Pipfile", [("dev-packages",)], "pipenv upgrade --dev {pin}", _pipenv),
    "pixi.lock": Locker("pyproject.toml", [*_STANDARD, ("tool", "pixi")], "pixi lock"),
    "requirements-dev.lock": Locker("pyproject.toml", [*_STANDARD, ("tool", "rye")], "rye lock"),
}
