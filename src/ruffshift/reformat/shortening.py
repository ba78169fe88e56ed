"""The long-line rewrites, for files in a sandbox."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from ruffshift.rewrite.width import LineWidth
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox

if TYPE_CHECKING:
    from ruffshift.rewrite.long_lines.shorten import LongFile


def long_files(sandbox: Sandbox, rows: Mapping[str, Collection[int]]) -> list["LongFile"]:
    from ruffshift.rewrite.long_lines.shorten import LongFile  # it is slow to import

    files = []
    for path in rows:
        width = LineWidth.of(sandbox.configs.governing(path))
        files.append(LongFile(path, sandbox.text(path), rows[path], width))
    return files


def shorten_in(
    sandbox: Sandbox, ruff: Ruff, rows: Mapping[str, Collection[int]]
) -> Sequence[tuple[str, bool]]:
    from ruffshift.rewrite.long_lines.shorten import shorten

    return shorten(ruff, sandbox.root, long_files(sandbox, rows))
