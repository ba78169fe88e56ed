"""Paths as ruffshift spells them: from the root, with forward slashes. The root itself is ``."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

CONFIG_NAMES = (".ruff.toml", "ruff.toml", "pyproject.toml")  # ruff takes the first one present
SCRATCH_PREFIX = "ruffshift-"
PYTHON_SUFFIXES = (".py", ".pyi", ".pyw", ".ipynb")


def join(directory: str, path: str) -> str:
    """`path` as seen from the root, given that it is relative to `directory`."""
    joined = os.path.normpath(os.path.join(directory, path)).replace(os.sep, "/")
    if joined == ".":
        return ""
    return joined


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(path: str) -> list[str]:
    """The directories that hold `path`, nearest first, ending with the root."""
    found = [parent(path)]
    while found[-1]:
        found.append(parent(found[-1]))
    return found


def from_here(root: str, path: str) -> str:
    """A path from the root, as the user would type it in the current directory."""
    return os.path.relpath(os.path.join(root, path)).replace(os.sep, "/")


def common_directory(paths: Collection[str]) -> str:
    for directory in ancestors(min(paths)):
        if all(within(path, directory) for path in paths):
            return directory
    return ""


def within(path: str, directory: str) -> bool:
    return not directory or path == directory or path.startswith(f"{directory}/")


def relative_to(path: str, directory: str) -> str:
    """`path` as seen from `directory`, which holds it."""
    if not directory:
        return path
    return path[len(directory) + 1 :]


def is_plain_python(path: str) -> bool:
    return not path.endswith((".ipynb", ".md", ".toml"))


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def module_name(path: str) -> str:
    """The last part of the name by which a file is imported."""
    stem = name_of(path).partition(".")[0]
    if stem == "__init__":
        return name_of(parent(path))
    return stem


def is_outside(path: str) -> bool:
    """A config's `extend` can lead out of the repository."""
    return path.startswith("../") or os.path.isabs(path)


def write_under(root: str, path: str, content: bytes) -> str:
    """Write a scratch file, and return its full path. The user's files go through a transaction."""
    target = os.path.join(root, path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    with open(target, "wb") as file:
        file.write(content)
    return target


@contextmanager
def scratch_directory() -> Iterator[str]:
    import tempfile

    # It may be cleared after the write, when nothing must fail.
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True) as path:
        yield os.path.realpath(path)


@contextmanager
def light_scratch_directory() -> Iterator[str]:
    """For plain files only. Importing `tempfile` would cost the hook a tenth of its time."""
    base = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    directory = os.path.join(os.path.realpath(base), f"{SCRATCH_PREFIX}{os.urandom(8).hex()}")
    try:
        os.mkdir(directory, 0o700)
    except OSError:
        with scratch_directory() as elsewhere:
            yield elsewhere
        return
    try:
        yield directory
    finally:
        with suppress(OSError):
            for folder, _, names in os.walk(directory, topdown=False):
                for name in names:
                    os.remove(os.path.join(folder, name))
                os.rmdir(folder)


def within_any(path: str, directories: Iterable[str]) -> bool:
    return any(within(path, directory) for directory in directories)
