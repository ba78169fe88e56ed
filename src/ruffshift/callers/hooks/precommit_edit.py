"""Replacing the old hooks with ruff's, in place."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ruffshift.callers import old_ruff
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.hooks import hook_jobs, own_hook
from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.hooks.hook_jobs import NamedHooks, names_of
from ruffshift.callers.hooks.precommit import (
    ALIAS_NAMES,
    FIX,
    FORMAT_CHECK,
    WARN,
    ci_skip,
    delegates_style,
    gets_ruff_hooks,
    has_one_job,
    is_opaque,
    main_file,
    tool_of,
)
from ruffshift.callers.hooks.stage_filters import add_stage_filter, remove_stage_filters
from ruffshift.config import globs
from ruffshift.config.arguments import Arguments, program_index
from ruffshift.config.precommit import RUFF_FILE_TYPES, RUFF_URL, Hook, HookFile, globs_of
from ruffshift.config.requirements import guess_package_name
from ruffshift.legacy.invocation import ruff_arguments
from ruffshift.legacy.settings import Setting, approximated, lost
from ruffshift.legacy.tool import Role
from ruffshift.paths import parent
from ruffshift.ruff import Ruff

_NEUTRAL_FILTERS = {"files": "", "exclude": "^$"}
_MINOR_CHECKS = ("yesqa", "seed-isort-config")  # the other minor hooks do layout


class RewrittenHooks(NamedTuple):
    lost: list[Setting]
    ids: HookIds


def rewrite(
    hook_files: Sequence[HookFile], changes: CallerChanges, named: NamedHooks
) -> RewrittenHooks:
    dropped = []
    ids = HookIds()
    for hook_file in hook_files:
        remove_stage_filters(hook_file)
        before = hook_file.hooks
        if gets_ruff_hooks(hook_file, hook_file is main_file(hook_files)):
            own_named = named._replace(skipped=[*named.skipped, ci_skip(hook_file)])
            dropped += _rewrite_file(hook_file, changes, own_named)
            dropped += _new_fixes(before, hook_file, changes)
            dropped += _no_longer_frozen(before, hook_file)
            dropped += _merged_jobs(before, hook_file, changes, own_named)
        _add_own_hook(hook_file, changes)
        own = _new_ids(before, hook_file, changes)
        _rename_in_ci_skip(hook_file, own)
        # Where two files have the same id, a command most likely means the first.
        ids = HookIds(
            {**own.successors, **ids.successors}, {**own.predecessors, **ids.predecessors}
        )
    return RewrittenHooks(dropped, ids)


def _rewrite_file(hook_file: HookFile, changes: CallerChanges, named: NamedHooks) -> list[Setting]:
    old = _replaced_hooks(hook_file, changes)
    is_nested = bool(parent(hook_file.path))
    if is_nested:
        _widen_nested(hook_file, old)
    if old or not is_nested:
        _add_ruff_hooks(hook_file, changes, old, named)
    dropped = pin(hook_file, changes.ruff)
    if not is_nested:  # only these arguments and filters went into ruff's config
        for hook in hook_file.ruff_hooks:
            if not has_one_job(hook):
                _adjust_arguments(hook_file, hook, changes)
            _adjust_filters(hook_file, hook, changes)
    _remove_duplicates(hook_file)

    done = changes.stages_done
    for hook in reversed(_replaced_hooks(hook_file, changes)):
        if done is None:
            hook_file.remove_hook(hook)
        else:
            add_stage_filter(hook_file, hook, "exclude", done)
    for hook in hook_file.hooks:
        if done is not None and changes.formats_only_done and hook.ruff_step == "format":
            add_stage_filter(hook_file, hook, "files", done)

    for hook in hook_file.hooks:
        tool = tool_of(hook)
        if tool and not is_opaque(hook, tool):
            arguments = Arguments(hook.args, tool.switches, tool.aliases)
            overridden = changes.dropped_arguments.get(tool.name, ())
            hook_file.set_arguments(hook, arguments.without(overridden))
    return dropped


def _new_fixes(
    before: Sequence[Hook], hook_file: HookFile, changes: CallerChanges
) -> list[Setting]:
    """The report's line for a hook that fixes lint, where the old ones only reported it."""
    old = _taken_by_check(before, changes)
    linters = [hook for hook in old if _has_role(hook, Role.LINT)]
    if FIX in map(hook_jobs.job_of, linters) or any(map(_fixes_lint, before)):
        return []
    had_check = any(hook.ruff_step == "check" for hook in before)
    if not (had_check or hook_jobs.takes_over_lint(changes)):
        return []
    if had_check and changes.fixes_by_default:
        return []
    outcome = approximated("it now applies ruff's safe fixes; no old hook fixed lint")
    hooks = list(filter(_fixes_lint, hook_file.hooks))
    return [Setting("hook", hook.id, "--fix", hook_file.path, outcome) for hook in hooks[:1]]


