"""Replacing the old hooks with ruff's, in place."""

import re
from collections.abc import Sequence
from typing import Any

from ruffshift.callers import own_hook
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.precommit import add_stage_filter, is_opaque, remove_stage_filters, tool_of
from ruffshift.config import globs
from ruffshift.config.arguments import Arguments
from ruffshift.config.precommit import RUFF_FILE_TYPES, RUFF_URL, Hook, HookFile, globs_of
from ruffshift.legacy.invocation import ruff_arguments
from ruffshift.legacy.settings import Setting, lost
from ruffshift.legacy.tool import Role
from ruffshift.ruff import Ruff

_NEUTRAL_FILTERS = {"files": "", "exclude": "^$"}


def rewrite(hook_files: Sequence[HookFile], changes: CallerChanges) -> list[Setting]:
    """Returns what was lost on the way."""
    dropped = []
    for hook_file in hook_files:
        remove_stage_filters(hook_file)
        is_main = hook_file is hook_files[0]
        if is_main or hook_file.ruff_hooks or any(map(tool_of, hook_file.hooks)):
            dropped += _rewrite_file(hook_file, changes)
    return dropped


def _rewrite_file(hook_file: HookFile, changes: CallerChanges) -> list[Setting]:
    old = _replaced_hooks(hook_file, changes)
    _add_ruff_hooks(hook_file, changes, old)
    dropped = pin(hook_file, changes.ruff)
    for hook in hook_file.ruff_hooks:
        _adjust_arguments(hook_file, hook, changes)
        _adjust_filters(hook_file, hook, changes)
    _remove_duplicates(hook_file)
    if changes.own_hook and not own_hook.is_in([hook_file]):
        # Before ruff's: a renamed file must get its entry back before `--fix` sees it.
        hook_file.insert(("repos",), hook_file.ruff_hooks[0].repo_index, changes.own_hook.entry())

    done = changes.stages_done
    for hook in reversed(_replaced_hooks(hook_file, changes)):
        if done is None:
            hook_file.remove_hook(hook)
        else:
            add_stage_filter(hook_file, hook, "exclude", done)
    for hook in hook_file.hooks:
        if done is not None and changes.formats_only_done and hook.ruff_step == "format":
            add_stage_filter(hook_file, hook, "files", done)
    _prune_ci_skip(hook_file, old)

    for hook in hook_file.hooks:
        if tool := tool_of(hook):
            arguments = Arguments(hook.args, tool.switches, tool.aliases)
            overridden = changes.dropped_arguments.get(tool.name, ())
            hook_file.set_arguments(hook, arguments.without(overridden))
    return dropped


def pin(hook_file: HookFile, ruff: Ruff) -> list[Setting]:
    """Returns the arguments that this version no longer has, which are dropped."""
    dropped = []
    for hook in hook_file.ruff_hooks:
        if hook_file.version(hook) not in (None, ruff.version):
            dropped += _drop_removed_flags(hook_file, hook, ruff)
        if hook.id == "ruff-check" and hook.id != check_id(ruff) and not hook.is_local:
            hook_file.set((*hook.place, "id"), check_id(ruff))
    hook_file.pin_ruff(ruff.version)
    return dropped


def check_id(ruff: Ruff) -> str:
    return "ruff-check" if ruff.at_least("0.11.10") else "ruff"


def _drop_removed_flags(hook_file: HookFile, hook: Hook, ruff: Ruff) -> list[Setting]:
    arguments = ruff_arguments(hook.args)
    removed = {}
    for name, _, positions in arguments.parsed:
        flag = hook.args[positions.start].partition("=")[0]
        if name and not ruff.has_flag(str(hook.ruff_step), flag):
            removed[name] = flag
    hook_file.set_arguments(hook, arguments.without(removed))
    outcome = lost(f"ruff {ruff.version} no longer has it")
    return [Setting("ruff", name, flag, hook_file.path, outcome) for name, flag in removed.items()]


def _replaced_hooks(hook_file: HookFile, changes: CallerChanges) -> list[Hook]:
    replaced = []
    for hook in hook_file.hooks:
        tool = tool_of(hook)
        if tool and tool.name in changes.tools and not is_opaque(hook, tool):
            replaced.append(hook)
    return replaced


