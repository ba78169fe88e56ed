"""A pattern that a repository applies to its own source, and whether a change disturbs it."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.config import user_regex
from ruffshift.readers.rows import RowMap, words_of
from ruffshift.source.source import lone_cr_as_lf
from ruffshift.text import BOM, line_end, line_start

if TYPE_CHECKING:
    import regex

_SECONDS = 1.0  # that a pattern may take, and as many more for each megabyte that it reads
_NOT_PLAIN = re.compile(r"\\.|\[\^?\]?(?>[^]\\]|\\.)*+\]|\{[\d,]*+\}", re.S)
_HIDES_PLAIN_TEXT = re.compile(r"\||\(\?[a-zV#-]|\\[xuUNpP\d]|\[:")


class Needs(Enum):
    """What a reader takes from a match, and so what must stay."""

    MATCH = auto()
    GROUPS = auto()  # but for the kind of quote
    LINE = auto()  # but for the kind of quote
    EXACT_LINE = auto()
    CODE_BESIDE = auto()  # the match is a comment, which speaks of the code on its line
    ANY_MATCH = auto()
    NO_MATCH = auto()


class Found(NamedTuple):
    row: int
    last_row: int
    column: int
    value: str  # what the reader takes from it


class TooSlowError(Exception):
    """Nothing is known of what the pattern matches."""

    def __init__(self, pattern: "Pattern") -> None:
        self.pattern = pattern


@dataclass
class Pattern:
    reader: str  # the file or the hook that has it
    expression: str
    reads: Callable[[str], bool]  # whether it is applied to a path
    needs: Needs = Needs.MATCH
    by_line: bool = False
    first_only: bool = False
    follows: str | None = None  # a new spelling of its match, which the reader will be given
    _seconds_left: float = _SECONDS

    @cached_property
    def _plain_part(self) -> str:
        """Text that every match has in it, which spares most files the search."""
        if _HIDES_PLAIN_TEXT.search(self.expression):
            return ""
        masked = _NOT_PLAIN.sub("?", self.expression)
        outside_groups = masked.partition("(")[0] + "?" + masked.rpartition(")")[2]
        runs: list[str] = re.findall(r"""[\w =:@#'"]+(?![?*{])""", outside_groups)
        return max(runs, key=len, default="")

    @cached_property
    def _compiled(self) -> "regex.Pattern[str] | None":
        try:
            return user_regex.compiled(self.expression, re.MULTILINE)
        except TimeoutError:
            raise TooSlowError(self) from None
        except ValueError:
            return None

    def find(self, text: str) -> list[Found]:
        """Nothing if the pattern is not valid. May raise `TooSlowError`."""
        if self._plain_part not in text or self._compiled is None:
            return []
        if "\r" in text:
            text = lone_cr_as_lf(text).replace("\r\n", "\n")
        text = text.removeprefix(BOM)
        deadline = time.process_time() + self._seconds_left + _SECONDS * len(text) / 1e6
        try:
            found = list(self._find(self._compiled, text, deadline))
        except TimeoutError:
            self._seconds_left = _SECONDS
            raise TooSlowError(self) from None
        self._seconds_left = min(deadline - time.process_time(), _SECONDS)
        return found

    def _find(self, compiled: "regex.Pattern[str]", text: str, deadline: float) -> Iterator[Found]:
        def search(text: str, position: int) -> "regex.Match[str] | None":
            seconds = deadline - time.process_time()
            if seconds <= 0:
                raise TimeoutError
            return compiled.search(text, position, timeout=seconds)

        position = counted = 0
        row = 1
        while position < len(text) and (match := search(text, position)):
            start = line_start(text, match.start())
            column = match.start() - start
            end = line_end(text, max(match.end() - 1, match.start()))
            if self.by_line:
                end = line_end(text, start)
                match = search(text[start:end], 0)
            position = max(end, position + 1)
            if match is None:
                continue
            row += text.count("\n", counted, start)
            counted = start
            lines = text[start:end].rstrip("\n")
            value = self._value(lines, match.groups(""))
            yield Found(row, row + lines.count("\n"), column + 1, value)
            if self.first_only:
                return

    def _value(self, lines: str, groups: tuple[str, ...]) -> str:
        match self.needs:
            case Needs.GROUPS:
                return "\n".join(group.strip() for group in groups).replace("'", '"')
            case Needs.LINE:
                return lines.rstrip().replace("'", '"')
            case Needs.EXACT_LINE:
                return lines.rstrip()
            case Needs.CODE_BESIDE:
                return " ".join(words_of(lines.partition("#")[0]))
        return ""

    def disturbed(self, before: str, after: str) -> list[Found]:
        """The places in `before` whose change the reader would notice."""
        if self.needs == Needs.NO_MATCH:
            return self._newly_matched(before, after)
        if self.follows and self.follows in after and self.follows not in before:
            return []
        old = self.find(before)
        if not old:
            return []
        new = self.find(after)
        if new and self.needs == Needs.ANY_MATCH:
            return []
        if Counter(found.value for found in old) <= Counter(found.value for found in new):
            return []
        rows = RowMap(before, after)
        values = {found.row: found.value for found in new}
        lost = []
        for found in old:
            now = [values[row] for row in rows.rows(found.row, found.last_row) if row in values]
            if not any(self._serves(found.value, value) for value in now):
                lost.append(found)
        if self.needs == Needs.ANY_MATCH:
            return lost[:1]
        return lost

    def _serves(self, old: str, new: str) -> bool:
        if self.needs == Needs.CODE_BESIDE:
            return old in new
        return old == new

    def _newly_matched(self, before: str, after: str) -> list[Found]:
        new = self.find(after)
        if not new or self.find(before):
            return []
        rows = RowMap(after, before)
        places = []
        for found in new:
            for row in rows.rows(found.row, found.last_row)[:1] or [1]:
                places.append(Found(row, row, len(rows.new_lines[row - 1]), ""))
        return places
