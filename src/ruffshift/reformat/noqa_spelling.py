"""Respelling the `noqa` comments that flake8 honoured and ruff does not."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ruffshift.config.renamed_rules import OLD_PREFIXES, every_old_code
from ruffshift.model import Finding
from ruffshift.reformat.checkers import Checkers
from ruffshift.source.directives import CODE, NOQA, Directive, join_comment, split_comment
from ruffshift.source.source import Source, Span
from ruffshift.text import Edit, apply_edits

# Flake8 stops reading where the codes stop, and takes a code for a prefix.
_AS_FLAKE8_READS = re.compile(rf"# noqa(?::\s?(?P<codes>(?:{CODE}[,\s]*)*{CODE}))?", re.I)
_AS_RUFF_READS = re.compile(
    r"# (?i:noqa)(?:\s*:\s*(?:[A-Z]+\d{3,4}[,\s]*)+(?<=[,\s\d])(?![^\s#,])|\s*:\s*"
    r"(?:[A-Z]+\d{3,4}[,\s]+)+(?![A-Z]+\d)|(?!\s*:)(?![^\s#]))"
)
_UP_TO_TAIL = re.compile(rf"#\s*(?:(?i:noqa)(?:\s*:\s*{CODE}(?:[,\s]*{CODE})*)?|[^]]*])([\s,;:-]*)")
_WHOLE_FILE = re.compile(r"# flake8=\s*(?i:noqa)")
_BARE_NUMBERS = re.compile(r"\s*:\s*(\d{3}(?:[,\s]+\d{3})*)")
_FAMILY = rf"(?:[A-Z]+\b|{CODE})"
_FAMILIES = re.compile(rf"#\s*(?i:noqa)\s*:\s*(?=[A-Z]+\s*(?:[,#]|$))((?:{_FAMILY}[,\s]*)+)")


class Respelled(NamedTuple):
    text: str
    comments: int


def may_have_bad_noqa(text: str) -> bool:
    """Whether `text` has a `noqa` that ruff would misread, or one that may be inside a string."""
    doubles = singles = position = 0
    for match in _AS_FLAKE8_READS.finditer(text):
        doubles += text.count('"""', position, match.start())
        singles += text.count("'''", position, match.start())
        position = match.start()
        if doubles % 2 or singles % 2 or not _AS_RUFF_READS.match(text, position):
            return True
        if any(code.startswith(OLD_PREFIXES) for code in re.findall(CODE, match["codes"] or "")):
            return True
    return "# flake8=" in text


def names_a_family(comment: str) -> bool:
    """As `noqa: WPS, C901` does. Flake8 takes that for a bare `noqa`, and ruff for none."""
    return bool(_FAMILIES.match(comment))


def with_tails_apart(text: str) -> str:
    """Ruff deletes an unused `noqa` up to the next `#`, so another tool's part gets its own."""
    source = Source(text)
    edits = []
    for comment in source.comments:
        for noqa in split_comment(source[comment]).directives:
            if noqa.kind == NOQA and noqa.has_tail:
                start = text.index(noqa.text, comment.start)
                words = _UP_TO_TAIL.match(text, start, comment.end)
                assert words is not None
                edits.append((words.start(1), words.end(), "  # "))
    return apply_edits(text, edits)


def respell(
    text: str, findings: Sequence[Finding], known_codes: Collection[str], checkers: Checkers
) -> Respelled:
    """`findings` are what ruff reports for `text`: those that flake8 hid get a working comment."""
    source = Source(text)
    reported = _codes_by_line(source, findings)
    edits = []
    for comment in source.comments:
        if whole_file := _WHOLE_FILE.match(text, *comment):
            edits.append((whole_file.start(), whole_file.end(), "# flake8: noqa"))
        codes = reported[source.line(comment.start)]
        if families := _FAMILIES.search(text, *comment):
            # A flake8 that stays for its plugins needs the comment as it is.
            if not checkers.has_flake8:
                edits += _respell_families(families, codes)
        elif edit := _respell(source, comment, codes, known_codes, checkers):
            edits.append(edit)
    text = apply_edits(text, edits)
    added = list(_copy_out_of_strings(Source(text), findings))
    return Respelled(apply_edits(text, added), len(edits) + len(added))


