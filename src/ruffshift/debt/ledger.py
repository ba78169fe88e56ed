"""The parked entries of one config file: reading them, and writing only the lines that change."""

import re
from bisect import bisect_right
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

from ruffshift.config import toml, toml_edit
from ruffshift.config.ruff_config import IGNORE_TABLES, RuffConfig
from ruffshift.config.toml import TomlEntry
from ruffshift.debt import entries
from ruffshift.debt.entries import HELD, MARK, DamagedEntryError, ParkedEntry
from ruffshift.model import Counts, UserError
from ruffshift.paths import join, relative_to
from ruffshift.text import Edit, apply_edits, line_start, newline_of, row_of

# Ruff tries every key on every file, so past this many keys the files are grouped.
MAX_SINGLE_KEYS = 300
_GROUP_SIZE = 50
_CONFLICT = (
    r"(?ms)^<{7}(?: [^\n]*)?\r?\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)"
)


class _ParkedLine(NamedTuple):
    statement: TomlEntry
    entry: ParkedEntry

    @property
    def is_held(self) -> bool:
        return HELD in " ".join(self.statement.comments).lower()


class Ledger:
    def __init__(self, config: RuffConfig) -> None:
        self.config = config
        self.lines = self._read_lines()
        self.counts: Counts = {}  # by path from the root
        self.held: set[str] = set()
        for line in self.lines:
            for name, counts in line.entry.counts.items():
                path = join(config.directory, name)
                self.counts.setdefault(path, {}).update(counts)
                if line.is_held:
                    self.held.add(path)

    def _read_lines(self) -> list[_ParkedLine]:
        if not MARK.search(self.config.text):
            return []
        lines = []
        end = 0
        for statement in toml.statements(self.config.text):
            self._require_no_mark(end, statement.start)
            end = statement.end
            if mark := MARK.search("\n".join(statement.comments)):
                lines.append(_ParkedLine(statement, self._read_entry(statement, mark[1])))
        self._require_no_mark(end, len(self.config.text))
        return lines

    def _read_entry(self, statement: TomlEntry, mark: str) -> ParkedEntry:
        key = statement.key
        if statement.is_header or len(key) < 2 or key[-2] not in IGNORE_TABLES:
            raise self._damaged(statement.start, "it is not on a per-file-ignores entry")
        try:
            return entries.parse(key[-1], toml.lookup(self.config.document, key), mark)
        except DamagedEntryError as damage:
            raise self._damaged(statement.start, str(damage)) from None

    def _require_no_mark(self, start: int, end: int) -> None:
        """A mark that slid off its entry would make that entry permanent, in silence."""
        if not MARK.search(self.config.text, start, end):
            return
        alone = re.compile(rf"(?:^|(?<=\n))[ \t]*{MARK.pattern}", re.I)
        for stray in alone.finditer(self.config.text, start, end):
            if "=" in stray[1]:
                raise self._damaged(stray.start(), "its mark is on a line of its own")

    def _damaged(self, offset: int, cause: str) -> UserError:
        return UserError(
            f"damaged parked entry: {cause}",
            'Write it as "./a.py" = ["E501"]  # ruffshift: E501=3, or delete the line and run '
            "`ruffshift ignore` to count again.",
            f"{self.config.path}:{row_of(self.config.text, offset)}",
        )

    def render(self, counts: Counts, hold: Collection[str] = ()) -> str:
        """The config's text with `counts` parked. Each file to `hold` gets a line of its own."""
        config = self.config
        wanted = {relative_to(p, config.directory): dict(c) for p, c in counts.items() if c}
        newly_held = []
        for path, rules in counts.items():
            if rules and path in hold and path not in self.held:
                name = relative_to(path, config.directory)
                newly_held.append(ParkedEntry({name: wanted.pop(name)}, f"# {HELD}"))
        new_files = len(counts.keys() - self.counts.keys())
        regroup = new_files > 1 and len(self.lines) + new_files > MAX_SINGLE_KEYS
        taken = set(toml.lookup(config.document, config.ignore_table, {}))
        taken.update(line.statement.key[-1] for line in self.lines)
        edits = []
        kept: list[TomlEntry] = []
        for line in self.lines:
            entry = None
            if line.is_held or not regroup:
                entry = _updated(line.entry, wanted, taken)
            if entry is None:
                taken.discard(line.statement.key[-1])
            else:
                taken.add(entry.key())
                kept.append(line.statement)
            if entry != line.entry:
                edits.append(self._edit(line, entry))
        rest = {path: rules for path, rules in wanted.items() if rules}
        if regroup:
            added = entries.grouped(rest, _GROUP_SIZE)
        else:
            added = [ParkedEntry({path: rest[path]}) for path in sorted(rest)]
        if newly_held:
            added = sorted(added + newly_held, key=ParkedEntry.key)
        text = self._with_added(edits, added, kept, taken)
        if text != config.text:
            text = toml_edit.without_empty_header(text, config.ignore_table)
            self._require_only_entries_changed(text, counts)
        return text

    def _with_added(
        self, edits: list[Edit], added: list[ParkedEntry], kept: list[TomlEntry], taken: set[str]
    ) -> str:
        """Each new line goes in order among the others, so two branches seldom add at one place."""
        config = self.config
        neighbours = [statement for statement in kept if statement.table == config.ignore_table]
        # The team may have reordered them, and only a sorted list can be bisected.
        greatest_so_far = list(accumulate((statement.key[-1] for statement in neighbours), max))
        newline = newline_of(config.text)
        last = []
        for entry in added:
            key = entry.key(taken)
            following = bisect_right(greatest_so_far, key)
            if following == len(neighbours):
                last.append(entry.line(key))
                continue
            at = line_start(config.text, neighbours[following].start)
            indent = config.text[at : neighbours[following].start]
            edits.append((at, at, indent + entry.line(key) + newline))
        text = apply_edits(config.text, edits)
        if last:
            text = toml_edit.add_lines(text, config.path, config.ignore_table, last)
        return text

    def _edit(self, line: _ParkedLine, entry: ParkedEntry | None) -> Edit:
        text, statement = self.config.text, line.statement
        if entry is None:
            return line_start(text, statement.start), statement.end, ""
        key = statement.key[-1]
        if list(entry.counts) != list(line.entry.counts):
            key = entry.key()
        remarks = [MARK.sub("", comment).strip() for comment in statement.comments]
        new = entry._replace(remark="  ".join(filter(None, remarks))).line(key)
        if dotted := toml.render_key(statement.key[len(statement.table) : -1]):
            new = f"{dotted}.{new}"
        end = statement.start + len(text[statement.start : statement.end].rstrip("\r\n"))
        return statement.start, end, new

    def unparked(self) -> toml.Table:
        """The config's data without the parked entries."""
        document: toml.Table = toml.copied(self.config.document)
        for line in self.lines:
            del toml.lookup(document, line.statement.key[:-1])[line.statement.key[-1]]
        return document

    def _require_only_entries_changed(self, text: str, counts: Counts) -> None:
        after = Ledger(RuffConfig(self.config.path, text))
        assert after.counts == {path: rules for path, rules in counts.items() if rules}
        toml_edit.require_data(after.unparked(), self.unparked(), self.config.path)