def _no_longer_frozen(before: Sequence[Hook], hook_file: HookFile) -> list[Setting]:
    """The report's line for a tag, where each hook that ruff's take over from had a hash."""
    old = [hook for hook in before if not hook.is_local and (hook.ruff_step or tool_of(hook))]
    tagged = [hook for hook in hook_file.ruff_hooks if not (hook.is_local or hook.is_frozen)]
    if not (old and all(hook.is_frozen for hook in old)):
        return []
    outcome = approximated("its rev is a tag; `pre-commit autoupdate --freeze` makes it a hash")
    return [Setting("hook", hook.id, hook.rev, hook_file.path, outcome) for hook in tagged[:1]]


def _merged_jobs(
    before: Sequence[Hook], hook_file: HookFile, changes: CallerChanges, named: NamedHooks
) -> list[Setting]:
    """The report's line for a ruff hook that was there already, and so is not divided."""
    old = _taken_by_check(before, changes)
    if any(has_one_job(hook) and hook.ruff_step == "check" for hook in hook_file.hooks):
        return []
    if not hook_jobs.must_stay_apart(old, named, changes):
        return []
    outcome = approximated("one ruff hook now sorts, lints and fixes; check what runs or skips it")
    return [Setting("hook", hook.id, "by name", hook_file.path, outcome) for hook in old]


def _fixes_lint(hook: Hook) -> bool:
    if hook.ruff_step != "check" or has_one_job(hook):
        return False
    return ruff_arguments(hook.arguments()).has("fix")


def _taken_by_check(hooks: Sequence[Hook], changes: CallerChanges) -> list[Hook]:
    return [hook for hook in hooks if not hook.ruff_step and "check" in _steps_for(hook, changes)]


def _add_own_hook(hook_file: HookFile, changes: CallerChanges) -> None:
    """Before ruff runs: a renamed file must get its entry back before `--fix` sees it."""
    if not changes.own_hook or own_hook.is_in([hook_file]) or parent(hook_file.path):
        return
    for hook in hook_file.hooks:
        if hook.ruff_step or delegates_style(hook):
            hook_file.insert(("repos",), hook.repo_index, changes.own_hook.entry(hook_file))
            return


def _widen_nested(hook_file: HookFile, old: Sequence[Hook]) -> None:
    """A ruff hook that takes over from an old one must get that one's files."""
    steps = {"format" if _is_formatter(hook) else "check" for hook in old}
    for hook in hook_file.ruff_hooks:
        for key, neutral in _NEUTRAL_FILTERS.items():
            if hook.ruff_step in steps and key in hook.settings:
                hook_file.unset(hook, key, neutral)


def pin(hook_file: HookFile, ruff: Ruff, commits: Mapping[str, str] = {}) -> list[Setting]:
    """Returns the arguments that this version no longer has, which are dropped.

    `commits` has the hash of its tag, by the URL of each repository that is to stay frozen.
    """
    dropped = []
    for hook in hook_file.ruff_hooks:
        if hook_file.version(hook) not in (None, ruff.version):
            dropped += _drop_removed_flags(hook_file, hook, ruff)
        else:
            hook_file.set_arguments(hook, old_ruff.mended_words(hook.args))
        _name_the_step(hook_file, hook)
        if hook.id == "ruff-check" and hook.id != check_id(ruff) and not hook.is_local:
            hook_file.set((*hook.place, "id"), check_id(ruff))
    hook_file.pin_ruff(ruff.version, commits)
    return dropped


def _name_the_step(hook_file: HookFile, hook: Hook) -> None:
    """Old versions took a bare `ruff` for `ruff check`."""
    if not hook.is_local or old_ruff.step_of(hook.arguments()):
        return
    entry = str(hook.settings["entry"])
    if names := list(re.finditer(r"(?<![\w.-])ruff(?=\s|$)", entry)):
        end = names[-1].end()
        hook_file.set((*hook.place, "entry"), f"{entry[:end]} check{entry[end:]}")


