"""Print docs/settings.md, which comes from the tools' mapping tables."""

import sys

from ruffshift.legacy import TOOLS
from ruffshift.legacy.tool import Outcome, Tool

INTRODUCTION = """\
# Settings reference

What becomes of each setting of each old tool. `python scripts/settings_reference.py` prints this
page from the tables that the migration uses.

| fate | meaning |
|---|---|
| carried | ruff does the same |
| approximated | ruff does something close |
| unnecessary | nothing is lost without it |
| lost | ruff cannot do it |

A fate can also depend on the value, and on ruff settings that the repository already has, which
win. `migrate --json` gives each one as it was decided. Names match in any letter case, and with `-`
for `_`. A hook's arguments override the config.
"""


def section(tool: Tool) -> str:
    names: dict[Outcome, list[str]] = {}
    for name, row in tool.table.items():
        names.setdefault(row, []).append(f"`{name}`")
    names.setdefault(tool.otherwise, []).append("any other")
    cells = (
        (", ".join(listed), row.fate, f"`{row.option}`" if row.option else "", row.note)
        for row, listed in names.items()
    )
    rows = (f"| {' | '.join(line)} |" for line in cells)
    files = ", ".join(dict.fromkeys(f"`{place.file}`" for place in tool.places))
    where = "beside each file and then upward" if tool.looks_beside_files else "at the root"
    source = f"Reads the first of {files} with a section for it, {where}." if files else ""
    header = "| setting | fate | ruff option | note |\n|---|---|---|---|"
    return "\n\n".join(filter(None, [f"## {tool.name}", source, "\n".join([header, *rows])]))


def page() -> str:
    return "\n".join([INTRODUCTION, "\n\n".join(map(section, TOOLS))]) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
