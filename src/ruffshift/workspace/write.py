"""Replacing one file in one step, for the hooks, and scratch space."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


def replace_file(path: str, content: bytes) -> None:
    path = os.path.realpath(path)
    pending = f"{path}.{os.getpid()}.ruffshift"
    try:
        with open(pending, "wb") as file:
            file.write(content)
        os.chmod(pending, os.stat(path).st_mode)
        os.replace(pending, path)
    finally:
        if os.path.exists(pending):
            os.remove(pending)


@contextmanager
def scratch_directory() -> Iterator[str]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="ruffshift-") as directory:
        yield os.path.realpath(directory)
