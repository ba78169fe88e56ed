"""An edit to a run of imports, made with no sort of those that it leaves alone."""

from collections import defaultdict
from collections.abc import Sequence

from ruffshift.branches.old_layout.line import edited_line
from ruffshift.branches.old_layout.matching import in_any_spelling, match
from ruffshift.branches.old_layout.tokens import tokens_of
from ruffshift.branches.old_layout.units import Unit
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.imports import Imported


def edited_imports(old: Unit, formatted: Unit, later: Unit, width: LineWidth) -> str:
    """At the indentation of `old`."""
    return _ImportEdit(old, formatted, later, width).text()


class _ImportEdit:
    """It works on names, as the sort may have split and joined the statements."""

    def __init__(self, old: Unit, formatted: Unit, later: Unit, width: LineWidth) -> None:
        self.old, self.formatted, self.later = old.parts, formatted.parts, later.parts
        self.indent = old.indent
        self.width = width
        self.names = [_names(part) for part in self.old]  # as they are to be
        self.texts: dict[int, str] = {}  # of the old parts that are settled
        self.above: dict[int, list[Unit]] = defaultdict(list)  # new parts, by the old one's index
        self.below: dict[int, list[Unit]] = defaultdict(list)
        self.blank_lines: dict[int, str] = {}  # between the new parts above one, and itself
        self.place_of: dict[Imported | str, int] = {}  # of each name and comment, in `old`
        for index, part in enumerate(self.old):
            self.place_of |= dict.fromkeys(_contents(part), index)
        self.formatted_part: dict[Imported | str, Unit] = {}
        for part in self.formatted:
            self.formatted_part |= dict.fromkeys(_contents(part), part)

        before = [each for part in self.formatted for each in _contents(part)]
        after = [each for part in self.later for each in _contents(part)]
        # One that the edit moves is taken out, and added again.
        self.staying = {before[index] for index in match(before, after)}
        for gone in set(before) - self.staying:
            self._remove(gone)
        # A fix may have deleted one from `formatted` that `old` still has.
        self.staying |= self.place_of.keys() - set(before)

    def text(self) -> str:
        waiting: list[Unit] = []  # new parts that belong with the next old one
        last_place = None
        for part in self.later:
            place = self._edit(part)
            if place is not None:
                self.above[place] += waiting
                if waiting:
                    self.blank_lines[place] = part.blank_lines
                waiting = []
                last_place = place
            elif last_place is None or waiting or part.blank_lines or part.is_comment:
                waiting.append(part)
            else:
                self.below[last_place].append(part)
        self.below[len(self.old) - 1] += waiting
        return self._joined()

    def _remove(self, content: Imported | str) -> None:
        if isinstance(content, Imported):
            self.names = [[name for name in names if name != content] for names in self.names]
        elif content in self.place_of:
            self.texts[self.place_of[content]] = ""

    def _edit(self, part: Unit) -> int | None:
        """The index of the old part that holds this later one, or None if it is new."""
        contents = _contents(part)
        staying = [each for each in contents if each in self.staying and each in self.place_of]
        if part.is_comment or not staying:
            return self.place_of[staying[0]] if staying else self._reuse(part)
        place = self.place_of[staying[0]]
        before = self.formatted_part.get(staying[0], self.old[place])
        if _names(before) == _names(part) and _comments(before) == _comments(part):
            return place
        if _names(self.old[place]) == _names(before):
            return self._settle(place, before, part)
        if _comments(before) != _comments(part):
            return self._replace(place, part)
        names = _names(part)
        for number, name in enumerate(names):
            if name not in self.staying:
                self._add_name(place, name, names[:number])
        return place

    def _reuse(self, part: Unit) -> int | None:
        """A statement with only new names goes where its module's names were."""
        if part.is_comment:
            return None
        module = _names(part)[0].module
        for place, old in enumerate(self.old):
            if old.is_comment or self.names[place] or place in self.texts:
                continue
            first = _names(old)[0]
            is_moved = not set(_names(old)).isdisjoint(_names(part))
            if first.module == module and first in self.formatted_part and not is_moved:
                return self._settle(place, self.formatted_part[first], part)
        return None

    def _settle(self, place: int, before: Unit, part: Unit) -> int:
        old = self.old[place]
        text = None
        if _names(old) == _names(before):
            text = edited_line(old.text, before.text, part.text, self.indent, self.width)
        if text is None:
            return self._replace(place, part)
        self.texts[place] = text
        return place

    def _replace(self, place: int, part: Unit) -> int:
        """The statement comes as it is, so that each comment is beside its name."""
        for name in _names(part):
            self._remove(name)
        self.below[place].append(part)
        return place

    def _add_name(self, place: int, name: Imported, before_it: Sequence[Imported]) -> None:
        names = self.names[place]
        position = 0
        for earlier in before_it:
            if earlier in names:
                position = names.index(earlier) + 1
        names.insert(position, name)

    def _joined(self) -> str:
        lines = []
        blank_lines = ""
        for index, part in enumerate(self.old):
            if index:
                blank_lines = max(blank_lines, part.blank_lines, key=len)
            for number, each in enumerate(self.above[index]):
                lines.append((each.blank_lines if number else blank_lines) + self._as_it_is(each))
                blank_lines = self.blank_lines[index]
            if text := self._text_at(index):
                lines.append(blank_lines + text)
                blank_lines = ""
            lines += [each.blank_lines + self._as_it_is(each) for each in self.below[index]]
        return "\n".join(lines).lstrip("\n")

    def _as_it_is(self, part: Unit) -> str:
        rows = [self.indent + row.removeprefix(part.indent) for row in part.text.split("\n")]
        return "\n".join(row.rstrip() for row in rows)

    def _text_at(self, index: int) -> str:
        old, names = self.old[index], self.names[index]
        if index in self.texts or names == _names(old):
            return self.texts.get(index, old.text)
        if not names:
            return ""
        has_brackets = any(token.text == "(" for token in tokens_of(old.text))
        before, after = _on_one_row(_names(old), has_brackets), _on_one_row(names, has_brackets)
        if text := edited_line(old.text, before, after, self.indent, self.width):
            return text
        comments = "".join(f"  {comment}" for comment in _comments(old))
        return self.indent + after + comments


def _names(part: Unit) -> list[Imported]:
    return [name for found in part.imports for name in found.names.values()]


def _contents(part: Unit) -> Sequence[Imported | str]:
    return _names(part) or [in_any_spelling(part.text)]


def _comments(part: Unit) -> list[str]:
    return [token.text for token in tokens_of(part.text) if token.is_comment]


def _on_one_row(names: Sequence[Imported], has_brackets: bool) -> str:
    words = []
    for module, name, alias in names:
        words.append(f"{name or module} as {alias}" if alias else name or module)
    listed = ", ".join(words)
    if names[0].name is None:
        return f"import {listed}"
    if has_brackets:
        listed = f"({listed})"
    return f"from {names[0].module} import {listed}"