def _codes_by_line(source: Source, findings: Sequence[Finding]) -> dict[Span, list[str]]:
    codes = defaultdict(list)
    for finding in findings:
        codes[source.line(source.offset(finding.row))].append(finding.code)
    return codes


def _respell(
    source: Source,
    comment: Span,
    reported: list[str],
    known_codes: Collection[str],
    checkers: Checkers,
) -> Edit | None:
    match = _AS_FLAKE8_READS.search(source.text, *comment)
    if not match:
        return None
    listed = re.findall(CODE, match["codes"] or "")
    unlisted = [code for code in reported if code not in listed]
    renamed = [code for code in unlisted if not every_old_code(code).isdisjoint(listed)]
    if not renamed and _AS_RUFF_READS.match(source.text, match.start(), comment.end):
        return None
    rest = source.text[match.end() : comment.end]
    if not source.has_code(source.line(comment.start)) or rest[:1].isalpha():
        return None
    codes = []
    if match["codes"]:
        codes = _whole_codes(match["codes"], reported) + renamed
        if renamed and not checkers.has_flake8:
            old = {code for rule in renamed for code in every_old_code(rule) if code != rule}
            codes = [code for code in codes if code not in old]
        if not codes or not match["codes"].isupper():  # it named no real code, and hid nothing
            return None
    elif numbers := _BARE_NUMBERS.match(rest):
        # Flake8 hid everything on the line. Keep to the rule that the number meant.
        rest = rest[numbers.end() :]
        for number in re.findall(r"\d+", numbers[1]):
            codes += _codes_with_number(number, reported, known_codes)
    new = _noqa_for(codes)
    if prose := rest.lstrip(" \t,;:.-#"):
        new += f"  # {prose}"
    return match.start(), comment.end, new


def _respell_families(families: re.Match[str], reported: list[str]) -> Iterator[Edit]:
    """Keep to the rules that the author named."""
    listed = families[1].rstrip(", \t")
    codes = _whole_codes(listed, reported)
    if not codes:
        return
    new = _noqa_for(codes)
    if rest := [name for name in re.findall(_FAMILY, listed) if not _whole_codes(name, reported)]:
        new += f"  # {', '.join(rest)}"
    yield families.start(), families.start(1) + len(listed), new


def _whole_codes(listed: str, reported: list[str]) -> list[str]:
    """A prefix such as `E5` stands for the codes that are reported on its line."""
    codes = []
    for prefix in re.findall(_FAMILY, listed):
        if re.search(r"\d{3}", prefix):
            codes.append(prefix)
        else:
            codes += [code for code in reported if code.startswith(prefix)]
    return codes


def _codes_with_number(number: str, reported: list[str], known_codes: Collection[str]) -> list[str]:
    guesses = [f"E{number}", f"F{number}", f"W{number}"]
    if seen := [code for code in guesses if code in reported]:
        return seen
    for code in guesses:
        if code in known_codes:
            return [code]
    return []


def _noqa_for(codes: list[str]) -> str:
    if not codes:
        return "# noqa"
    return f"# noqa: {', '.join(dict.fromkeys(codes))}"


def _copy_out_of_strings(source: Source, findings: Sequence[Finding]) -> Iterator[Edit]:
    """Flake8 read a `noqa` anywhere in a multi-line string. Ruff reads one after its end."""
    for line, codes in _codes_by_line(source, findings).items():
        inside = _AS_FLAKE8_READS.search(source.text, line.start, source.code_end(line))
        if not inside or source.row(line.start) == source.row(line.end):
            continue
        if inside["codes"]:
            prefixes = tuple(re.findall(r"\w+", inside["codes"]))
            codes = [code for code in codes if code.startswith(prefixes)]
        if codes:
            prose, present = split_comment(source.comment_text(line))
            noqa = Directive(NOQA, _noqa_for(codes))
            yield source.set_comment(line, join_comment(prose, [*present, noqa]))
