"""The parked entries of a repository: reading them, and writing only the lines that change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ruffshift.config import toml, toml_edit
from ruffshift.config.reading import Reader
from ruffshift.config.ruff_config import IGNORE_TABLES, RuffConfig, RuffConfigs
from ruffshift.config.toml import TomlEntry
from ruffshift.debt import entries
from ruffshift.debt.entries import MARK, Damaged, ParkedEntry
from ruffshift.model import UNUSED_NOQA, Counts, UserError
from ruffshift.paths import join, relative_to
from ruffshift.text import apply_edits, line_start, newline_of, row_of

# Ruff tries every key on every file, so past this many keys the files are grouped.
MAX_SINGLE_KEYS = 300
_GROUP_SIZE = 50


class _Line(NamedTuple):
    statement: TomlEntry
    entry: ParkedEntry


class Ledger:
    """The entries of one config file."""

    def __init__(self, config: RuffConfig) -> None:
        self.config = config
        self.lines = self._read_lines() if MARK.search(config.text) else []
        self.counts: Counts = {}  # by path from the root
        for line in self.lines:
            for path, counts in line.entry.counts.items():
                self.counts.setdefault(join(config.directory, path), {}).update(counts)

    def _read_lines(self) -> list[_Line]:
        config = self.config
        lines = []
        end = 0
        for statement in toml.statements(config.text):
            self._require_no_mark(end, statement.start)
            end = statement.end
            mark = MARK.search("\n".join(statement.comments))
            if mark is None:
                continue
            try:
                if statement.is_header or "".join(statement.key[-2:-1]) not in IGNORE_TABLES:
                    raise Damaged("it is not on a per-file-ignores entry")
                listed = toml.lookup(config.document, statement.key)
                lines.append(_Line(statement, entries.parse(statement.key[-1], listed, mark[1])))
            except Damaged as damage:
                raise self._damaged(statement.start, str(damage)) from None
        self._require_no_mark(end, len(config.text))
        return lines

    def _require_no_mark(self, start: int, end: int) -> None:
        """A mark that slid off its entry would make that entry permanent, in silence."""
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

    def written(self, counts: Counts) -> str:
        """The config's text with `counts` parked."""
        config = self.config
        wanted = {relative_to(p, config.directory): dict(c) for p, c in counts.items() if c}
        new_files = sum(path not in self.counts for path in counts)
        regroup = new_files > 1 and len(self.lines) + new_files > MAX_SINGLE_KEYS
        taken = set(toml.lookup(config.document, config.ignore_table, {}))
        taken.update(line.statement.key[-1] for line in self.lines)
        edits = []
        kept: list[TomlEntry] = []
        for line in self.lines:
            entry = None if regroup else _updated(line.entry, wanted, taken)
            if entry is None:
                taken.discard(line.statement.key[-1])
            else:
                taken.add(entry.key())
                kept.append(line.statement)
            if entry != line.entry:
                edits.append(self._edit(line, entry))
        rest = {path: rules for path, rules in wanted.items() if rules}
        added = entries.grouped(rest, _GROUP_SIZE) if regroup else entries.one_per_file(rest)
        text = self._with_added(edits, added, kept, taken)
        if text != config.text:
            text = toml_edit.without_empty_header(text, config.ignore_table)
            self._require_only_entries_changed(text, counts)
        return text

    def _with_added(
        self,
        edits: list[tuple[int, int, str]],
        added: list[ParkedEntry],
        kept: list[TomlEntry],
        taken: set[str],
    ) -> str:
        """Each new line goes in order among the others, so two branches seldom add at one place."""
        config, table = self.config, self.config.ignore_table
        neighbours = [statement for statement in kept if statement.table == table]
        last = []
        for entry in added:
            key = entry.key(taken)
            if following := next((s for s in neighbours if s.key[-1] > key), None):
                at = line_start(config.text, following.start)
                indent = config.text[at : following.start]
                edits.append((at, at, indent + entry.line(key) + newline_of(config.text)))
            else:
                last.append(entry.line(key))
        text = apply_edits(config.text, edits)
        return toml_edit.add_lines(text, config.path, table, last) if last else text

    def _edit(self, line: _Line, entry: ParkedEntry | None) -> tuple[int, int, str]:
        text, statement = self.config.text, line.statement
        if entry is None:
            return line_start(text, statement.start), statement.end, ""
        dotted = toml.render_key(statement.key[len(statement.table) : -1])
        remark = "  ".join(filter(None, (MARK.sub("", c).strip() for c in statement.comments)))
        same_files = list(entry.counts) == list(line.entry.counts)
        new = entry.line(statement.key[-1] if same_files else entry.key(), remark)
        end = statement.start + len(text[statement.start : statement.end].rstrip("\r\n"))
        return statement.start, end, f"{dotted}.{new}" if dotted else new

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
        rules = wanted.pop(path, None)
        return ParkedEntry({path: rules}) if rules else None
    rules = {
        rule: 0 for rule in entry.rules if any(rule in wanted.get(p, ()) for p in entry.counts)
    }
    members = [
        path for path in entry.counts if rules and rules.keys() <= wanted.get(path, {}).keys()
    ]
    # Fewer files could spell a key that is in use; they then get lines of their own.
    probe = ParkedEntry(dict.fromkeys(members, rules))
    if not members or (
        len(members) < len(entry.counts) and (not members[1:] or probe.key() in taken)
    ):
        return None
    return ParkedEntry({path: {rule: wanted[path].pop(rule) for rule in rules} for path in members})


