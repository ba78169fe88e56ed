"""Respelling the `noqa` comments that flake8 honoured and ruff does not."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ruffshift.model import Finding
from ruffshift.source import directives
from ruffshift.source.directives import NOQA, Directive
from ruffshift.source.source import Source, Span
from ruffshift.text import apply_edits

# Flake8 stops reading where the codes stop, and takes a code for a prefix.
_AS_FLAKE8_READS = re.compile(r"# noqa(?::\s?((?:[A-Z]+\d+[,\s]*)*[A-Z]+\d+))?", re.I)
_AS_RUFF_READS = re.compile(
    r"# (?i:noqa)(?:\s*:\s*(?:[A-Z]+\d{3,4}[,\s]*)+(?<=[,\s\d])(?![^\s#,])|\s*:\s*"
    r"(?:[A-Z]+\d{3,4}[,\s]+)+(?![A-Z]+\d)|(?!\s*:)(?![^\s#]))"
)
_WHOLE_FILE = re.compile(r"# flake8=\s*(?i:noqa)")
_BARE_NUMBERS = re.compile(r"\s*:\s*(\d{3}(?:[,\s]+\d{3})*)")


class Repaired(NamedTuple):
    text: str
    repairs: int


def suspects(text: str) -> bool:
    """Whether `text` has a `noqa` that ruff would misread, or one that may be inside a string."""
    doubles = singles = position = 0
    for match in _AS_FLAKE8_READS.finditer(text):
        doubles += text.count('"""', position, match.start())
        singles += text.count("'''", position, match.start())
        position = match.start()
        if doubles % 2 or singles % 2 or not _AS_RUFF_READS.match(text, position):
            return True
    return "# flake8=" in text


def repair(text: str, findings: Sequence[Finding], known_codes: Collection[str]) -> Repaired:
    """`findings` are what ruff reports for `text`: those that flake8 hid get a working comment."""
    source = Source(text)
    reported: dict[Span, list[str]] = defaultdict(list)
    for finding in findings:
        reported[source.line(source.offset(finding.row))].append(finding.code)
    edits = [
        edit
        for comment in source.comments
        for edit in _respell(source, comment, reported[source.line(comment.start)], known_codes)
    ]
    text = apply_edits(text, edits)
    added = list(_lift_out_of_strings(Source(text), findings))
    return Repaired(apply_edits(text, added), len(edits) + len(added))


def _respell(
    source: Source, comment: Span, reported: list[str], known_codes: Collection[str]
) -> Iterator[tuple[int, int, str]]:
    if whole_file := _WHOLE_FILE.match(source.text, *comment):
        yield whole_file.start(), whole_file.end(), "# flake8: noqa"
    match = _AS_FLAKE8_READS.search(source.text, *comment)
    if not match or _AS_RUFF_READS.match(source.text, match.start(), comment.end):
        return
    if not source.has_code(source.line(comment.start)) or source.text[match.end() :][:1].isalpha():
        return
    rest = source.text[match.end() : comment.end]
    if match[1] and not match[1].isupper():  # it named no real code, and hid nothing
        return
    codes = []
    for prefix in re.findall(r"[A-Z]+\d+", match[1] or ""):
        whole = re.search(r"\d{3}", prefix)
        codes += [prefix] if whole else [code for code in reported if code.startswith(prefix)]
    if match[1] and not codes:
        return
    if not match[1] and (numbers := _BARE_NUMBERS.match(rest)):
        # Flake8 hid everything on the line. Keep to the rule that the number meant.
        rest = rest[numbers.end() :]
        for number in re.findall(r"\d+", numbers[1]):
            guesses = [f"{family}{number}" for family in "EFW"]
            codes += [c for c in guesses if c in reported] or [
                c for c in guesses if c in known_codes
            ][:1]
    noqa = f"# noqa: {', '.join(dict.fromkeys(codes))}" if codes else "# noqa"
    prose = rest.lstrip(" \t,;:.-#")
    yield match.start(), comment.end, f"{noqa}  # {prose}" if prose else noqa


def _lift_out_of_strings(
    source: Source, findings: Sequence[Finding]
) -> Iterator[tuple[int, int, str]]:
    """Flake8 read a `noqa` anywhere in a multi-line string. Ruff reads one after its end."""
    needed: dict[Span, list[str]] = defaultdict(list)
    for finding in findings:
        line = source.line(source.offset(finding.row))
        comment = source.comment_on(line)
        inside = _AS_FLAKE8_READS.search(
            source.text, line.start, comment[0] if comment else line[1]
        )
        if inside and "\n" in source[line]:
            prefixes = tuple(re.findall(r"\w+", inside[1] or "")) or ("",)
            if finding.code.startswith(prefixes) and finding.code not in needed[line]:
                needed[line].append(finding.code)
    for line, codes in needed.items():
        comment = source.comment_on(line)
        prose, present = directives.split_comment(source[comment]) if comment else ("", [])
        noqa = Directive(NOQA, f"# noqa: {', '.join(codes)}")
        end = line.start + len(source.masked[line.start : line.end].rstrip())
        if codes:
            yield end, line.end, f"  {directives.join_comment(prose, [*present, noqa])}"
