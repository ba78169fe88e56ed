"""Migrating in stages.

Each stage writes the whole new set-up, plus marked additions that hold ruff back from the
directories that are not done and the old hooks from those that are. The next stage takes the
additions out first, so the last one ends where a single run would.
"""

import json
import re
from collections.abc import Callable, Collection, Sequence

from ruffshift.config import globs, toml, toml_edit
from ruffshift.config.precommit import Hook, HookFile
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.model import UserError
from ruffshift.paths import ancestors, relative_to, within
from ruffshift.plan import selectors
from ruffshift.plan.cover import Hints, cover
from ruffshift.text import line_end, row_of, splice
from ruffshift.workspace.config_editor import ConfigEditor

_COMMENT = "ruffshift-stage"
_REGEX_MARK = "(?#ruffshift-stage)"


def done_so_far(root: RuffConfig | None) -> list[str] | None:
    """None when no staged migration is under way."""
    found = re.search(rf"# {_COMMENT}: (.*)", root.text) if root else None
    if not (root and found):
        return None
    try:
        return [directory + "" for directory in json.loads(found[1])]
    except (ValueError, TypeError):
        where = f"{root.path}:{row_of(root.text, found.start())}"
        raise UserError(
            "its list of stages is damaged", "Restore that line from git.", where
        ) from None


def held_rules(config: RuffConfig | None) -> list[str]:
    """What an earlier stage kept from the rest. By now they look like the team's own rules."""
    lists = ((link, s) for link in (config.chain if config else ()) for s in _marked(link))
    return [
        rule
        for link, s in lists
        if s.key[-1] != "exclude"
        for rule in toml.lookup(link.document, s.key)
    ]


def _marked(config: RuffConfig) -> list[toml.TomlEntry]:
    found = toml.statements(config.text)
    return [statement for statement in found if any(_COMMENT in c for c in statement.comments)]


def done_after(
    earlier: Sequence[str] | None, only: Sequence[str], files: Collection[str]
) -> list[str] | None:
    """The directories that are done after this run, or None if it is the last."""
    for directory in only:
        if not any(within(path, directory) for path in files):
            raise UserError("the old tools have no file there", "Name another path.", directory)
    every = {*(earlier or ()), *only}
    done = sorted(path for path in every if not path or every.isdisjoint(ancestors(path)))
    return None if not only or all(is_done(path, done) for path in files) else done


def is_done(path: str, done: Sequence[str] | None) -> bool:
    return done is None or any(within(path, directory) for directory in done)


def release_config(editor: ConfigEditor) -> None:
    while marked := _marked(editor.config):
        text, key = editor.config.text, marked[0].key
        spans = toml_edit.array_items(text, marked[0]) if key[-1] == "exclude" else []
        ours = [
            n for n, (_, end) in enumerate(spans) if _COMMENT in text[end : line_end(text, end)]
        ]
        if len(ours) == len(spans):
            text = toml_edit.without_empty_header(
                toml_edit.delete(text, editor.path, key), key[:-1]
            )
        else:
            text = toml_edit.remove_items(text, editor.path, key, ours)
            array = next(s for s in toml.statements(text) if s.key == key)
            # It was on one line until our items came.
            if opened := re.fullmatch(r"(\[.*),\r?\n\]", text[array.value_start : array.value_end]):
                text = splice(text, array.value_start, array.value_end, f"{opened[1]}]")
        editor.write(text)


def hold_back_formatter(
    editor: ConfigEditor,
    waiting: Collection[str],
    others: Collection[str],
    waits: Callable[[str], bool],
    nested: Sequence[str],
) -> None:
    """`waiting` are the files of this config that an old formatter still has."""
    patterns = cover(editor.config.directory, waiting, others, waits, Hints((), nested))
    editor.extend("format.exclude", patterns, _COMMENT)


def hold_back_rules(
    editor: ConfigEditor,
    done: Sequence[str],
    new_rules: Collection[str],
    old_rules: Collection[str],
    held: Sequence[str],
) -> None:
    directory = editor.config.directory
    if is_done(directory, done):
        return
    here = [globs.escape(relative_to(d, directory)) for d in done if within(d, directory)]
    parts = [f"{name}{tail}" for name in here for tail in ("", "/**")]
    pattern = f"!./{{{','.join(part.replace(',', '[,]') for part in parts)}}}" if parts else "./**"
    rules = selectors.spell_exactly(new_rules, old_rules) if old_rules else ["ALL"]
    rules = ["ALL"] if "ALL" in held else list(dict.fromkeys([*held, *rules]))
    editor.ignore_in(pattern, rules, f"{_COMMENT}: {json.dumps(list(done))}")


def release_hooks(hook_file: HookFile) -> None:
    for hook in hook_file.hooks:
        for key in ("files", "exclude"):
            original, mark, _ = str(hook.settings.get(key, "")).partition(_REGEX_MARK)
            if mark and original:
                hook_file.set((*hook.place, key), original.removesuffix("|").removesuffix("\n"))
            elif mark:
                hook_file.delete((*hook.place, key))


def add_to_filter(hook_file: HookFile, hook: Hook, key: str, done: Sequence[str]) -> None:
    """Make the hook's `files` or `exclude` match the directories that are done, too."""
    original = str(hook.settings.get(key, ""))
    # In a verbose regex, the last line may be a comment.
    joint = "\n|" if "#" in original and "(?x)" in original else "|"
    ours = f"{_REGEX_MARK}^({'|'.join(map(re.escape, done))})(/|$)"
    hook_file.set((*hook.place, key), f"{original}{joint}{ours}" if original else ours)
