"""Keeping the line numbers true that docs and baselines give for other files."""

from collections.abc import Mapping
from functools import cache

from ruffshift.config.reading import text_of
from ruffshift.readers import baselines, includes
from ruffshift.readers.rows import RowMap
from ruffshift.text import Edit, apply_edits
from ruffshift.workspace.sandbox import Sandbox


def renumber(sandbox: Sandbox, before: Mapping[str, bytes | None]) -> list[str]:
    """`before` has the earlier content of each file that changed. Returns the files it edits."""
    if not before:
        return []

    @cache
    def rows_of(path: str) -> RowMap | None:
        if path not in before:
            return None
        return RowMap(text_of(before.get, path), text_of(sandbox.read, path))

    paths = dict.fromkeys(sandbox.paths)
    edited = []
    for path in paths:
        if not (baselines.is_baseline(path) or includes.is_page(path)) or sandbox.is_link(path):
            continue
        text = text_of(sandbox.read, path)
        edits: list[Edit] = []
        if baselines.is_baseline(path):
            edits += baselines.renumbered(path, text, rows_of)
        else:
            for include in includes.find(path, text):
                if include.may_go_stale and (rows := rows_of(include.target_among(paths) or "")):
                    edits += includes.renumbered(include, rows)
        new = apply_edits(text, edits)
        if new != text:
            sandbox.write(path, new.encode(errors="surrogateescape"))
            edited.append(path)
    return edited