def check_id(ruff: Ruff) -> str:
    return "ruff-check" if ruff.at_least("0.11.10") else "ruff"


def _drop_removed_flags(hook_file: HookFile, hook: Hook, ruff: Ruff) -> list[Setting]:
    arguments = ruff_arguments(old_ruff.mended_words(hook.args))
    removed = {}
    for name, _, positions in arguments.parsed:
        flag = arguments.words[positions.start].partition("=")[0]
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


def _add_ruff_hooks(
    hook_file: HookFile, changes: CallerChanges, old: Sequence[Hook], named: NamedHooks
) -> None:
    formatters = list(filter(_is_formatter, old))
    others = [hook for hook in old if not _is_formatter(hook)]
    check = {"id": check_id(changes.ruff), "args": ["--fix"]}
    check |= _when_to_run(hook_file, others or old)
    new = {}
    if changes.lints:
        new["check"] = _hooks_by_job(hook_file, changes, named) or [check]
    if not any(hook.settings.get("alias") == WARN for hook in hook_file.hooks):
        for options in changes.warning_hooks.get(hook_file.path, ()):
            arguments = ["--exit-zero", "--no-fix", *options]
            warning = {"alias": WARN, "name": ALIAS_NAMES[WARN], "args": arguments, "verbose": True}
            new.setdefault(WARN, []).append(check | warning)
    if changes.formats:
        new["format"] = _format_hooks(hook_file, changes, named, formatters or old)

    present = hook_file.ruff_hooks
    if new and not present:
        hooks = [hook for own in new.values() for hook in own]
        entry = {"repo": RUFF_URL, "rev": f"v{changes.ruff.version}", "hooks": hooks}
        index = old[0].repo_index if old else len(hook_file.data["repos"])
        neighbours = [hook for hook in hook_file.hooks if hook.repo_index == index]
        replaces_entry = bool(old) and all(hook in old for hook in neighbours)
        hook_file.insert(("repos",), index, entry, replaces_entry and changes.stages_done is None)
        return
    for step, hooks in new.items():
        same = [hook for hook in present if hook.ruff_step == step]
        if same and (step == "check" or present[-1].is_local or any(map(has_one_job, same))):
            continue
        if same:
            hooks = hooks[1:]  # the check beside the formatter, if one is needed
        if step == "check":
            beside = present[0]
            index = beside.index
        else:
            beside = present[-1]
            index = beside.index + 1
        if beside.is_local and step == WARN:
            hooks = [_local_hook_like(beside, "check") | hook for hook in hooks]
        elif beside.is_local:
            hooks = [_local_hook_like(beside, step)]
        for settings in reversed(hooks):
            hook_file.insert(("repos", beside.repo_index, "hooks"), index, settings)


def _format_hooks(
    hook_file: HookFile, changes: CallerChanges, named: NamedHooks, old: Sequence[Hook]
) -> list[dict[str, Any]]:
    """A hook that is run by name, and only checked the format, must still only check."""
    taken = [hook for hook in hook_file.hooks if "format" in _steps_for(hook, changes)]
    checks = list(filter(hook_jobs.only_checks, taken))
    formatter = {"id": "ruff-format"}
    when = _when_to_run(hook_file, old)
    if not any(map(named.runs, checks)):
        return [formatter | when]
    check = {"args": ["--check"]}
    if checks == taken:
        return [formatter | check | when]
    names = {"alias": FORMAT_CHECK, "name": ALIAS_NAMES[FORMAT_CHECK]}
    return [formatter | when, formatter | names | check | _when_to_run(hook_file, checks)]


def _hooks_by_job(
    hook_file: HookFile, changes: CallerChanges, named: NamedHooks
) -> list[dict[str, Any]]:
    """None at all where one hook can do every job."""
    old = _taken_by_check(hook_file.hooks, changes)
    if not hook_jobs.must_stay_apart(old, named, changes):
        return []
    hooks = []
    for job in ALIAS_NAMES:
        if own := [hook for hook in old if hook_jobs.job_of(hook) == job]:
            settings = hook_jobs.settings_for(job, old, changes)
            hooks.append({"id": check_id(changes.ruff), **settings, **_when_to_run(hook_file, own)})
    return hooks


def _is_formatter(hook: Hook) -> bool:
    return _has_role(hook, Role.FORMAT)


