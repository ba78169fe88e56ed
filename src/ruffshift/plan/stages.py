"""Migrating in stages.

Each stage writes the whole new set-up, plus marked additions that hold ruff back from the
directories that are not done. `callers.precommit` holds the old hooks back from those that
are. The next stage takes the additions out first, so the last one ends where a single run would.
"""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from ruffshift.config import globs, toml, toml_edit
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.model import UserError
from ruffshift.paths import ancestors, relative_to, within, within_any
from ruffshift.plan import selectors
from ruffshift.text import line_end, row_of, splice
from ruffshift.workspace.config_editor import ConfigEditor

MARK = "ruffshift-stage"


def done_so_far(root: RuffConfig | None) -> list[str] | None:
    """None when no staged migration is under way."""
    if root is None:
        return None
    found = re.search(rf"# {MARK}: (.*)", root.text)
    if found is None:
        return None
    with suppress(ValueError):
        done = json.loads(found[1])
        if isinstance(done, list) and all(isinstance(directory, str) for directory in done):
            return done
    where = f"{root.path}:{row_of(root.text, found.start())}"
    raise UserError("its list of stages is damaged", "Restore that line from git.", where)


def done_after(
    earlier: Sequence[str] | None, only: Sequence[str], files: Collection[str]
) -> list[str] | None:
    """The directories that are done after this run, or None if it is the last."""
    for directory in only:
        if not any(within(path, directory) for path in files):
            raise UserError("the old tools have no file there", "Name another path.", directory)
    every = set(only).union(earlier or ())
    if not only or all(within_any(path, every) for path in files):
        return None
    return sorted(path for path in every if every.isdisjoint(ancestors(path)))


def is_done(path: str, done: Sequence[str] | None) -> bool:
    return done is None or within_any(path, done)


def held_rules(config: RuffConfig | None) -> list[str]:
    """What an earlier stage kept from the rest. By now they look like the team's own rules."""
    if config is None:
        return []
    rules = []
    for link in config.chain:
        for entry in _marked(link):
            if entry.key[-1] not in ("exclude", "required-version"):
                rules += toml.lookup(link.document, entry.key)
    return rules


def _marked(config: RuffConfig) -> list[toml.TomlEntry]:
    return [entry for entry in toml.statements(config.text) if MARK in " ".join(entry.comments)]


def remove_marked(editor: ConfigEditor) -> None:
    while marked := _marked(editor.config):
        editor.write(_without_marked(editor.config, marked[0]))


def _without_marked(config: RuffConfig, entry: toml.TomlEntry) -> str:
    text = config.text
    items = []
    if entry.key[-1] == "exclude":  # the team's own patterns can share that list
        items = toml_edit.array_items(text, entry)
    ours = [n for n, (_, end) in enumerate(items) if MARK in text[end : line_end(text, end)]]
    if len(ours) == len(items):
        text = toml_edit.delete(text, config.path, entry.key)
        return toml_edit.without_empty_header(text, entry.key[:-1])
    text = toml_edit.remove_items(text, config.path, entry.key, ours)
    (array,) = (other for other in toml.statements(text) if other.key == entry.key)
    # It was on one line until our items came.
    if opened := re.fullmatch(r"(\[.*),\r?\n\]", text[array.value_start : array.value_end]):
        text = splice(text, array.value_start, array.value_end, f"{opened[1]}]")
    return text


def unmarked(text: str) -> str:
    """A config that holds ruff back for good, where it was held back until the next stage."""
    text = re.sub(rf"(?m)^(.*required-version.*?)[ \t]*# {MARK}", r"\1", text)
    return re.sub(rf"# {MARK}(: [^\r\n]*)?", "# not moved to ruff yet", text)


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
    choices = []
    for path in done:
        if within(path, directory):
            name = globs.escape(relative_to(path, directory)).replace(",", "[,]")
            choices += [name, f"{name}/**"]
    pattern = "./**"
    if choices:
        pattern = "!./{" + ",".join(choices) + "}"
    rules = [*held, "ALL"]
    if old_rules:
        rules = [*held, *selectors.spell_exactly(new_rules, old_rules)]
    if "ALL" in held:
        rules = ["ALL"]
    editor.ignore_in(pattern, list(dict.fromkeys(rules)), f"{MARK}: {json.dumps(list(done))}")
