"""The comments above the commands, hooks and requirements that an edit removed or replaced.

It compares a file's lines before and after, so one mechanism serves every kind of file.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate

from ruffshift.callers import labels
from ruffshift.callers.kinds import doc_layout
from ruffshift.callers.labels import count
from ruffshift.callers.names import RUNS_RUFF
from ruffshift.config.pin import is_lock
from ruffshift.config.reading import text_of
from ruffshift.readers.rows import matching_indexes
from ruffshift.text import BOM, remove_block
from ruffshift.workspace.sandbox import Sandbox

_COMMENT = re.compile(r"[ \t]*@?#")
# Neither such a line nor those above it head what follows. Each is held against a comment's text.
_NO_HEADINGS = {
    "a notice": r"(?i:copyright|licen[cs]e|\b(todo|fixme|note|keep|below|following)\b)",
    "the banner of a section": r"[-=*#~]{3}",
    "a directive": r"^[!:]|-\*-|^ ?[a-z][\w-]*: ?[\w-]+\s*$|\b(yamllint|shellcheck|hadolint)\b",
    "a setting or a requirement": r"\w ?[<>~]?=|^\s*[\w.-]+ *[<>]|^\s*[a-z\d]+-[a-z\d-]+\s*$",
    "YAML or TOML": r"^\s*(- +[\w-]+:|\[)|^\s{3,}[\w-]+:",
    "Python": r"""^\s*(["'].*,\s*$|[\w.]+\()""",
    "a command": r"^\s*[\w./-]+( \S+)? --?\w|( \.|\w/)\s*$",
    "a part of a longer line or string": r"""\\\s*$|^[^"]*"[^"]*$""",
}
_NO_HEADING = re.compile("|".join(_NO_HEADINGS.values()))
# The program that a line runs, the package that it lists, or its hook's id.
_SUBJECT = re.compile(r"(?m)^[^\w\n]*+(?:(?:id|run): *)?([\w-]++)(?!:)")
_OPENS_A_BLOCK = re.compile(r":(\s|$)|[\[\]{(]\s*$")


@contextmanager
def kept_true(sandbox: Sandbox, names: Collection[str]) -> Iterator[None]:
    """For the files that the block edits. `names` are the tools that it takes out of them."""
    earlier = {path: text_of(sandbox.read, path) for path in sandbox.written}
    yield
    for path in list(sandbox.written):
        if doc_layout.is_page(path) or is_lock(path):
            continue
        before = earlier.get(path) or text_of(sandbox.original.read, path)
        after = text_of(sandbox.read, path)
        if before == after:
            continue
        text = labels.updated(path, before, updated(before, after, names), names)
        if text != after:
            sandbox.write(path, text.encode(errors="surrogateescape"))


def updated(before: str, after: str, names: Collection[str]) -> str:
    """`after`, less the headings that lost their subject, and with ruff's name in mere labels."""
    text = after.removeprefix(BOM)
    edit = _Edited(before.removeprefix(BOM).split("\n"), text.split("\n"))
    offsets = [0, *accumulate(len(line) + 1 for line in edit.new)]
    for heading in reversed(list(_headings(edit.old))):
        place = edit.new_place(heading)
        if place is None:
            continue
        start, end = offsets[place.start], offsets[place.stop]
        comment = edit.revised(text[start:end], heading, place, names)
        if not comment:
            text = remove_block(text, start, end)
        elif comment != text[start:end]:
            text = text[:start] + comment + text[end:]
    return BOM + text if after.startswith(BOM) else text


class _Edited:
    """The lines of one file, before and after. A heading is a range of either."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self.old = old
        self.new = new

    @cached_property
    def _went_to(self) -> dict[int, int]:
        return dict(matching_indexes(self.old, self.new))

    @cached_property
    def _came_from(self) -> dict[int, int]:
        return {new: old for old, new in self._went_to.items()}

    def new_place(self, heading: range) -> range | None:
        first = self._went_to.get(heading.start, len(self.new))
        place = range(first, first + len(heading))
        is_whole = self.new[place.start : place.stop] == self.old[heading.start : heading.stop]
        return place if is_whole else None

    def revised(self, comment: str, heading: range, place: range, names: Collection[str]) -> str:
        """Empty if it goes."""
        old_body, new_body = _body(self.old, heading.stop), _body(self.new, place.stop)
        old_code, new_code = _code(self.old, old_body), _code(self.new, new_body)
        gone = [name for name in names if count(name, old_code) and not count(name, new_code)]
        stale = [name for name in gone if count(name, comment)]
        line = self.new[place.stop] if new_body else ""
        keeps_its_line = line == self.old[heading.stop]
        is_replaced = bool(line) and place.stop not in self._came_from
        heads_the_rest = bool(line) and self._came_from.get(place.stop) in old_body
        # Such a comment may be about the whole file.
        opens_the_file = all(_COMMENT.match(self.old[index]) for index in range(heading.start))
        if not stale:
            has_a_subject = keeps_its_line or is_replaced or heads_the_rest
            return comment if has_a_subject or opens_the_file else ""

        if keeps_its_line and not _OPENS_A_BLOCK.search(line):
            return comment  # it may be data, as at the end of a here-document
        is_a_command = _is_a_command(comment, stale, old_code)
        is_a_label = labels.is_a_label(comment, stale) and not is_a_command
        if is_a_label and count("ruff", new_code) > count("ruff", old_code):
            return labels.renamed(comment, stale)
        may_give_a_reason = is_replaced and bool(RUNS_RUFF.search(line))
        if keeps_its_line or may_give_a_reason or (opens_the_file and not is_a_label):
            return comment
        staying = set(_SUBJECT.findall(old_code)) & set(_SUBJECT.findall(new_code))
        return comment if any(count(name, comment) for name in staying) else ""


def _headings(lines: Sequence[str]) -> Iterator[range]:
    """The runs of comment lines that stand right above another line."""
    for index, line in enumerate(lines):
        if not line.strip() or _COMMENT.match(line):
            continue
        start = index
        while start and _may_head(lines[start - 1], line):
            start -= 1
        if start < index:
            yield range(start, index)


def _may_head(comment: str, line: str) -> bool:
    if not _COMMENT.match(comment) or _NO_HEADING.search(comment.partition("#")[2]):
        return False
    return _indent(comment) <= _indent(line)


def _body(lines: Sequence[str], start: int) -> range:
    """The lines under a heading: up to a gap, the next heading, or the end of their block."""
    if start >= len(lines) or not lines[start].strip() or _COMMENT.match(lines[start]):
        return range(start, start)
    level = _indent(lines[start])
    stop = start + 1
    for index in range(stop, len(lines)):
        line = lines[index]
        if not line.strip():
            continue
        is_set_apart = index > stop or _COMMENT.match(line)
        if _indent(line) < level or (_indent(line) == level and is_set_apart):
            break
        stop = index + 1
    return range(start, stop)


def _code(lines: Sequence[str], body: range) -> str:
    return "\n".join(lines[index] for index in body if not _COMMENT.match(lines[index]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _is_a_command(comment: str, names: Sequence[str], code: str) -> bool:
    """Such as `# black src`, above code that names the same path."""
    found = re.search(rf"#\s*{labels.any_of(names)} +(\S+)", comment)
    return found is not None and found[1] in code.split() and found[1] not in names
