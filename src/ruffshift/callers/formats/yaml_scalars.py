"""The shell in a YAML scalar of any style, with the true place of each character."""

import re
from bisect import bisect_right
from collections.abc import Sequence

import yaml

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats.fragments import stripped
from ruffshift.callers.shell import Script
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.text import Edit, apply_edits, line_end, line_start, newline_of

_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*){0,2}")
_ESCAPE = r"\\(?:\r?\n[ \t]*|x\w{2}|u\w{4}|U\w{8}|.)"


def fragment(text: str, node: Node) -> Fragment:
    """Its value, less the space around it. Empty for anything but a scalar."""
    value = node.value.strip()
    nothing = Fragment.of("")
    if not value:
        return nothing
    start, end = _opening(text, node), node.end
    if node.style in ("|", ">"):
        start = line_end(text, start)
    elif node.style:
        start, end = start + 1, end - 1
    written = Fragment.of(text, start, end)
    if node.style == "'":
        written = written.sub("''", "'")
    elif node.style == '"':
        written = written.sub(_ESCAPE, lambda escape: yaml.safe_load(f'"{escape[0]}"'))
    # Indents and folding only change the gaps between words, and the parser has worked those out.
    gaps = iter(re.findall(r"\s+", value))
    found = stripped(written).sub(r"\s+", lambda _: next(gaps, ""))
    return found if found.text == value else nothing


def script(path: str, text: str, node: Node) -> Script:
    """The rest of its fields are for `dataclasses.replace` to set."""
    return Script(path, fragment(text, node), line_break=_line_break(text, node))


def keep_valid(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """The same edits, with quotes around each plain scalar that could no longer do without."""
    plain = []
    for document in documents_if_valid(text):
        for holder in document.walk():
            for node in holder.children:
                if node.value and not node.style:
                    plain.append((_opening(text, node), node.end, holder.is_flow))
    plain.sort()
    result = []
    inside: dict[tuple[int, int, bool], list[Edit]] = {}
    for edit in edits:
        index = bisect_right(plain, edit[0], key=lambda scalar: scalar[0]) - 1
        adds_an_entry = edit[2].startswith(("\r", "\n", ", "))
        if index >= 0 and edit[1] <= plain[index][1] and not adds_an_entry:
            inside.setdefault(plain[index], []).append(edit)
        else:
            result.append(edit)
    for (start, end, is_in_flow), own in inside.items():
        new = apply_edits(text[start:end], [(a - start, b - start, part) for a, b, part in own])
        is_replaced_whole = own[0][:2] == (start, end)
        if _can_be_plain(new, is_in_flow) or (is_replaced_whole and _is_yaml_itself(new)):
            result += own
        else:
            result.append((start, end, "'" + new.replace("'", "''") + "'"))
    return result


def _can_be_plain(written: str, is_in_flow: bool) -> bool:
    if is_in_flow and re.search(r"[,\[\]{}]", written):
        return False
    return not re.search(r"""\A[,\[\]{}#&*!|>'"%@`]|\A[-?]\s|:(\s|\Z)|\s#""", written)


def _is_yaml_itself(written: str) -> bool:
    """An edit that knows it is in YAML may bring its own quotes, or be a list."""
    return bool(re.fullmatch(r"""'[^']*'|"[^"]*"|\[.*\]""", written))


def _opening(text: str, node: Node) -> int:
    found = _ANCHOR_AND_TAG.match(text, node.start, node.end)
    return found.end() if found else node.start


def _line_break(text: str, node: Node) -> str | None:
    """None for a script of one line, unless it is laid out to take more."""
    lines = node.value.strip().split("\n")
    if node.style != "|" and len(lines) == 1:
        return None
    if node.style == '"':
        return "\\n"
    last_line = text[line_start(text, node.end) : node.end]
    indent = _indent(last_line)
    if node.style in ("|", ">"):
        indent -= _indent(node.value.rstrip().rpartition("\n")[2])
    newline = newline_of(text[node.start : node.end])
    if node.style != "|":
        newline *= 2  # one would be folded into a space
    return newline + " " * indent


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
