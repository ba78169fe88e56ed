"""Reading INI files as the old tools did, and editing them by line."""

import configparser
import re
from collections.abc import Collection

from ruffshift.model import UserError
from ruffshift.text import (
    BOM,
    insert_lines,
    line_end,
    line_start,
    remove_block,
    row_of,
    splice,
    with_own_comments,
)

_HEADER = re.compile(rf"^{BOM}?\[([^\r\n]+)\]", re.M)
_CONTENT_LINE = re.compile(r"^(?:[ \t]+\S|[^\s#;])", re.M)
# The rest of a line, and the indented lines that continue it past blank lines and comments.
_VALUE = r"[^\r\n]*(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]+\S[^\r\n]*)*"


def parse(
    text: str, path: str, strict: bool = False, verbatim: bool = False
) -> dict[str, dict[str, str]]:
    """With either flag, a comment beside a value is part of it. `strict` refuses a repeated key."""
    if strict or verbatim:
        parser = configparser.RawConfigParser(strict=strict, allow_no_value=not strict)
    else:
        parser = configparser.RawConfigParser(
            strict=False, inline_comment_prefixes=("#", ";"), allow_no_value=True
        )
    try:
        parser.read_string(text.removeprefix(BOM), path)
    except (configparser.Error, AttributeError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"is not valid INI: {cause}", "Correct it, and try again.", path) from None
    sections = {}
    for name in parser:
        sections[name] = {key: value or "" for key, value in parser.items(name)}
    return sections


def parse_if_valid(text: str) -> dict[str, dict[str, str]]:
    """For a file that only gives hints, and so must not stop a command."""
    try:
        return parse(text, "")
    except UserError:
        return {}


def has_section(text: str, name: str) -> bool:
    return _find_section(text, name) is not None


def row_of_key(text: str, section: str, key: str) -> int | None:
    found = _find_key(text, section, key)
    if found is None:
        return None
    return row_of(text, found.start())


def span_of_value(text: str, section: str, key: str) -> tuple[int, int]:
    """Empty if there is no such key."""
    found = _find_key(text, section, key)
    if found is None:
        return 0, 0
    return found.span(1)


def remove_section(text: str, name: str) -> str:
    """The comments that are about it go too."""
    while span := _find_section(text, name):
        text = remove_block(text, *with_own_comments(text, *span, name.rpartition(":")[2]))
    return text


def set_value(text: str, section: str, key: str, value: str | list[str]) -> str:
    """A list is edited item by item, so that the comments in it stay."""
    shown = value if isinstance(value, str) else ", ".join(value)
    span = _find_section(text, section)
    if span is None:
        gap = "\n" if text.strip() else ""
        return insert_lines(text, len(text), f"{gap}[{section}]\n{key} = {shown}\n")
    old = _find_key(text, section, key)
    if old is None:
        return insert_lines(text, span[1], f"{key} = {shown}\n")
    if isinstance(value, str):
        return splice(text, old.start(1), old.end(), f" {value}")
    return splice(text, old.start(1), old.end(), _with_items(old[1].replace("\r", ""), value))


def remove_key(text: str, section: str, key: str) -> str:
    """The comments just above it go with it."""
    found = _find_key(text, section, key)
    if found is None:
        return text
    start = found.start()
    while text.startswith(("#", ";"), line_start(text, start - 1)):
        start = line_start(text, start - 1)
    return splice(text, start, line_end(text, found.end()))


def remove_items(text: str, section: str, key: str, items: Collection[str]) -> str:
    """A line that loses all its items goes, with its comments. Items may follow a `pattern:`."""
    found = _find_key(text, section, key)
    if found is None:
        return text

    def keep_if_wanted(item: re.Match[str]) -> str:
        return "" if item[1] in items else item[0]

    kept: list[str] = []
    comments: list[str] = []
    for row, line in enumerate(found[1].replace("\r", "").split("\n")):
        value = re.split(r"(?:^|\s)[#;]", line)[0].rstrip()
        if row and not value:
            comments.append(line)
            continue
        head, colon, listed = value.rpartition(":")
        if colon and (":" in head or not listed):  # an entry is not one line
            return text
        left = re.sub(r"([^\s,]+)[ \t]*,?[ \t]*", keep_if_wanted, listed).rstrip()
        if left and not listed.endswith(","):
            left = left.rstrip(",")
        if left or not value:
            kept += [*comments, f"{head}{colon}{left}{line[len(value) :]}"]
        elif row == 0:
            kept.append("")
        comments = []
    if not any(line.partition("#")[0].strip() for line in kept):
        return remove_key(text, section, key)
    return splice(text, found.start(1), found.end(), "\n".join(kept + comments))


def _with_items(listed: str, items: list[str]) -> str:
    missing = dict.fromkeys(items)

    def keep_if_wanted(piece: re.Match[str]) -> str:
        if piece[1] is None:  # a comment
            return piece[0]
        if piece[1].upper() not in items:
            return ""
        missing.pop(piece[1].upper(), None)
        return piece[0]

    is_one_line = "\n" not in listed
    listed = re.sub(r"[#;].*|([^\s,#;]+)[ \t]*,?[ \t]*", keep_if_wanted, listed)
    listed = re.sub(r"\n[ \t]+(?=\n|\Z)", "", listed).rstrip()
    added = ", ".join(missing)
    if not added:
        return listed.rstrip(",") if is_one_line else listed
    if not listed:
        return f" {added}"
    first, line_break, rest = listed.partition("\n")
    if not re.search(r"[#;]", first) and not re.search(r"(?m)^\s*[^\s#;]", rest):
        kept = first.rstrip(", ")  # only comments follow it
        comma = "," if kept else ""
        return f"{kept}{comma} {added}{line_break}{rest}"
    return f"{listed}\n    {added}"


def _find_key(text: str, section: str, key: str) -> re.Match[str] | None:
    """The first group is the value."""
    span = _find_section(text, section)
    if span is None:
        return None
    name = "[-_]".join(map(re.escape, re.split("[-_]", key)))
    return re.compile(rf"^{name}[ \t]*[=:]({_VALUE})", re.M | re.I).search(text, *span)


def _find_section(text: str, name: str) -> tuple[int, int] | None:
    """From its header to the end of its last setting."""
    for header in _HEADER.finditer(text):
        if header[1] == name:
            following = _HEADER.search(text, header.end())
            limit = following.start() if following else len(text)
            *_, last = _CONTENT_LINE.finditer(text, header.start(), limit)
            return line_start(text, header.start(1)), line_end(text, last.start())
    return None
