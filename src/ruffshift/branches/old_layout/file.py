"""An edit to a whole file, made so that the lines which it does not touch stay byte for byte."""

import re
import sys
from collections import defaultdict
from collections.abc import Mapping

from ruffshift.branches.old_layout.imports import edited_imports
from ruffshift.branches.old_layout.line import edited_line
from ruffshift.branches.old_layout.matching import Gap, gaps, match, match_rest
from ruffshift.branches.old_layout.units import Unit, units_of
from ruffshift.rewrite.statements import indentable_lines
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.fmt_regions import SKIP
from ruffshift.source.statements import LATER_CLAUSE
from ruffshift.text import BOM, newline_of

_ALIKE = 0.5  # the share of their words that two lines have in common, if one was the other
_LOOK_AHEAD = 30  # units
_ANY_WIDTH = LineWidth.of(None)._replace(limit=sys.maxsize)


def in_old_style(
    old: bytes, formatted: bytes, later: bytes, width: LineWidth = _ANY_WIDTH
) -> bytes | None:
    """`old`, with the edits from `formatted` to `later`. None if one of them is not UTF-8.

    The caller compares syntax trees, if the result must mean just what `later` means.
    """
    if formatted == later:
        return old
    if old == formatted:
        return later
    try:
        old_text, formatted_text, later_text = old.decode(), formatted.decode(), later.decode()
    except UnicodeDecodeError:
        return None
    newline = newline_of(old_text)
    # Where line ends are mixed, those of the other kind stay in the text as white space.
    is_mixed = _with_lf(old_text).replace("\n", newline) != old_text
    body = old_text.removeprefix(BOM)
    if not is_mixed:
        body = _with_lf(body)
    edit = _FileEdit(_units(body), _units(_with_lf(formatted_text)), _units(_with_lf(later_text)))
    text = edit.text(width)

    text += _ended(body)[sum(len(unit.whole) for unit in _units(body)) :]
    if body and not body.endswith("\n"):
        text = text.removesuffix("\n")
    if not is_mixed:
        text = text.replace("\n", newline)
    if old_text.startswith(BOM):
        text = BOM + text
    return text.encode()


