"""Print docs/settings.md, which comes from the tools' mapping tables."""

import sys

from ruffshift.legacy import TOOLS
from ruffshift.legacy.settings import Outcome
from ruffshift.legacy.tool import Tool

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
    for name, outcome in tool.table.items():
        names.setdefault(outcome, []).append(f"`{name}`")
    names.setdefault(tool.unknown_setting, []).append("any other")
    lines = [f"## {tool.name}", ""]
    if tool.places:
        files = ", ".join(dict.fromkeys(f"`{place.file}`" for place in tool.places))
        where = "beside each file and then upward" if tool.looks_beside_files else "at the root"
        lines += [f"Reads the first of {files} with a section for it, {where}.", ""]
    lines += ["| setting | fate | ruff option | note |", "|---|---|---|---|"]
    for outcome, listed in names.items():
        option = f"`{outcome.option}`" if outcome.option else ""
        lines.append(f"| {', '.join(listed)} | {outcome.fate} | {option} | {outcome.note} |")
    return "\n".join(lines)


def page() -> str:
    return "\n".join([INTRODUCTION, "\n\n".join(map(section, TOOLS))]) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
