"""Narrowing two versions of a file down to the statements that may mean something else.

Every character of both texts is matched, as indentation, code, a comment or a line end. If the
logical lines then pair off and nest alike, the files are the same program wherever each pair is.
"""

import re
from functools import cache, lru_cache

from ruffshift.reformat.token_compare import same_tokens
from ruffshift.source.nested_quotes import may_nest_quotes
from ruffshift.source.source import LITERAL

_MAX_BRACKETS = 12  # a regex cannot count, so each level is written out
_DEFINITION = ("def ", "async def ", "class ")
_IMPORT = ("import ", "from ")

_Line = tuple[str, str, str]
"""The indentation and the code of a logical line, and the regex's third group, which is empty."""


@lru_cache(maxsize=64)  # for a small change, a guard asks before the proof does
def changed_statements(before: str, after: str) -> list[tuple[str, str]] | None:
    """Each pair, with no indentation. None if the files can only be compared whole.

    A pair is a logical line of each, or a run of imports.
    """
    if may_nest_quotes(before):
        return None
    old, new = _logical_lines(before), _logical_lines(after)
    if old is None or new is None:
        return None
    if after.count(": ...") > before.count(": ..."):  # else any stub has stayed on its own line
        old = _with_stubs_joined(old)
    old_indents, old_runs = _with_import_runs(old)
    new_indents, new_runs = _with_import_runs(new)
    if old_indents != new_indents:
        depths = _depths(old_indents)
        if depths is None or depths != _depths(new_indents):
            return None
    pairs = []
    for old_run, new_run in zip(old_runs, new_runs, strict=True):
        if old_run == new_run:
            continue
        if len(old_run) != len(new_run) or not all(map(same_tokens, old_run, new_run)):
            pairs.append(("\n".join(old_run), "\n".join(new_run)))
    return pairs


def _logical_lines(text: str) -> list[_Line] | None:
    """None for a text that the regex cannot account for."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text or "\0" in text:
        return None
    ended = text.removesuffix("\n") + "\n\0"
    *lines, (_, _, unmatched) = _line_pattern().findall(ended)
    if unmatched != "\0":
        return None
    return lines


@cache
def _line_pattern() -> re.Pattern[str]:
    """A logical line, after any lines with no code; or else all that is left."""
    inside = rf"""[^"'\#\\()\[\]{{}}]++|\\\n|{LITERAL}"""
    brackets = rf"[(\[{{](?>{inside})*+[)\]}}]"
    for _ in range(_MAX_BRACKETS - 1):
        brackets = rf"[(\[{{](?>{inside}|{brackets})*+[)\]}}]"
    code = (
        rf"""(?![\s\\;])(?>[^"'\#\\()\[\]{{}}\n]++|{brackets}|\\\n(?!\0)|(?!\#)(?:{LITERAL}))++"""
    )
    comment = r"(?>\#[^\n]*+)?+"
    line = rf"([ \t]*+)({code}){comment}\n"
    return re.compile(rf"(?>[ \t\f]*+{comment}\n)*+(?:{line}|(.+))", re.S | re.X)


def _with_stubs_joined(lines: list[_Line]) -> list[_Line]:
    """As the formatter writes a definition whose whole body is `...`."""
    joined: list[_Line] = []
    next_indents = [indent for indent, _, _ in lines[1:]]
    for line, next_indent in zip(lines, [*next_indents, ""], strict=True):
        _, code, _ = line
        if code.rstrip(" \t") == "..." and joined:
            header_indent, header, _ = joined[-1]
            is_header = header.startswith(_DEFINITION) and header.rstrip(" \t").endswith(":")
            if is_header and header_indent.startswith(next_indent):
                joined[-1] = header_indent, f"{header} ...", ""
                continue
        joined.append(line)
    return joined


def _with_import_runs(lines: list[_Line]) -> tuple[list[str], list[list[str]]]:
    """The indentation and the lines of each run. Any line but an import is a run by itself."""
    indents: list[str] = []
    runs: list[list[str]] = []
    follows_import = False
    for indent, code, _ in lines:
        is_import = code.startswith(_IMPORT)
        if is_import and follows_import and indent == indents[-1]:
            runs[-1].append(code)
        else:
            indents.append(indent)
            runs.append([code])
        follows_import = is_import
    return indents, runs


def _depths(indents: list[str]) -> list[int] | None:
    """How many blocks are open at each line. None where tabs or a stray dedent leave a doubt."""
    open_blocks = [""]
    depths = []
    for indent in indents:
        if indent in open_blocks:
            del open_blocks[open_blocks.index(indent) + 1 :]
        elif indent.startswith(open_blocks[-1]):
            open_blocks.append(indent)
        else:
            return None
        depths.append(len(open_blocks))
    return depths