class Debt:
    """The entries of every config in a tree. `listing` holds at least the configs with entries."""

    def __init__(self, configs: RuffConfigs, listing: Iterable[str]) -> None:
        self.configs = configs
        self.ledgers: dict[str, Ledger] = {}
        self.counts: Counts = {}
        for config in configs.among(listing):
            for link in config.chain:
                for path, counts in self.ledger(link).counts.items():
                    self.counts.setdefault(path, {}).update(counts)

    @classmethod
    def in_tree(cls, read: Reader, config_paths: Iterable[str]) -> "Debt":
        """Parses only the configs that may hold entries, or lead to one that does."""
        texts = ((path, (read(path) or b"").lower()) for path in config_paths)
        worth = (path for path, text in texts if re.search(rb"ruffshift|extend\W*=", text))
        return cls(RuffConfigs(read), worth)

    def ledger(self, config: RuffConfig) -> Ledger:
        if config.path not in self.ledgers:
            self.ledgers[config.path] = Ledger(config)
        return self.ledgers[config.path]

    def written(self, counts: Counts) -> dict[str, str]:
        """The new text of each config that must change for `counts` to be what is parked."""
        shares: dict[str, Counts] = defaultdict(dict)
        for path, rules in counts.items():
            if rules:
                shares[self._home(path)][path] = rules
        return {
            path: ledger.written(shares[path])
            for path, ledger in self.ledgers.items()
            if shares[path] != ledger.counts
        }

    def _home(self, path: str) -> str:
        """The config that holds a file's entry already and still reaches it, else its own."""
        governing = self.configs.governing(path)
        if governing is None:
            raise UserError("no ruff config governs it", "Add [tool.ruff] to pyproject.toml.", path)
        holders = (link.path for link in governing.chain if path in self.ledger(link).counts)
        return next(holders, governing.path)


def rule_totals(counts: Counts) -> Counter[str]:
    totals: Counter[str] = Counter()
    for rules in counts.values():
        totals.update(rules)
    return +totals


def clamp_to_found(allowed: dict[str, int], found: dict[str, int]) -> dict[str, int]:
    """One file's counts, brought down to what was found. None goes up."""
    counts = {rule: min(count, found.get(rule, 0)) for rule, count in allowed.items()}
    if not any(counts.values()):
        return {}
    return {rule: count for rule, count in counts.items() if count or rule == UNUSED_NOQA}
