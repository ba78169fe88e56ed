"""Comments that speak to a tool. To keep a new kind working, add its spelling to `_SPELLINGS`."""

import re
from functools import cache
from typing import NamedTuple

from ruffshift.text import BOM

FMT_OFF = r"fmt:\s*off"
FMT_ON = r"fmt:\s*on"
YAPF_OFF = r"yapf:\s*disable"
YAPF_ON = r"yapf:\s*enable"
FMT_SKIP = r"fmt:\s*skip"

NOQA = "noqa"
COVERAGE = "coverage"
CHECKER = "checker"
NEXT_LINE = "next_line"
SWITCH = "switch"
MAYBE_NEXT_LINE = "maybe_next_line"
OTHER = "other"

# Each is a regex for what follows `#` and any spaces. The long-line rewrites never move or rewrap
# a comment that is listed here. Its kind says what else is done for it.
_SPELLINGS = {
    # After formatting, it goes to wherever ruff now reports its rules.
    NOQA: [r"(?i:noqa)(?![\w-])"],
    # After formatting, it goes on any line of its statement.
    COVERAGE: [r"(?i:pragma[:\s]?\s*no\s*(?:cover|branch))"],
    # It covers its own line, for a tool that we cannot ask where it reports. If the formatter
    # would split that line, the statement keeps its layout.
    CHECKER: [
        r"(?:type|pyright|ty|pyrefly):\s*ignore\b",
        r"pytype:\s*disable\b",
        r"(?:nosec|nosemgrep)\b",
        # These two can follow prose. The look-ahead passes quickly over a comment with no colon.
        r"(?=[^#\r\n:]*+:)[^#\r\n]*\b(?:pylint:\s*disable(?!-next)|isort: ?skip\b)",
    ],
    # The same, but it stands on a line of its own and covers the next one.
    NEXT_LINE: [r"pylint:\s*disable-next", r"pyre-(?:fixme|ignore)"],
    # On a line of its own, it turns a check on or off. The sort takes no import across it.
    SWITCH: [
        r"(?:pylint|ruff):\s*(?:dis|en)able(?!-next)",
        r"type:\s*ignore",
        *(FMT_OFF, FMT_ON, YAPF_OFF, YAPF_ON),
    ],
    # The rewrites put nothing between it and the line below.
    MAYBE_NEXT_LINE: [r"pyre-", r"(?:noinspection|nosemgrep|skipcq)\b"],
    OTHER: [
        r"(?i:no(?:qa|sec|semgrep|sonar|lint|inspection|cov|cover))\b",
        r"(?i:pragma|lgtm|spdx|skipcq|sourcery)\b",
        r"(?:type|ty|mypy|pyright|pytype|pyrefly|pylint|flake8|ruff|isort|fmt|yapf|doctest)\s*:",
        # Most tools spell theirs `tool: verb`, or with a hyphen between the two.
        r"[a-z][\w.-]*(?::\s?|-)(?:ignore|disable|enable|skip|allow|suppress|off\b|on\b)",
        r"(?:ignore|disable|skip|allow|no)-[a-z-]+\s*$",
        r"(?i:pyre-|-\*-|vim?:|%%|///|In\[)|(?:end)?region\b",  # most are for editors
        r"(?i:.*coding[:=])",  # on a file's first two lines, this names its encoding
    ],
}
_NOT_COUNTED_BY_E501 = r"#\s*(?:(?i:noqa)|nosec|(?:isort|type|pyright|pylint|flake8|ruff):)"
_CODING = r"[ \t\f]*#.*?coding[:=][ \t]*[-\w.]"
_TOP = 4000  # characters, which hold any first two rows that are comments
CODE = r"[A-Z]+\d+"
_NOQA_WITH_CODES = rf"#\s*(?i:noqa)\s*:\s*((?:{CODE}[,\s]*)*{CODE})"


@cache
def pattern(*kinds: str) -> re.Pattern[str]:
    """A regex for those kinds, with a group named after each. The hooks seldom need one."""
    groups = [f"(?P<{kind}>{'|'.join(_SPELLINGS[kind])})" for kind in kinds]
    return re.compile(rf"#\s*+(?:{'|'.join(groups)})")


def suppressions(text: str) -> list[re.Match[str]]:
    """Where `text` has a comment that hides findings on one line. It also sees into strings."""
    return list(pattern(NOQA, COVERAGE, CHECKER, NEXT_LINE).finditer(text))


