"""Guards for layout that an old formatter left alone on purpose, and ruff's would not."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from ruffshift.paths import is_plain_python
from ruffshift.reformat.harm import Harm
from ruffshift.source import directives
from ruffshift.source.source import Source, lone_cr_as_lf

_OFF = re.compile(rf"#\s*{directives.FMT_OFF}\b")
_ON = re.compile(rf"#\s*{directives.FMT_ON}\b")
_SPACED_OUTPUT = re.compile(
    r"^[ \t]*>>>.*\n(?:[ \t]*\S.*\n)*?[ \t]*(?!>>>|\.\.\.)\S.*[ \t]\r?\n", re.M
)

_Finder = Callable[[Source], dict[int, str]]
"""By offset, some texts that must read the same afterwards."""


def harms(path: str, before: str, after: str) -> Iterator[Harm]:
    if not is_plain_python(path):
        return
    if _OFF.search(before):
        yield from _lost(_off_in_brackets, before, after, "ruff ignores `fmt: off` inside brackets")
    if ">>>" in before and _SPACED_OUTPUT.search(lone_cr_as_lf(before)):
        yield from _lost(_spaced_outputs, before, after, "a doctest expects spaces at a line's end")


def _lost(find: _Finder, before: str, after: str, reason: str) -> Iterator[Harm]:
    old = find(Source(before))
    if not old:
        return
    left = Counter(find(Source(after)).values())
    for offset, text in old.items():
        left[text] -= 1
        if left[text] < 0:
            yield Harm(offset, reason)


def _off_in_brackets(source: Source) -> dict[int, str]:
    """Black honours `fmt: off` there. Ruff does only between statements."""
    found = {}
    for comment in source.comments:
        if _OFF.match(source[comment]) and source.is_in_brackets(comment):
            end = source.statements[source.index_after(comment.start) - 1].end
            if on := _ON.search(source.text, comment.end, end):
                end = on.start()
            found[comment.start] = "\n".join(source.text[comment.end : end].rstrip().splitlines())
    return found


def _spaced_outputs(source: Source) -> dict[int, str]:
    """The formatter strips spaces at the end of a docstring's lines, and doctest compares them."""
    found = {}
    for string in source.strings:
        if outputs := _SPACED_OUTPUT.findall(lone_cr_as_lf(source[string])):
            found[string.start] = " ".join("".join(outputs).split())
    return found