def _add_ruff_hooks(hook_file: HookFile, changes: CallerChanges, old: Sequence[Hook]) -> None:
    formatters = list(filter(_is_formatter, old))
    others = [hook for hook in old if not _is_formatter(hook)]
    new = {"check": {"id": check_id(changes.ruff), "args": ["--fix"], **_stages(others or old)}}
    if changes.formats:
        new["format"] = {"id": "ruff-format", **_stages(formatters or old)}

    present = hook_file.ruff_hooks
    if not present:
        entry = {"repo": RUFF_URL, "rev": f"v{changes.ruff.version}", "hooks": list(new.values())}
        index = old[0].repo_index if old else len(hook_file.data["repos"])
        hook_file.insert(("repos",), index, entry)
        return
    for step, settings in new.items():
        if any(hook.ruff_step == step for hook in present):
            continue
        if step == "check":
            beside = present[0]
            index = beside.index
        else:
            beside = present[-1]
            index = beside.index + 1
        if beside.is_local:
            settings = _local_hook_like(beside, step)
        hook_file.insert(("repos", beside.repo_index, "hooks"), index, settings)


def _is_formatter(hook: Hook) -> bool:
    tool = tool_of(hook)
    return tool is not None and tool.role is Role.FORMAT


def _stages(hooks: Sequence[Hook]) -> dict[str, Any]:
    """Run when the old hooks ran. One that names no stage runs in the default ones."""
    stages = []
    for hook in hooks:
        if not hook.settings.get("stages"):
            return {}
        stages += hook.settings["stages"]
    if not stages:
        return {}
    return {"stages": list(dict.fromkeys(stages))}


def _local_hook_like(hook: Hook, step: str) -> dict[str, Any]:
    launcher = re.split(r"(?<=ruff)(?=\s|$)", str(hook.settings["entry"]))[0]
    shared = ("language", "additional_dependencies", "stages")
    return {
        "id": f"ruff-{step}",
        "name": f"ruff {step}",
        "entry": f"{launcher} {step} --force-exclude",
        **{key: hook.settings[key] for key in shared if key in hook.settings},
        "types_or": list(RUFF_FILE_TYPES),
    }


def _adjust_arguments(hook_file: HookFile, hook: Hook, changes: CallerChanges) -> None:
    words = ruff_arguments(hook.args).without(changes.dropped_arguments[f"ruff {hook.ruff_step}"])
    given = ruff_arguments(hook.arguments())
    if hook.ruff_step == "check" and not given.has("fix", "no_fix", "diff"):
        words.append("--fix")
    if hook.is_local and not given.has("force_exclude"):
        words.append("--force-exclude")
    hook_file.set_arguments(hook, words)


def _adjust_filters(hook_file: HookFile, hook: Hook, changes: CallerChanges) -> None:
    exclude = hook.settings.get("exclude")
    passes = hook_file.path_filter(hook)
    if f"ruff {hook.ruff_step}" in changes.widened:
        for key, neutral in _NEUTRAL_FILTERS.items():
            if hook.settings.get(key) is not None:
                hook_file.unset(hook, key, neutral)
        exclude = None
        passes = hook_file.path_filter()
    exposed = [directory for directory in changes.broken_projects if passes(f"{directory}/a.py")]
    if not exposed:
        return
    if isinstance(exclude, dict):
        patterns = [f"{globs.escape(directory)}/**" for directory in exposed]
        hook_file.set((*hook.place, "exclude", "glob"), globs_of(exclude) + patterns)
    else:
        patterns = [f"^{re.escape(directory)}/" for directory in exposed]
        if exclude:
            patterns.insert(0, exclude)
        hook_file.set((*hook.place, "exclude"), "|".join(patterns))


def _remove_duplicates(hook_file: HookFile) -> None:
    """Two hooks that differed only in their rules or files now do the same."""
    jobs = []
    duplicates = []
    for hook in hook_file.ruff_hooks:
        job = {**hook.settings, "id": hook.ruff_step, "name": None, "alias": None}
        if job in jobs:
            duplicates.append(hook)
        jobs.append(job)
    for hook in reversed(duplicates):
        hook_file.remove_hook(hook)


def _prune_ci_skip(hook_file: HookFile, old: Sequence[Hook]) -> None:
    gone = set()
    for hook in old:
        gone |= {hook.id, hook.settings.get("alias")}
    for hook in hook_file.hooks:
        gone -= {hook.id, hook.settings.get("alias")}
    ci = hook_file.data.get("ci") or {}
    for index, name in reversed(list(enumerate(ci.get("skip") or []))):
        if name in gone:
            hook_file.delete(("ci", "skip", index))
