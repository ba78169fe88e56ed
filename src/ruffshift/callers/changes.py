"""What a migration asks of every caller, and what came of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ruffshift.callers.own_hook import OwnHook
from ruffshift.config.precommit import HookFile
from ruffshift.legacy.settings import Setting
from ruffshift.model import Todo
from ruffshift.ruff import Ruff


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


@dataclass(frozen=True)
class RewrittenCallers:
    settings: Sequence[Setting]  # that were lost or changed on the way
    todos: Sequence[Todo]
    hook_files: Sequence[HookFile]
