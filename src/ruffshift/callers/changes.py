"""What a migration asks of every caller, and what came of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.hooks.own_hook import OwnHook
from ruffshift.config.precommit import HookFile
from ruffshift.legacy.settings import Setting
from ruffshift.model import Todo
from ruffshift.ruff import Ruff


class RuffNeeds(NamedTuple):
    """What the ruff command needs, beyond the config, to do what one invocation did."""

    rule_options: Sequence[str] = ()  # where it checked less than the config now does
    checks_format: bool = False  # as flake8 does with flake8-black
    takes_any_named_file: bool = False  # the old tool did, whatever its config excluded


@dataclass(frozen=True)
class CallerChanges:
    """Tools are named as `Invocation.tool` names them."""

    ruff: Ruff
    tools: Collection[str]  # those that ruff replaces
    plugins: Collection[str]  # the packages that go with them
    kept_tools: Collection[str]
    dropped_arguments: Mapping[str, Collection[str]]  # by tool; they would override its config
    formats: bool  # whether ruff's formatter has any files
    widened: Collection[str]  # ruff's steps that now have files which their callers hold back
    broken_projects: Sequence[str]  # naming a file in one would make ruff fail
    symlinks: Collection[str]  # these belong to something else, and are not edited
    own_hook: OwnHook | None
    stages_done: Sequence[str] | None  # the directories moved so far, if more are to come
    formats_only_done: bool  # ruff formats nothing outside those
    narrowed_tools: Collection[str] = ()  # of the kept, those that ruff takes a part of over
    retired_plugins: Collection[str] = ()  # that ruff takes over from those
    lints: bool = True  # whether any rule is on
    # By hook file, the rule options for each hook that only warned.
    warning_hooks: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    fixes_by_default: bool = False  # ruff's config says `fix = true`
    needs: Mapping[object, RuffNeeds] = field(default_factory=dict)  # by `Invocation.key`
    hook_ids: HookIds = field(default_factory=HookIds)
    # These two are known once the commands that run the tools have been rewritten.
    now_run_ruff: Collection[str] = ()  # whatever installs one of these must install ruff too
    still_needed: Collection[str] = ()  # by a command that had to stay; so do their configs

    @property
    def removed_tools(self) -> list[str]:
        return [name for name in self.tools if name not in self.still_needed]

    def moves_commands_of(self, tool: str) -> bool:
        return tool in self.tools or tool in self.narrowed_tools


class TodoInText(NamedTuple):
    """Its file is edited further, and perhaps reformatted, before it is shown."""

    todo: Todo
    text: str

    def moved_to(self, text: str) -> Todo:
        index = (self.todo.row or 0) - 1
        matcher = SequenceMatcher(None, self.text.split("\n"), text.split("\n"))
        for _, start, end, new_start, new_end in matcher.get_opcodes():
            if start <= index < end:
                return self.todo._replace(row=max(1, min(new_start + index - start + 1, new_end)))
        return self.todo


@dataclass(frozen=True)
class RewrittenCallers:
    settings: Sequence[Setting]  # that were lost or changed on the way
    left_commands: Sequence[TodoInText]
    todos: Sequence[Todo]
    hook_files: Sequence[HookFile]
    changes: CallerChanges  # as they were carried out
    # The folders from which ruff is now given files or folders by name.
    names_paths_from: Collection[str]