def _with_lf(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _ended(text: str) -> str:
    if text and not text.endswith("\n"):
        return f"{text}\n"
    return text


def _units(text: str) -> list[Unit]:
    return units_of(_ended(text.removeprefix(BOM)))


class _FileEdit:
    def __init__(self, old: list[Unit], formatted: list[Unit], later: list[Unit]) -> None:
        self.formatted, self.later = formatted, later
        unchanged = match([unit.text for unit in formatted], [unit.text for unit in later])
        self.in_later = _pair(formatted, later, unchanged)  # by the index in `formatted`
        self.old = self._with_split_lines(old)
        # The same text proves nothing here: with another size of indent, it is at another depth.
        self.in_old = _pair(formatted, self.old, {})
        self.only_old = set(range(len(self.old))).difference(self.in_old.values())
        self.indents = {"": ""}  # the formatter's, to the old one
        for index, place in self.in_old.items():
            if not formatted[index].is_comment:
                self.indents.setdefault(formatted[index].indent, self.old[place].indent)

    def _with_split_lines(self, old: list[Unit]) -> list[Unit]:
        """An edit within `a; b` or `if a: b` needs the lines that the formatter made of it."""
        pairs = match([unit.key for unit in self.formatted], [unit.key for unit in old])
        old = list(old)
        for lefts, rights in reversed(list(gaps(pairs, len(self.formatted), len(old)))):
            lines = self.formatted[lefts.start : lefts.stop]
            joined = old[rights.start : rights.stop]
            if _code_count(lines) != _code_count(joined) and self._is_touched(lefts):
                if joined and lines:
                    lines[0] = lines[0]._replace(blank_lines=joined[0].blank_lines)
                old[rights.start : rights.stop] = lines
        return old

    def _is_touched(self, indexes: range) -> bool:
        if not indexes or indexes[0] not in self.in_later:
            return bool(indexes)
        start = self.in_later[indexes[0]]
        stop = start + len(indexes)
        before = self.formatted[indexes.start : indexes.stop]
        if [unit.text for unit in before] != [unit.text for unit in self.later[start:stop]]:
            return True
        return stop < len(self.later) and len(self.later[stop].indent) > len(before[0].indent)

    def text(self, width: LineWidth) -> str:
        texts = [unit.whole for unit in self.old]
        added: dict[int, str] = defaultdict(str)  # by the index of the old unit that follows
        in_formatted = {later_index: index for index, later_index in self.in_later.items()}
        for index, place in self.in_old.items():
            if index not in self.in_later:
                texts[place] = ""
        places_after = self._places_after()
        at = 0
        for later_index, later in enumerate(self.later):
            known = in_formatted.get(later_index)
            if known is None:
                at = self._past_rewritten_clauses(at, self._old_indent(later.indent))
                added[at] += later.blank_lines + self._as_it_is(later.text, later.indent) + "\n"
                continue
            at = places_after[known]
            if known in self.in_old:
                place = self.in_old[known]
                texts[place] = self._edited(self.old[place], self.formatted[known], later, width)
            elif later.text != self.formatted[known].text:
                added[at] += later.blank_lines + self._as_it_is(later.text, later.indent) + "\n"
        return "".join(added[place] + text for place, text in enumerate([*texts, ""]))

    def _places_after(self) -> dict[int, int]:
        """For each formatted unit, the index in `old` of what is added after it."""
        places = {index: place + 1 for index, place in self.in_old.items()}
        for lefts, rights in gaps(self.in_old, len(self.formatted), len(self.old)):
            places |= dict.fromkeys(lefts, rights.stop)
        return places

    def _past_rewritten_clauses(self, place: int, indent: str) -> int:
        """A fix can do away with the end of a statement, as when it turns `try` into `with`."""
        while place in self.only_old:
            unit = self.old[place]
            is_clause = unit.indent == indent and LATER_CLAUSE.match(unit.text.lstrip())
            if not is_clause and len(unit.indent) <= len(indent):
                break
            place += 1
        return place

    def _edited(self, old: Unit, formatted: Unit, later: Unit, width: LineWidth) -> str:
        blank_lines = old.blank_lines
        if later.blank_lines != formatted.blank_lines:
            blank_lines = later.blank_lines
        if later.indent == formatted.indent and not later.is_comment:
            self.indents[later.indent] = old.indent  # a file can have several sizes of indent
        if SKIP in formatted.text and not re.search("fmt:|yapf:", old.text):
            formatted, later = _without_skip(formatted), _without_skip(later)
        text: str | None = old.text
        if later.text == formatted.text:
            pass
        elif later.is_comment and later.key == formatted.key:
            text = self._as_it_is(later.indent + old.text.lstrip(), later.indent)
        elif later.is_comment or old.text == formatted.text:
            text = None
        elif later.imports:
            text = edited_imports(old, formatted, later, width)
            text = _reindented(text, old.indent, self._old_indent(later.indent))
        else:
            indent = self._old_indent(later.indent)
            text = edited_line(old.text, formatted.text, later.text, indent, width)
        if text is None:
            text = self._as_it_is(later.text, later.indent)
        return f"{blank_lines}{text}\n"

    def _old_indent(self, indent: str) -> str:
        """A depth that the file lacks goes on in the file's own steps."""
        step = min(filter(None, self.indents), key=len, default="")
        if not step or not indent.endswith(step):
            return self.indents.get(indent, indent)
        outer = self._old_indent(indent.removesuffix(step))
        if len(self.indents.get(indent, "")) > len(outer):
            return self.indents[indent]
        return outer + self.indents[step]

    def _as_it_is(self, text: str, indent: str) -> str:
        return _reindented(text, indent, self._old_indent(indent))


def _reindented(text: str, indent: str, new_indent: str) -> str:
    if indent == new_indent:
        return text
    rows = []
    for row in indentable_lines(text):
        rows.append(new_indent + row.removeprefix(indent) if row.strip() else row)
    return "".join(rows)


def _without_skip(unit: Unit) -> Unit:
    return unit._replace(text=unit.text.replace(f"  {SKIP}", ""))


def _code_count(units: list[Unit]) -> int:
    return sum(not unit.is_comment for unit in units)


def _pair(left: list[Unit], right: list[Unit], known: Mapping[int, int]) -> Mapping[int, int]:
    """Between the known pairs, the lines that are the same but for layout, then those alike."""
    pairs = match_rest(known, [unit.key for unit in left], [unit.key for unit in right])
    for gap in list(gaps(pairs, len(left), len(right))):
        pairs |= _pair_alike(left, right, gap)
    return pairs


def _pair_alike(left: list[Unit], right: list[Unit], gap: Gap) -> dict[int, int]:
    pairs = {}
    start = gap.right.start
    is_one_for_one = len(gap.left) == len(gap.right) == 1
    for index in gap.left:
        likeness = {}
        for other in range(start, min(start + _LOOK_AHEAD, gap.right.stop)):
            if _kind(left[index]) == _kind(right[other]):
                likeness[other] = _likeness(left[index], right[other])
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None:
            continue
        is_alike = likeness[best] >= _ALIKE or (left[index].imports and likeness[best])
        if is_alike or is_one_for_one:
            pairs[index] = best
            start = best + 1
    return pairs


def _kind(unit: Unit) -> tuple[bool, bool]:
    return unit.is_comment, bool(unit.imports)


def _likeness(one: Unit, other: Unit) -> float:
    words, other_words = (set(re.findall(r"\w+|[^\w\s'\"]", unit.text)) for unit in (one, other))
    return 2 * len(words & other_words) / (len(words) + len(other_words) or 1)