def _updated(entry: ParkedEntry, wanted: Counts, taken: set[str]) -> ParkedEntry | None:
    """What is left of `entry`. Takes the counts that it now holds out of `wanted`."""
    if len(entry.counts) == 1:
        (path,) = entry.counts
        if path_rules := wanted.pop(path, None):
            return ParkedEntry({path: path_rules})
        return None
    rules: set[str] = set()
    for path in entry.counts:
        rules.update(wanted.get(path, ()))
    rules.intersection_update(entry.rules)
    members = [path for path in entry.counts if rules.issubset(wanted.get(path, ()))]
    if not rules or not members:
        return None
    # Fewer files could spell a key that is in use; they then get lines of their own.
    has_shrunk = len(members) < len(entry.counts)
    key = ParkedEntry({path: {} for path in members}).key()
    if has_shrunk and (len(members) == 1 or key in taken):
        return None
    counts = {}
    for path in members:
        counts[path] = {rule: wanted[path].pop(rule) for rule in sorted(rules)}
    return ParkedEntry(counts)


def resolve_conflict(path: str, text: str) -> str | None:
    """The config with every entry of both sides, at the higher count: counting again lowers them.

    None if there is no merge conflict, or if it is about anything but parked entries.
    """
    if "<<<<<<<" not in text or not re.search(_CONFLICT, text):
        return None
    try:
        ours = Ledger(RuffConfig(path, re.sub(_CONFLICT, r"\1", text)))
        theirs = Ledger(RuffConfig(path, re.sub(_CONFLICT, r"\2", text)))
    except UserError:
        return None
    if ours.render({}).split() != theirs.render({}).split():
        return None
    counts = {file: dict(rules) for file, rules in theirs.counts.items()}
    for file, rules in ours.counts.items():
        merged = counts.setdefault(file, {})
        for rule, count in rules.items():
            merged[rule] = max(count, merged.get(rule, 0))
    return ours.render(counts)
