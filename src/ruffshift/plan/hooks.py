"""Replacing the old hooks with ruff's, in place."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.precommit import RUFF_URL, Hook, HookFile
from ruffshift.config.reading import read_text
from ruffshift.legacy import arguments
from ruffshift.legacy.discover import is_opaque, tool_of
from ruffshift.legacy.tool import Role, Setting, lost
from ruffshift.plan import hook_arguments, own_hook, stages
from ruffshift.plan.own_hook import OwnHook
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox

_OTHER_HOOK_FILE = re.compile(r"\.?pre-commit-config[\w.-]*\.ya?ml")
_NEUTRAL_FILTERS = {"files": "", "exclude": "^$"}


@dataclass(frozen=True)
class HookPlan:
    ruff: Ruff
    replaced: Collection[str]  # tool names
    formats: bool
    # The steps that now have files which their existing hook's filters would keep from it.
    widened: Collection[str]
    skipped_directories: Sequence[str]  # naming a file in one would make ruff fail
    own: OwnHook | None
    done: Sequence[str] | None  # the stages so far, if more are to come
    formats_only_done: bool


def files_in(sandbox: Sandbox) -> list[HookFile]:
    """The config that pre-commit or prek reads, then any others beside it."""
    names = [name for name in HOOK_FILES if name in sandbox.original.paths]
    names += sorted(
        n for n in sandbox.original.paths if _OTHER_HOOK_FILE.fullmatch(n) and n not in names
    )
    return [HookFile(name, read_text(sandbox.read, name) or "") for name in names]


def pin(hook_file: HookFile, ruff: Ruff) -> list[Setting]:
    """Returns the arguments that this version no longer has, which are dropped."""
    dropped = []
    for hook in hook_file.hooks:
        if hook.ruff_step and hook_file.version(hook) not in (None, ruff.version):
            words = hook.args
            parsed = hook_arguments.parse(words)
            flags = {a.name: words[a.words.start].partition("=")[0] for a in parsed if a.name}
            gone = [name for name, flag in flags.items() if not ruff.has_flag(hook.ruff_step, flag)]
            hook_file.set_arguments(hook, arguments.without(words, parsed, gone))
            row = lost(f"ruff {ruff.version} no longer has it")
            dropped += [Setting("ruff", name, flags[name], hook_file.path, row) for name in gone]
        if not hook.is_local and hook.id == "ruff-check" != check_id(ruff):
            hook_file.set((*hook.place, "id"), check_id(ruff))
    hook_file.pin_ruff(ruff.version)
    return dropped


def rewrite(hook_file: HookFile, plan: HookPlan) -> list[Setting]:
    """Returns what was lost on the way."""
    old = [hook for hook in hook_file.hooks if _is_replaced(hook, plan)]
    _add_ruff(hook_file, plan, old)
    dropped = pin(hook_file, plan.ruff)
    for hook in hook_file.hooks:
        if hook.ruff_step:
            _adjust(hook_file, hook, plan)
    _remove_twins(hook_file)
    if plan.own and not own_hook.is_in([hook_file]):
        # Before ruff's: a renamed file must get its entry back before `--fix` sees it.
        first = next(hook for hook in hook_file.hooks if hook.ruff_step)
        hook_file.insert(("repos",), first.repo_index, plan.own.entry())
    for hook in reversed([hook for hook in hook_file.hooks if _is_replaced(hook, plan)]):
        if plan.done is None:
            hook_file.remove_hook(hook)
        else:
            stages.add_to_filter(hook_file, hook, "exclude", plan.done)
    if plan.done is not None and plan.formats_only_done:
        for hook in (hook for hook in hook_file.hooks if hook.ruff_step == "format"):
            stages.add_to_filter(hook_file, hook, "files", plan.done)
    _prune_ci_skip(hook_file, old)
    return dropped


def check_id(ruff: Ruff) -> str:
    return "ruff-check" if ruff.at_least("0.11.10") else "ruff"


def _is_replaced(hook: Hook, plan: HookPlan) -> bool:
    tool = tool_of(hook)
    return tool is not None and tool.name in plan.replaced and not is_opaque(hook)


def _add_ruff(hook_file: HookFile, plan: HookPlan, old: Sequence[Hook]) -> None:
    formatters = [hook for hook in old if (tool := tool_of(hook)) and tool.role is Role.FORMAT]
    others = [hook for hook in old if hook not in formatters]
    new = {
        "check": {"id": check_id(plan.ruff), "args": ["--fix"], **_stages(others or old)},
        "format": {"id": "ruff-format", **_stages(formatters or old)},
    }
    if not plan.formats:
        del new["format"]
    present = [hook for hook in hook_file.hooks if hook.ruff_step]
    if not present:
        entry = {"repo": RUFF_URL, "rev": f"v{plan.ruff.version}", "hooks": list(new.values())}
        at = old[0].repo_index if old else len(hook_file.data["repos"])
        hook_file.insert(("repos",), at, entry)
        return
    for step, hook_entry in new.items():
        if any(hook.ruff_step == step for hook in present):
            continue
        beside = present[0] if step == "check" else present[-1]
        if beside.is_local:
            hook_entry = _local_twin(beside, step)
        hook_file.insert(beside.place[:3], beside.index + (step == "format"), hook_entry)


def _stages(hooks: Sequence[Hook]) -> dict[str, Any]:
    """Run when the old hooks ran. One that names no stage runs in the default ones."""
    named = [hook.settings.get("stages") for hook in hooks]
    if not named or not all(named):
        return {}
    return {"stages": list(dict.fromkeys(stage for listed in named for stage in listed or ()))}


def _local_twin(hook: Hook, step: str) -> dict[str, Any]:
    launcher = re.split(r"(?<=ruff)(?=\s|$)", str(hook.settings["entry"]))[0]
    shared = ("language", "additional_dependencies", "stages")
    return {
        "id": f"ruff-{step}",
        "name": f"ruff {step}",
        "entry": f"{launcher} {step} --force-exclude",
        **{key: hook.settings[key] for key in shared if key in hook.settings},
        "types_or": ["python", "pyi", "jupyter"],
    }


def _adjust(hook_file: HookFile, hook: Hook, plan: HookPlan) -> None:
    listed = hook.args
    words = arguments.without(listed, hook_arguments.parse(listed), hook_arguments.MOVED)
    given = {argument.name for argument in hook_arguments.parse(hook.arguments())}
    if hook.ruff_step == "check" and given.isdisjoint(["fix", "no_fix", "diff"]):
        words.append("--fix")
    if hook.is_local and "force_exclude" not in given:
        words.append("--force-exclude")
    hook_file.set_arguments(hook, words)
    filters = {key: hook.settings.get(key) for key in _NEUTRAL_FILTERS}
    if hook.ruff_step in plan.widened:
        for key in (key for key, value in filters.items() if value is not None):
            hook_file.unset(hook, key, _NEUTRAL_FILTERS[key])
        filters = {}
    passes = hook_file.path_filter(hook if filters else None)
    if exposed := [d for d in plan.skipped_directories if passes(f"{d}/a.py")]:
        patterns = [filters.get("exclude"), *(f"^{re.escape(d)}/" for d in exposed)]
        hook_file.set((*hook.place, "exclude"), "|".join(filter(None, patterns)))


def _remove_twins(hook_file: HookFile) -> None:
    """Two hooks that differed only in their rules or files now do the same."""

    def job(hook: Hook) -> object:
        rest = {k: v for k, v in hook.settings.items() if k not in ("id", "name", "alias")}
        return hook.ruff_step, rest

    ruffs = [hook for hook in hook_file.hooks if hook.ruff_step]
    for index, hook in reversed(list(enumerate(ruffs))):
        if job(hook) in map(job, ruffs[:index]):
            hook_file.remove_hook(hook)


def _prune_ci_skip(hook_file: HookFile, old: Sequence[Hook]) -> None:
    def names(hooks: Sequence[Hook]) -> set[object]:
        return {name for hook in hooks for name in (hook.id, hook.settings.get("alias"))}

    gone = names(old) - names(hook_file.hooks)
    skipped = (hook_file.data.get("ci") or {}).get("skip") or []
    for index in reversed([index for index, name in enumerate(skipped) if name in gone]):
        hook_file.delete(("ci", "skip", index))
