"""Telling from a file's header that a program wrote it, and will write it again."""

import re
from collections.abc import Iterator

from ruffshift.source.source import Source
from ruffshift.text import BOM

_HEADER_BYTES = 5000  # a licence may come first
_HINTS = (b"generated", b"edit", b"modify")
_CODE = re.compile(r'\b(?![rRuU]")\w')  # in masked text
_QUOTED = re.compile(r"""(?<!\w)(["'`]).{1,80}?\1(?!\w)""")
_SENTENCE_END = re.compile(r"[.!:;,](?:\s|$)|\s-+\s")
_WORDS_OF_A_FULL_LINE = 5

_FILE = r"(?:file|module|code|class|stubs?)"
_AUTO = r"(?:(?:auto|automatically|machine)[- ]?generated|generated automatically|@generated)"
_HOW = r"(?:manually|directly|by hand)"
# Each is a whole sentence, so that prose about some other file does not count.
_SAYS_SO = re.compile(
    "|".join(
        [
            r"@generated\b.*",
            rf"(?:this is an? )?{_AUTO}(?: {_FILE})?(?: (?:by|from|with|using|on|via) .*)?",
            rf"(?:this|the following) {_FILE} (?:is|was|has been) (?:{_AUTO}|generated)\b.*",
            rf"(?:{_FILE} )?(?:{_AUTO}|generated) (?:from .* )?by .*",
            r"form implementation generated from reading ui file.*",
            rf"(?:please )?(?:do not|don't|never) (?:{_HOW} )?(?:edit|modify)"
            rf"(?: (?:this|the) {_FILE}| it)?(?: {_HOW})?",
        ]
    )
)
_ONCE_ONLY = "django"  # people go on to edit its migrations and settings


def says_generated(content: bytes) -> bool:
    head = content[:_HEADER_BYTES]
    lowered = head.lower()
    if not any(hint in lowered for hint in _HINTS):
        return False
    source = Source(head.decode(errors="replace").removeprefix(BOM))
    for line in map(str.lower, _unwrapped(_header_lines(source))):
        if _ONCE_ONLY in line and "do not" not in line:
            continue
        for sentence in _SENTENCE_END.split(_QUOTED.sub("_", line)):
            if _SAYS_SO.fullmatch(sentence.strip(" *-=#<>[]()!")):
                return True
    return False


def _header_lines(source: Source) -> Iterator[str]:
    """Those of the comments and the docstring that come before any code."""
    end = len(source.text)
    if code := _CODE.search(source.masked):
        end = code.start()
    for span in sorted([*source.comments, *source.strings]):
        if span.start >= end:
            return
        for line in source[span].strip("#\"'").splitlines() or [""]:
            if not line.lstrip().startswith(("#", ">>>")):  # an example of a header
                yield " ".join(line.split())


def _unwrapped(lines: Iterator[str]) -> list[str]:
    joined = [""]
    for line in lines:
        last = joined[-1]
        is_unfinished = last[-1:].isalpha() and last.count(" ") >= _WORDS_OF_A_FULL_LINE
        if is_unfinished and line[:1].islower():
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined
