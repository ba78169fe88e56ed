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

## Where a tool counts

- A tool that a hook or a command runs counts on the files that it is given.
- With no caller, its config counts on the files that the other tools are run on. That needs a
  dependency on the tool, or a mention in CI or the contributing guide.
- If other tools or ruff have callers, a linter's or a sorter's config with no such sign is a
  leftover. It turns nothing on, and it is removed.
- If no tool has a caller, a dependency alone counts in the project that lists it. That does not
  hold for pydocstyle and autoflake.

## Versions

A tool's version comes from its hook's `rev`, a pin in the file that runs it, a lock file, or the
dependency lists, in that order. With no upper bound, it is taken to be the newest.

| tool | how its config is read |
|---|---|
| flake8 before 5, isort before 5 | All its files are merged. Later versions read only the first. |
| flake8 with Flake8-pyproject | `pyproject.toml` comes first. |
| autopep8 | `[tool.autopep8]` alone, or else all its other files merged. |
| pydocstyle | A config builds on those above it, unless it says `inherit = false`. |

## Flake8's plugins

A plugin that ruff has becomes that family of rules, and each of its options that ruff has is
carried. So are the plugins that wemake-python-styleguide bundled before 1.0. For example:

```ini
[flake8]
suppress-none-returning = true
pytest-parametrize-names-type = csv
```

```toml
[tool.ruff.lint.flake8-annotations]
suppress-none-returning = true

[tool.ruff.lint.flake8-pytest-style]
parametrize-names-type = "csv"
```

Flake8 stays for a plugin that ruff lacks, and `select` limits it to that plugin's codes. The
plugins that ruff took over leave its hook and the dependency lists, and their options and codes
leave its config.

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
