"""tox, in INI and in TOML."""

import re
from collections.abc import Iterator, Sequence

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import tox_commands, tox_settings
from ruffshift.callers.kinds.templates import skipping_new_hooks
from ruffshift.callers.kinds.tox_settings import Item
from ruffshift.paths import name_of
from ruffshift.text import Edit
from ruffshift.workspace.tree import Tree

_NAME = re.compile(r"tox(?:[-_.]\w+)?\.(?:ini|toml)|setup\.cfg|pyproject\.toml")


def _takes(tree: Tree, path: str) -> bool:
    return bool(_NAME.fullmatch(name_of(path)))


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    return tox_commands.commands(tree, path, text, tox_settings.read(path, text))


def _other_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    edits: list[Edit] = []
    for settings in tox_settings.read(path, text).values():
        edits += _allowing_ruff(settings.get("allowlist_externals", ()), changes)
        for item in settings.get("set_env", ()):
            if value := tox_commands.value_in(item, "SKIP"):
                edits += skipping_new_hooks(text, value, changes.hook_ids)
    return edits


def _allowing_ruff(items: Sequence[Item], changes: CallerChanges) -> Iterator[Edit]:
    """tox refuses a program that is neither in its environment nor on this list."""
    allowed = {(item.condition, item.fragment.text) for item in items}
    for item in items:
        # A value of one line is split at its commas.
        entries = list(re.finditer(r"(,\s*)?([^,\s][^,]*)", item.fragment.text))
        allowed.update((item.condition, entry[2].strip()) for entry in entries)
        for entry in entries:
            directory, slash, name = entry[2].strip().rpartition("/")
            goes = name in changes.removed_tools
            if not goes and name not in changes.now_run_ruff:
                continue
            ruff = f"{directory}{slash}ruff"
            start, end = item.fragment.span(*entry.span(2))
            if (item.condition, ruff) not in allowed and ("", ruff) not in allowed:
                allowed.add((item.condition, ruff))
                if goes:
                    yield start, end, ruff
                else:
                    yield end, end, f"{item.joiner if len(entries) == 1 else ', '}{ruff}"
            elif goes and entry[1]:
                yield *item.fragment.span(*entry.span()), ""
            elif goes and len(entries) > 1:
                yield start, item.fragment.span(*entries[1].span(2)).start, ""
            elif goes and item.removal:
                yield *item.removal, ""


TOX = FileKind(_takes, _commands, _other_edits)
