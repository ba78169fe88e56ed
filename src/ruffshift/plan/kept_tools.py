"""Which old tools go and which stay, and what happens to the config of each."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ruffshift.callers.kinds import manifest
from ruffshift.callers.named_configs import ConfigUsers
from ruffshift.legacy import TOOL_NAMED, sections
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.sections import Section
from ruffshift.legacy.settings import Outcome, lost, unnecessary
from ruffshift.legacy.tool import Role, no_path
from ruffshift.model import UNUSED_NOQA, Todo, UserError
from ruffshift.paths import join, name_of
from ruffshift.workspace.sandbox import Sandbox


@dataclass(frozen=True)
class ToolFates:
    replaced: Sequence[ToolUse]  # ruff takes over all that it can of these
    kept: Sequence[ToolUse]
    idle: Sequence[ToolUse] = ()  # nothing runs them any more, so only their configs go

    @property
    def leaving(self) -> list[ToolUse]:
        """Those of the replaced that have nothing left to do."""
        narrowed = {use.tool for use in self.replaced if use.equivalent.narrowing}
        return [use for use in self.replaced if use.tool not in narrowed]

    @property
    def staying(self) -> list[ToolUse]:
        leaving = self.leaving
        return [use for use in [*self.kept, *self.replaced] if use not in leaving]

    @property
    def retired_plugins(self) -> set[str]:
        """Those that ruff takes over from a tool that stays."""
        plugins: set[str] = set()
        for use in self.replaced:
            if use.equivalent.narrowing:
                plugins.update(use.equivalent.narrowing.plugins)
        return plugins

    @property
    def replaced_files(self) -> set[str]:
        files: set[str] = set()
        for use in self.replaced:
            files |= use.files
        return files

    @property
    def has_work(self) -> bool:
        return any(use.tool.role is not Role.MINOR for use in self.replaced)


def with_role(uses: Iterable[ToolUse], role: Role) -> list[ToolUse]:
    return [use for use in uses if use.tool.role is role]


def tool_names(uses: Iterable[ToolUse]) -> list[str]:
    return list(dict.fromkeys(use.tool.name for use in uses))


def decide_fates(
    uses: Sequence[ToolUse], keep: Sequence[str], ruff_formats: bool, ruff_runs: bool
) -> ToolFates:
    """`ruff_formats` says that ruff's formatter was being run already, `ruff_runs` any of ruff."""
    callers_are_known = ruff_runs or any(use.invocation for use in uses)
    kept_names = _kept_names(keep)
    a_formatter_runs = ruff_formats or any(use.invocation for use in with_role(uses, Role.FORMAT))
    replaced = []
    kept = []
    idle = []
    for use in uses:
        if use.tool.role is Role.FORMAT and a_formatter_runs and not use.invocation:
            use = _all_settings(use, unnecessary("another formatter's hook is the one that ran"))
            use = replace(use, files=frozenset(), takes=no_path)
        if use.tool.name in kept_names or _is_narrowed(use):
            kept.append(use)
        elif use.is_only_config and callers_are_known and use.tool.role is not Role.FORMAT:
            idle.append(_all_settings(use, unnecessary("nothing runs or installs the tool")))
        else:
            replaced.append(use)
    if any(use.tool.checks_everything for use in ToolFates(replaced, kept).staying):
        replaced = [_without_noqa_removal(use) for use in replaced]
    return ToolFates(replaced, kept, idle)


def _kept_names(keep: Sequence[str]) -> set[str]:
    names: set[str] = set()
    for listed in keep:
        for word in listed.split(","):
            name = word.strip().lower()
            if name not in TOOL_NAMED:
                known = ", ".join(TOOL_NAMED)
                raise UserError(f"--keep {name}: no such tool", f"Name one of: {known}.")
            names.update([name, *TOOL_NAMED[name].also_keeps])
    return names


