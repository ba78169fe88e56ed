"""Print docs/settings.md, which comes from the tools' mapping tables."""

import sys

from ruffshift.legacy import TOOLS
from ruffshift.legacy.settings import Outcome
from ruffshift.legacy.tool import Tool

INTRODUCTION = """\
# Settings reference

This page says what `migrate` does with each setting of each old tool. For example, these options of
two flake8 plugins become ruff's:

<!-- start: empty -->
<!-- $ touch cart.py && printf 'flake8\\nflake8-annotations\\nflake8-pytest-style\\n' \\
> requirements-dev.txt && git add . -->
```ini commit=.flake8
[flake8]
suppress-none-returning = true
pytest-parametrize-names-type = csv
```

<!-- $ ruffshift migrate -->
```toml output="grep -A2 lint.flake8 pyproject.toml"
[tool.ruff.lint.flake8-annotations]
suppress-none-returning = true

[tool.ruff.lint.flake8-pytest-style]
parametrize-names-type = "csv"
```

Each setting meets one of four fates:

| fate | meaning |
|---|---|
| carried | ruff does the same |
| approximated | ruff does something close |
| unnecessary | nothing is lost without it |
| lost | ruff cannot do it |

The fate can depend on the value, and on ruff settings that you already have. `migrate --json` shows
what was decided. Names match in any letter case, with `-` or `_`. A hook's arguments override the
config. `python scripts/settings_reference.py` prints this page from the migration's own tables.

## Where a tool counts

- If a hook or a command runs a tool, its settings apply to the files that it is given.
- If nothing runs it, but it is a dependency or CI or the contributing guide mentions it, they apply
  to the files that the other tools get.
- Without such a sign, a linter's or sorter's config beside tools that do run is a leftover. It
  turns nothing on, and is removed. One that skips every file stays, since it keeps editors from
  running the tool.
- If nothing runs any tool, a dependency alone is enough, except for pydocstyle and autoflake.

## Versions

A config is read as your version of the tool read it. The version comes from the hook's `rev`, the
file that runs the tool, a lock file or a dependency list, in that order. Otherwise it is the
newest.

| tool | how its config is read |
|---|---|
| flake8 before 5, isort before 5 | All its files are merged. Later versions read only the first. |
| flake8 with Flake8-pyproject | `pyproject.toml` comes first. |
| autopep8 | `[tool.autopep8]` is read alone. Without it, the other files are merged. |
| pydocstyle | A config builds on those above it, unless it says `inherit = false`. |

## Flake8's plugins

A plugin that ruff has becomes that family of rules. This includes those that
wemake-python-styleguide bundled before 1.0. If ruff lacks a plugin, flake8 stays to run that one
alone, and the others leave its hook, its config and your dependencies.

In `per-file-ignores`, flake8 applies only the longest pattern that matches a file, and ruff applies
them all. So beside `tests/conftest.py: E402`, the entry `tests/*.py: F401` becomes
`"tests/[!c]*.py" = ["F401"]`. If that would take more than three patterns, the entry stays whole
and is reported as approximated.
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
        lines += [f"Looks for its section in {files}, {where}.", ""]
    lines += ["| setting | fate | ruff option | note |", "|---|---|---|---|"]
    for outcome, listed in names.items():
        option = f"`{outcome.option}`" if outcome.option else ""
        lines.append(f"| {', '.join(listed)} | {outcome.fate} | {option} | {outcome.note} |")
    return "\n".join(lines)


def page() -> str:
    return "\n".join([INTRODUCTION, "\n\n".join(map(section, TOOLS))]) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
