"""Editing text by position, so that every other character stays."""

import re
from collections.abc import Iterable

BOM = "\ufeff"

Edit = tuple[int, int, str]
"""A start, an end, and the text that takes their place."""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. Ties keep their order."""
    parts: list[str] = []
    position = 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += (text[position:start], new)
        position = max(end, position)
    return "".join(parts) + text[position:]


def with_emptied_lines(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Removals that would leave only the indent of a line take that line too."""
    merged: list[Edit] = []
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        if merged and not new and not merged[-1][2] and start <= merged[-1][1]:
            start, previous_end, _ = merged.pop()
            end = max(end, previous_end)
        merged.append((start, end, new))
    taken_to = 0  # the end of the last line that went
    for index, (start, end, new) in enumerate(merged):
        first, last = line_start(text, start), line_end(text, end)
        if new or not re.fullmatch(r"[ \t]+\r?\n", text[first:start] + text[end:last]):
            continue
        is_first = index == 0 or merged[index - 1][1] < first or taken_to == first
        is_last = index + 1 == len(merged) or merged[index + 1][0] >= last
        if is_first and is_last:
            merged[index] = first, last, ""
            taken_to = last
    return merged


def newline_of(text: str) -> str:
    """The line end that most of `text` has."""
    if "\r" in text and "\n" not in text:
        return "\r"
    if text.count("\r\n") * 2 > text.count("\n"):
        return "\r\n"
    return "\n"


def line_start(text: str, offset: int) -> int:
    start = text.rfind("\n", 0, offset) + 1
    if start == 0 and text.startswith(BOM):
        return len(BOM)
    return start


def line_end(text: str, offset: int) -> int:
    """Just past the line break at or after `offset`."""
    line_break = text.find("\n", offset)
    if line_break == -1:
        return len(text)
    return line_break + 1


def first_changed_line(before: str, after: str) -> int:
    """Where it starts."""
    offset = 0
    for old, new in zip(before.split("\n"), after.split("\n"), strict=False):
        if old != new:
            break
        offset += len(old) + 1
    return min(offset, len(after))


def row_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def splice(text: str, start: int, end: int, new: str = "") -> str:
    """Replace a span. `new` is written with LF, and takes the line ends of `text`."""
    return text[:start] + new.replace("\n", newline_of(text)) + text[end:]


def insert_lines(text: str, offset: int, lines: str) -> str:
    """Insert whole lines at the start of a line, or at an end that may lack its line break."""
    if text[:offset].removeprefix(BOM)[-1:] not in ("", "\n"):
        lines = f"\n{lines}"
    return splice(text, offset, offset, lines)


def past_comments(text: str, offset: int) -> int:
    """Past the comment lines that start at `offset`, unless they head what follows."""
    end = offset
    while end < len(text) and _is_comment(text[end : line_end(text, end)]):
        end = line_end(text, end)
    if text[end : line_end(text, end)].strip():
        return offset
    return end


def with_own_comments(text: str, start: int, end: int, name: str) -> tuple[int, int]:
    """The lines of a config's section, widened to the comments that are about that section.

    Those that touch the section before, or open the file, count only if they say `name`.
    """
    top = start
    first = line_start(text, 0)
    while top > first and _is_comment(text[line_start(text, top - 1) : top]):
        top = line_start(text, top - 1)
    stands_apart = top > first and not text[line_start(text, top - 1) : top].strip()
    heading = text[top:start].lower()
    is_about_the_file = top == first and re.search(r"copyright|licen[cs]e|#:schema", heading)
    if stands_apart or (name.lower() in heading and not is_about_the_file):
        start = top
    return start, past_comments(text, end)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", ";"))


def remove_block(text: str, start: int, end: int) -> str:
    """Remove whole lines, and the blank ones that would be left doubled or dangling."""
    before, after = text[:start], text[end:]
    if not after.strip():
        return re.sub(r"(\n)\s*\n\Z", r"\1", before)
    if re.search(r"\n[ \t\r]*\n\Z", before[-200:]) or not before.removeprefix(BOM):
        after = re.sub(r"\A\s*\n", "", after)
    return before + after