def _is_narrowed(use: ToolUse) -> bool:
    """It runs only checks that ruff lacks."""
    return bool(use.equivalent.narrowing) and not use.equivalent.rules


def _without_noqa_removal(use: ToolUse) -> ToolUse:
    """Ruff cannot tell which `noqa` comments a flake8 that stays still needs."""
    if UNUSED_NOQA not in use.equivalent.rules:
        return use
    use = _all_settings(use, lost("it would strip the noqa comments of the flake8 that stays"))
    rules = use.equivalent.rules - {UNUSED_NOQA}
    return replace(use, equivalent=replace(use.equivalent, rules=rules))


def _all_settings(use: ToolUse, outcome: Outcome) -> ToolUse:
    outcomes = dict.fromkeys(use.settings.given, outcome)
    return replace(use, equivalent=replace(use.equivalent, outcomes=outcomes))


def adjust_staying(sandbox: Sandbox, tools: ToolFates, is_last_stage: bool) -> dict[str, set[str]]:
    """A tool that stays must accept the new style, and check only what ruff does not.

    Returns, for each tool, the names of the settings that were written.
    """
    written: dict[str, set[str]] = {}
    for use in tools.staying:
        if _is_narrowed(use):
            continue
        settings: Mapping[str, Any] = {}
        narrowing = use.equivalent.narrowing
        if narrowing and is_last_stage and use in tools.replaced:
            settings = narrowing.settings
            written.setdefault(use.tool.name, set()).update(narrowing.dropped)
            for section in use.config:
                text = sections.pruned(sandbox.text(section.path), section, narrowing)
                sandbox.write(section.path, text)
        elif use.tool.settings_if_kept:
            config = sandbox.configs.for_directory(use.settings.directory)
            assert config is not None
            settings = use.tool.settings_if_kept(use.settings, config)
        if settings:
            _write_settings(sandbox, use, settings)
            written.setdefault(use.tool.name, set()).update(settings)
    return written


def _write_settings(sandbox: Sandbox, use: ToolUse, settings: Mapping[str, Any]) -> None:
    """They go in the tool's config, where editors see them too."""
    own_sections = [section for section in use.config if not section.place.shared]
    if own_sections:
        section = own_sections[-1]
    else:
        own_files = [place for place in use.tool.places if use.tool.name in place.file]
        place = (own_files or use.tool.places)[0]
        section = Section(join(use.settings.directory, place.file), place)
    text = sections.changed(sandbox.text(section.path), use.tool, section, settings)
    sandbox.write(section.path, text)


def remove_leaving(
    sandbox: Sandbox, tools: ToolFates, symlinks: Collection[str], still_needed: Collection[str]
) -> list[Todo]:
    """A section in a symlinked file stays: the file belongs to something else."""
    found: dict[Section, str] = {}  # to its tool's name
    for use in [*tools.leaving, *tools.idle]:
        if use.tool.name not in still_needed:
            extras = sections.in_directory(sandbox, use.tool, use.tool.extra_places, "")
            own = [s for s in (*use.config, *use.shadowed, *extras) if not s.place.shared]
            found |= dict.fromkeys(own, use.tool.name)
    users = ConfigUsers(sandbox, {name_of(section.path) for section in found})
    todos = []
    for section, tool in found.items():
        if section.path in symlinks:
            advice = "is a symbolic link, so its old settings are still there; remove them"
            todos.append(Todo(section.path, None, advice))
        elif sandbox.read(section.path):
            text = sections.removed(sandbox.text(section.path), section)
            # A file that stays is named for its other sections too.
            beside = tool if text else ""
            reason = users.of_tool(tool, section.path) or users.of_file(section.path, beside)
            if reason:
                advice = f"keeps {tool}'s settings: {reason}; delete them when nothing needs them"
                todos.append(Todo(section.path, None, advice))
            else:
                sandbox.write(section.path, text)
                if text is None:
                    manifest.forget(sandbox, section.path)
    return todos
