"""The rules that a config names, and that a newer ruff has renamed or removed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.config import toml, toml_edit
from ruffshift.config.ruff_config import IGNORE_TABLES, RuffConfig, selects
from ruffshift.debt.entries import MARK
from ruffshift.model import UserError
from ruffshift.plan import selectors
from ruffshift.ruff import Ruff
from ruffshift.text import splice
from ruffshift.workspace.config_editor import ConfigEditor

_LISTS = (
    *("select", "extend-select", "ignore", "extend-ignore"),
    *("fixable", "extend-fixable", "unfixable", "extend-safe-fixes", "extend-unsafe-fixes"),
)


class Retired(NamedTuple):
    code: str
    successor: str | None


def mend(editor: ConfigEditor, ruff: Ruff) -> list[Retired]:
    """Ruff refuses to select a removed rule, and warns of the others on every run."""
    found = []
    for key in list(_lists_of_rules(editor.config)):
        listed = toml.lookup(editor.config.document, key)
        for index in reversed(range(len(listed))):
            retired = _as_retired(str(listed[index]), ruff)
            if retired is None:
                continue
            found.append(retired)
            if retired.successor and retired.successor not in listed:
                editor.write(_renamed(editor.config.text, key, index, retired))
            elif key[-2:-1] in [(table,) for table in IGNORE_TABLES] and len(listed) == 1:
                text = toml_edit.delete(editor.config.text, editor.path, key)
                editor.write(toml_edit.without_empty_header(text, key[:-1]))
            else:
                editor.write(toml_edit.remove_items(editor.config.text, editor.path, key, [index]))
            listed = toml.lookup(editor.config.document, key, [])
    return found


def _lists_of_rules(config: RuffConfig) -> Iterator[toml.Key]:
    """Parked entries are left out, since they are counted again."""
    options = [config.key(f"lint.{name}") for name in _LISTS]
    tables = [config.key(f"lint.{name}") for name in IGNORE_TABLES]
    for statement in toml.statements(config.text):
        names_rules = statement.key in options or statement.key[:-1] in tables
        is_list = isinstance(toml.lookup(config.document, statement.key), list)
        if names_rules and is_list and not MARK.search("\n".join(statement.comments)):
            yield statement.key


def _as_retired(selector: str, ruff: Ruff) -> Retired | None:
    if not re.fullmatch(r"[A-Z]+\d*", selector):
        return None
    rules = ruff.rules()
    if any(selects(selector, code) for code, rule in rules.items() if not rule.is_removed):
        return None
    try:
        successors = selectors.rules_of([selector], ruff)
    except UserError:
        # Any other code may be a slip of the pen, and ruff's own error then names it.
        return Retired(selector, None) if selector in rules else None
    if len(successors) == 1 and selector[-1].isdigit():
        return Retired(selector, min(successors))
    code = min(successors, default="")
    for length in range(1, len(code)):
        if selectors.expand([code[:length]], ruff.stable_rules()) == successors:
            return Retired(selector, code[:length])
    return None


def _renamed(text: str, key: toml.Key, index: int, retired: Retired) -> str:
    (array,) = (statement for statement in toml.statements(text) if statement.key == key)
    start, end = toml_edit.array_items(text, array)[index]
    return splice(text, start, end, text[start:end].replace(retired.code, str(retired.successor)))
