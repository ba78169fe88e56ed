"""Keeping ruff from fixing some findings of a rule, while it fixes the others in their file."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ruffshift.model import UNUSED_IMPORT, Finding
from ruffshift.reformat.risks.code import Code, UnparsedError
from ruffshift.reformat.risks.imports import imported_at
from ruffshift.source.notebook import as_script, rows_above_cells, with_script
from ruffshift.source.source import Source
from ruffshift.text import BOM, apply_edits


class Hidden(NamedTuple):
    text: str
    markers: list[str]

    def reveal(self, fixed: str) -> str | None:
        """Without the markers. None if the fix of a larger statement took one of them along."""
        for marker in set(self.markers):
            if fixed.count(marker) != self.markers.count(marker):
                return None
            fixed = fixed.replace(marker, "")
        return fixed


def hide(path: str, text: str, findings: Iterable[Finding]) -> Hidden:
    script = as_script(path, text)
    source = Source(script)
    rows_above = rows_above_cells(script)
    code = Code(path, text)
    markers = set()
    for finding in findings:
        row = rows_above[(finding.cell or 1) - 1] + finding.row
        offset = source.offset(row, finding.column)
        if row == 1 and script.startswith(BOM):  # ruff's columns do not count it
            offset += 1
        if name := _imported_name(code, finding):
            end = source.statements[source.index_after(offset) - 1].end
            markers.add((end, f"; _ruffshift_keeps({name})"))
        else:
            end = source.code_end(source.line(offset))
            markers.add((end, f"  # noqa: {finding.code} for one run "))
    marked = apply_edits(script, [(end, end, marker) for end, marker in sorted(markers)])
    return Hidden(with_script(path, text, marked), [marker for _, marker in markers])


def _imported_name(code: Code, finding: Finding) -> str | None:
    """An unused import gets a use, as a `noqa` would cover the other names of its line too."""
    if finding.code == UNUSED_IMPORT:
        with suppress(UnparsedError):
            if found := imported_at(code, finding):
                return found[1].binds
    return None
