"""The long-line rewrites, for files in a sandbox."""

from collections.abc import Collection, Mapping, Sequence

from ruffshift.rewrite.width import LineWidth
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox


def shorten_in(
    sandbox: Sandbox, ruff: Ruff, rows: Mapping[str, Collection[int]]
) -> Sequence[tuple[str, bool]]:
    from ruffshift.rewrite.long_lines.shorten import LongFile, shorten  # it is slow to import

    files = []
    for path in rows:
        width = LineWidth.of(sandbox.configs.governing(path))
        files.append(LongFile(path, sandbox.text(path), rows[path], width))
    return shorten(ruff, sandbox.root, files)
