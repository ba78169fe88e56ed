"""Turning parked entries into plain per-file ignores, in the layout that they have."""

from collections.abc import Collection

from ruffshift.config import toml, toml_edit
from ruffshift.config.toml import TomlEntry
from ruffshift.debt.entries import MARK
from ruffshift.debt.ledger import Ledger
from ruffshift.model import UNUSED_NOQA
from ruffshift.paths import join
from ruffshift.text import Edit, apply_edits, line_start

_UNUSED_NOQA = (UNUSED_NOQA, "unused-noqa")  # preview respells a code as its name


def unmarked(ledger: Ledger, keep_ruf100: Collection[str]) -> str:
    """The config's text. An entry keeps RUF100 only if one of its files is in `keep_ruf100`."""
    config = ledger.config
    text = config.text
    expected = toml.copied(config.document)
    edits = []
    for statement, entry in ledger.lines:
        rules = toml.lookup(expected, statement.key)
        if not any(join(config.directory, name) in keep_ruf100 for name in entry.counts):
            rules[:] = [rule for rule in rules if rule not in _UNUSED_NOQA]
        start = line_start(text, statement.start)
        if rules:
            edits.append((start, statement.end, _plain_line(text, statement, len(rules))))
        else:
            del toml.lookup(expected, statement.key[:-1])[statement.key[-1]]
            edits.append((start, statement.end, ""))
    text = apply_edits(text, edits)
    for table in {statement.key[:-1] for statement, _ in ledger.lines}:
        text = toml_edit.without_empty_header(text, table)
    toml_edit.require_data(toml.parse(text, config.path), expected, config.path)
    return text


def _plain_line(text: str, statement: TomlEntry, rule_count: int) -> str:
    """It is edited as a document of its own, so that a long table is not parsed for each entry."""
    line = text[line_start(text, statement.start) : statement.end]
    (alone,) = toml.statements(line)
    line = apply_edits(line, _without_mark(line, alone))
    rules = toml.lookup(toml.parse(line, ""), alone.key)
    if len(rules) == rule_count:
        return line
    indexes = [index for index, rule in enumerate(rules) if rule in _UNUSED_NOQA]
    return toml_edit.remove_items(line, "", alone.key, indexes)


def _without_mark(line: str, statement: TomlEntry) -> list[Edit]:
    """A second comment after it stays."""
    edits = []
    for piece, _ in toml.pieces(line, statement.value_start):
        mark = MARK.search(line, *piece.span()) if piece[0].startswith("#") else None
        if mark is None:
            continue
        start = mark.start()
        if not line.startswith("#", mark.end()):
            start = len(line[:start].rstrip(" \t"))
        edits.append((start, mark.end(), ""))
    return edits