def _has_role(hook: Hook, role: Role) -> bool:
    tool = tool_of(hook)
    return tool is not None and tool.role is role


def _when_to_run(hook_file: HookFile, hooks: Sequence[Hook]) -> dict[str, Any]:
    settings = _stages(hooks, hook_file.data.get("default_stages") or [])
    # Pre-commit hands a config in a folder every file of the repository.
    is_limited = bool(hooks) and all("files" in hook.settings for hook in hooks)
    if is_limited and hook_file.directory != hook_file.base:
        settings["files"] = f"^{re.escape(hook_file.directory)}/"
    return settings


def _stages(hooks: Sequence[Hook], default: Sequence[str]) -> dict[str, Any]:
    """Run when the old hooks ran. One that names no stage runs in the default ones, or in all."""
    stages: list[str] = []
    for hook in hooks:
        own = hook.settings.get("stages") or default
        if not own:
            return {}
        stages += own
    if not stages or set(stages) == set(default):
        return {}
    return {"stages": list(dict.fromkeys(stages))}


def _local_hook_like(hook: Hook, step: str) -> dict[str, Any]:
    launcher = re.split(r"(?<=ruff)(?=\s|$)", str(hook.settings["entry"]))[0]
    if "ruff" not in launcher:  # its `args` name the program
        launcher = shlex.join(hook.words[: program_index(hook.words) + 1])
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
    added = []
    if hook.ruff_step == "check" and not given.has("fix", "no_fix", "diff"):
        added.append("--fix")
    if hook.is_local and not given.has("force_exclude"):
        added.append("--force-exclude")
    # What follows a `--` is a path, and the `entry` may end in one too.
    if "--" in words:
        words[words.index("--") : words.index("--")] = added
    elif "--" not in given.words:
        words += added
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


def _new_ids(before: Sequence[Hook], hook_file: HookFile, changes: CallerChanges) -> HookIds:
    present = {name for hook in hook_file.hooks for name in names_of(hook)}
    id_of_step = {hook.ruff_step: hook.id for hook in reversed(hook_file.ruff_hooks)}
    jobs = [hook.settings["alias"] for hook in filter(has_one_job, hook_file.hooks)]
    successors: dict[str, list[str]] = {}
    predecessors: dict[str, list[list[str]]] = {}
    for hook in before:
        new = [id_of_step[step] for step in _steps_for(hook, changes) if step in id_of_step]
        tool = tool_of(hook)
        if tool and hook_jobs.job_of(hook) in jobs:
            new = [hook_jobs.job_of(hook) if each == id_of_step["check"] else each for each in new]
        formatter = id_of_step.get("format")
        if FORMAT_CHECK in jobs and formatter in new and hook_jobs.only_checks(hook):
            # Skipping the formatter by its id would skip this one too.
            predecessors.setdefault(str(formatter), []).append(names_of(hook))
            new[new.index(formatter)] = FORMAT_CHECK
        if not (tool and tool.role is Role.MINOR):
            for hook_id in new:
                predecessors.setdefault(hook_id, []).append(names_of(hook))
        for name in names_of(hook):
            own = [name] if name in present else []
            if not (own and hook.ruff_step):
                own += new
            successors[name] = list(dict.fromkeys([*successors.get(name, []), *own]))
    return HookIds(successors, predecessors)


def _steps_for(hook: Hook, changes: CallerChanges) -> list[str]:
    """Those of ruff that do a hook's job, or a part of it."""
    if hook.ruff_step:
        return [hook.ruff_step]
    tool = tool_of(hook)
    if not tool or is_opaque(hook, tool) or not changes.moves_commands_of(tool.name):
        return []
    if not changes.formats:
        return ["check"]
    if tool.role is Role.FORMAT or (tool.role is Role.MINOR and tool.name not in _MINOR_CHECKS):
        return ["format"]
    if "flake8-black" in map(guess_package_name, hook.requirements):
        return ["check", "format"]
    return ["check"]


def _rename_in_ci_skip(hook_file: HookFile, ids: HookIds) -> None:
    old = ci_skip(hook_file)
    if not old:
        return
    new = ids.to_skip(old)
    # A local hook that pre-commit.ci cannot run has a twin that it cannot run either.
    local = [hook.id for hook in hook_file.ruff_hooks if hook.is_local]
    if not set(local).isdisjoint(old):
        new += [name for name in local if name not in new and name not in ids.successors]
    hook_file.set_items(("ci", "skip"), old, new)