def switches(text: str) -> list[re.Match[str]]:
    """Where `text` has a comment that the sort must take no import across."""
    return list(re.finditer(rf"(?m)^[ \t]*{pattern(SWITCH).pattern}|isort: ?skip\b", text))


def is_directive(comment: str) -> bool:
    return bool(pattern(*_SPELLINGS).search(comment))


def may_cover_next_line(line: str) -> bool:
    comment = line.lstrip()
    if pattern(NEXT_LINE, MAYBE_NEXT_LINE).match(comment):
        return True
    return bool(re.match(r"#.*[- ]next", comment)) and is_directive(comment)


def opening_rows(text: str) -> int:
    """How many rows must stay at the top of a file: a shebang, and a line that names its coding."""
    rows = re.split(r"\r\n?|\n", text[:_TOP].removeprefix(BOM), maxsplit=2)[:2]
    for number, row in enumerate(rows, start=1):
        if re.match(_CODING, row):
            return number
    return int(rows[0].startswith("#!"))


def counts_toward_length(comment: str) -> bool:
    """E501 measures a line without its comment if that starts with a checker's name."""
    return not re.match(_NOT_COUNTED_BY_E501, comment)


class Directive(NamedTuple):
    """One suppression in a comment."""

    kind: str
    text: str  # with any prose that follows it

    @property
    def codes(self) -> list[str]:
        """A `noqa`'s codes. With none, it covers every rule."""
        listed = re.match(_NOQA_WITH_CODES, self.text)
        if listed is None:
            return []
        return re.findall(CODE, listed[1])

    @property
    def prose(self) -> str:
        """What follows a `noqa`'s codes, as a comment of its own."""
        listed = re.match(_NOQA_WITH_CODES, self.text)
        if listed is None:
            return ""
        rest = self.text[listed.end() :].strip(" \t,;:-")
        if rest and not rest.startswith("#"):
            return f"# {rest}"
        return rest

    def with_codes(self, codes: list[str]) -> "Directive":
        listed = re.match(_NOQA_WITH_CODES, self.text)
        if listed is None or codes == self.codes:
            return self
        text = self.text[: listed.start(1)] + ", ".join(codes) + self.text[listed.end() :]
        return self._replace(text=text)


class SplitComment(NamedTuple):
    prose: str  # what comes before the first directive
    directives: list[Directive]


def split_comment(comment: str) -> SplitComment:
    found: list[Directive] = []
    for match in reversed(list(pattern(NOQA, COVERAGE, CHECKER).finditer(comment))):
        found.insert(0, Directive(str(match.lastgroup), comment[match.start() :].rstrip()))
        comment = comment[: match.start()].rstrip()
    return SplitComment(comment, found)


def join_comment(prose: str, directives: list[Directive]) -> str:
    """One comment. Mypy reads `type: ignore` only at its start, and ruff only the first `noqa`."""
    noqas = [directive for directive in directives if directive.kind == NOQA]
    parts = [directive.text for directive in directives if directive.kind != NOQA]
    parts.sort(key=lambda text: not re.match(r"#\s*type:", text))
    if noqas:
        parts.append(_merged(noqas).text)
    parts += [noqa.prose for noqa in noqas[1:]]
    parts.append(prose)
    return "  ".join(dict.fromkeys(filter(None, parts)))


def _merged(noqas: list[Directive]) -> Directive:
    codes = []
    for noqa in noqas:
        if not noqa.codes:
            return noqa
        codes += noqa.codes
    return noqas[0].with_codes(list(dict.fromkeys(codes)))


def named_codes(text: str) -> set[str]:
    """Every code that a `noqa` in `text` names."""
    return set(re.findall(CODE, " ".join(re.findall(_NOQA_WITH_CODES, text))))


def suppresses(comment: str, code: str) -> bool:
    """Whether the comment has a `noqa` that covers the rule."""
    for directive in split_comment(comment).directives:
        if directive.kind == NOQA and (code in directive.codes or not directive.codes):
            return True
    return False


def without_code(comment: str, code: str) -> str:
    """The comment with a code taken out of its `noqa`. Other codes and remarks stay."""
    listed = re.search(_NOQA_WITH_CODES, comment)
    if listed is None:
        return comment
    before = comment[: listed.start()]
    noqa = Directive(NOQA, comment[listed.start() :])
    if others := [other for other in noqa.codes if other != code]:
        return before + noqa.with_codes(others).text
    return (before + noqa.prose).rstrip()
