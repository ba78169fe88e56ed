"""Ruff's check as one hook for each job, where the old hooks are run or skipped by name.

A single hook with `--fix` would make a lint edit files, and a sort delete imports.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.hooks.precommit import ALIAS_NAMES, FIX, LINT, SORT, tool_of
from ruffshift.config.arguments import Arguments
from ruffshift.config.precommit import Hook
from ruffshift.config.requirements import guess_package_name
from ruffshift.legacy import TOOL_NAMED
from ruffshift.legacy.tool import Mode, Role

_SORT_PLUGINS = ("flake8-isort", "flake8-import-order")
_LINTERS = ("flake8", "pydocstyle")  # the other tools can edit


class NamedHooks(NamedTuple):
    """The ids and aliases that the repository's commands use."""

    run: Collection[str]
    skipped: Sequence[Collection[str]]  # by each SKIP

    def runs(self, hook: Hook) -> bool:
        return not set(names_of(hook)).isdisjoint(self.run)


def names_of(hook: Hook) -> list[str]:
    if "alias" in hook.settings:
        return [hook.id, str(hook.settings["alias"])]
    return [hook.id]


def only_checks(hook: Hook) -> bool:
    """Whether the hook of an old tool leaves the files as they are."""
    tool = tool_of(hook)
    if tool is None or tool.command_line is None:
        return False
    arguments = Arguments(hook.arguments(), tool.switches, tool.aliases)
    if "args" not in hook.settings and not hook.is_local:  # the hook's manifest has them
        return tool.name in _LINTERS
    return tool.command_line.mode(arguments) is not Mode.FIX


def job_of(hook: Hook) -> str:
    """The alias of the hook that takes over from an old one."""
    tool = tool_of(hook)
    if tool and (tool.role is Role.SORT or tool.name == "seed-isort-config"):
        return SORT
    if only_checks(hook) or (tool and tool.name in _LINTERS):
        return LINT
    return FIX


def must_stay_apart(old: Sequence[Hook], named: NamedHooks, changes: CallerChanges) -> bool:
    """`old` are the hooks whose jobs `ruff check` takes."""
    jobs = set(map(job_of, old))
    for skipped in named.skipped:
        running = {job_of(hook) for hook in old if set(names_of(hook)).isdisjoint(skipped)}
        if running and running != jobs:
            return True
    if not any(map(named.runs, old)):
        return False
    if len(jobs) > 1 or any(map(only_checks, old)):
        return True
    return jobs == {SORT} and takes_over_lint(changes)


def takes_over_lint(changes: CallerChanges) -> bool:
    names = [*changes.tools, *changes.narrowed_tools]
    return any(TOOL_NAMED[name].role is Role.LINT for name in names if name in TOOL_NAMED)


def settings_for(job: str, old: Sequence[Hook], changes: CallerChanges) -> dict[str, Any]:
    """Those of the hook for `job`. `old` are all the hooks whose jobs `ruff check` takes."""
    own = [hook for hook in old if job_of(hook) == job]
    plugins = {guess_package_name(each) for hook in own for each in hook.requirements}
    has_sorter = SORT in map(job_of, old)
    words = []
    if job == SORT:
        words += ["--select", "I"]
    elif job == FIX and has_sorter:
        words += ["--unfixable", "I"]
    elif has_sorter and plugins.isdisjoint(_SORT_PLUGINS):
        words += ["--ignore", "I"]

    if job == FIX:
        words.append("--fix-only")
    elif job == SORT and not all(map(only_checks, own)):
        words.append("--fix")
    elif changes.fixes_by_default:
        words.append("--no-fix")

    settings: dict[str, Any] = {"alias": job, "name": ALIAS_NAMES[job]}
    if words:
        settings["args"] = words
    return settings
