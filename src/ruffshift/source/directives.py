"""Comments that speak to a tool, known by name or by shape.

To keep a new kind working, add its spelling to `_SPELLINGS`.
"""

import re
from functools import cache
from typing import NamedTuple

from ruffshift.text import BOM, line_start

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
JOB_OPTION = "job_option"
OTHER = "other"

CODE = r"[A-Z]+\d+"
_CODES = rf"(?:{CODE}[,\s]*)*{CODE}"
_LISTED = (
    r"#\s*(?:(?i:noqa)\s*:|(?P<bracket>ruff:\s*ignore\[))"
    rf"\s*(?P<codes>{_CODES})(?(bracket)[,\s]*\])"
)

# People put these before a colon too.
_LABEL = r"(?i:todo|fixme|xxx|hack|bug|note|nb|warning|default|else|otherwise|true|false|none)\b"
_TOOL = rf"(?!{_LABEL}|(?:fmt|yapf|isort|autopep8):)[A-Za-z][\w.-]{{1,40}}+"
_VERB = r"(?:ignore|disable|allow|skip|suppress|nolint)"
# A sentence would go on with a word. A directive ends, or names its rules or its reach.
_NO_SENTENCE = r"(?=[\[(=:]|-[a-z]|[ \t]*+(?:[#\r\n]|\Z|[A-Z]+-?\d))"
# Their tools look anywhere in a comment. The look-ahead passes quickly over most comments.
_AFTER_PROSE = (
    rf"(?=[^#\r\n]*:[ \t]*{_VERB})[^#\r\n]*?\b"
    r"(?:pylint:\s*disable(?!-next)|isort: ?skip\b"
    rf"|(?!{_LABEL}|(?:fmt|yapf|isort|type|ruff):)[a-z]\w++:{_VERB}\b(?![-_]next))"
    r"|[^#\r\n]*ggignore|[^#\r\n]*NOSONAR|[^#\r\n]*skipcq"
)

# Each is a regex for what follows `#` and any spaces. The long-line rewrites never move or rewrap
# a comment that is listed here. Its kind says what else is done for it.
_SPELLINGS = {
    # After formatting, it goes to wherever ruff now reports its rules.
    NOQA: [r"(?i:noqa)(?![\w-])", rf"ruff:\s*ignore\[\s*{_CODES}[,\s]*\]"],
    # After formatting, it goes on any line of its statement.
    COVERAGE: [r"(?i:pragma[:\s]?\s*no\s*(?:cover|branch))"],
    # It covers its own line, for a tool that we cannot ask where it reports. If the formatter
    # would split that line, the statement keeps its layout.
    CHECKER: [
        r"(?:type|pyright|ty|pyrefly):\s*ignore\b",
        r"(?:nosec|nosemgrep|nosem|notsecret|(?i:nolint|nosonar))\b|(?:lgtm|codeql) ?\[",
        r"pragma: ?(?:(?:allow|white)list[ -]secret|no mutate)|pyre-(?:fixme|ignore)",
        rf"{_TOOL}: ?{_VERB}(?![-_]next){_NO_SENTENCE}",
        r"[a-z]++-(?:ignore|disable|allow|fixme)(?:-line\b|[\[:=]|[ \t]*+(?![^#\r\n]))",
        r"(?:ignore|disable|allow)-[a-z-]++[ \t]*+(?![^#\r\n])",
        _AFTER_PROSE,
    ],
    # The same, but it stands on a line of its own and covers the next line of code.
    NEXT_LINE: [
        r"(?:noinspection|nosemgrep|nosem|skipcq)\b|(?:lgtm|codeql) ?\[",
        r"pragma: ?allowlist[ -]nextline|[a-z]++-(?:fixme|ignore)(?:[\[:]|(?![^\r\n]))",
        r"(?i:translators?(?: comments?)?|l10n|i18n):|TRANSLATORS\b",
        rf"(?:{_TOOL}: ?|[a-z]++-){_VERB}[-_]next",
        rf"(?!(?:type|ruff|mypy|pyright|cspell|cSpell):){_TOOL}: ?(?:ignore|allow){_NO_SENTENCE}",
        r"bearer:disable",
    ],
    # On a line of its own, it turns a check on or off, or starts a notebook's cell. The sort takes
    # no import across it.
    SWITCH: [
        r"(?:pylint|ruff):\s*(?:dis|en)able(?!-next)",
        r"type:\s*ignore",
        r"%%|In ?\[[ \d]*\]|<codecell>|COMMAND -{5}|[+-](?=[ \t]*(?![^\r\n]))",
        *(FMT_OFF, FMT_ON, YAPF_OFF, YAPF_ON),
    ],
    # A batch scheduler reads it, but only with no space after the `#`.
    JOB_OPTION: [
        r"(?<=#)(?:SBATCH|PBS|BSUB|MSUB|COBALT|PJM|OAR|DW|BB|(?i:flux:))(?!\S)",
        rf"(?<=#)(?!{_LABEL})(?:[A-Z]{{2,12}}:?|\$)[ \t]++--?[A-Za-z]",
    ],
    OTHER: [
        r"(?i:no(?:qa|sec|semgrep|sonar|lint|inspection|cov|cover))\b",
        r"(?i:pragma|lgtm|spdx|skipcq|sourcery)\b",
        r"(?:type|ty|mypy|pyright|pytype|pyrefly|pylint|flake8|ruff|isort|fmt|yapf|doctest)\s*:",
        rf"(?!{_LABEL})[a-z][\w.-]*(?::\s?|-)(?:{_VERB}|enable|off\b|on\b)",
        rf"(?!{_LABEL})[a-z][\w.-]*+: *[\w.-]++ ?=",  # settings, such as Cython's
        r"(?:ignore|disable|skip|allow|no)-[a-z-]+\s*$",
        r"(?i:pyre-|-\*-|vim?:|///)|(?:end)?region\b",  # most are for editors
        r"%[a-z]{2}|@(?:param|title|markdown)\b|MAGIC\b",  # a notebook's commands and forms
        r"(?i:.*coding[:=])",  # on a file's first two lines, this names its encoding
    ],
}
_NOT_COUNTED_BY_E501 = r"#\s*(?:(?i:noqa)|nosec|(?:isort|type|pyright|pylint|flake8|ruff):)"
_CODING = r"[ \t\f]*#.*?coding[:=][ \t]*[-\w.]"
_TOP = 4000  # characters, which hold any first two rows that are comments
_NEXT_CODE = r"\n[ \t]*+([^#\s].*)"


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
    if pattern(NEXT_LINE).match(comment):
        return True
    return bool(re.match(r"#.*[- ]next", comment)) and is_directive(comment)


def covered_below(text: str, offset: int) -> tuple[int, int] | None:
    """The row of code that the comment at `offset` covers from above, if it is of that kind."""
    if (
        not pattern(NEXT_LINE).match(text, offset)
        or text[line_start(text, offset) : offset].strip()
    ):
        return None
    if code := re.compile(_NEXT_CODE).search(text, offset):
        return code.span(1)
    return None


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
        listed = re.match(_LISTED, self.text)
        if listed is None:
            return []
        return re.findall(CODE, listed["codes"])

    @property
    def prose(self) -> str:
        """What follows a `noqa`'s codes, as a comment of its own."""
        listed = re.match(_LISTED, self.text)
        if listed is None:
            return ""
        rest = self.text[listed.end() :].strip(" \t,;:-")
        if rest and not rest.startswith("#"):
            return f"# {rest}"
        return rest

    @property
    def has_tail(self) -> bool:
        """Whether another tool's directive follows it, with no `#` of its own."""
        return self.kind != CHECKER and bool(re.match(rf"#(?:{_AFTER_PROSE})", self.text))

    def with_codes(self, codes: list[str]) -> "Directive":
        listed = re.match(_LISTED, self.text)
        if listed is None or codes == self.codes:
            return self
        start, end = listed.span("codes")
        return self._replace(text=self.text[:start] + ", ".join(codes) + self.text[end:])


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
    noqas = [directive for directive in directives if re.match(r"#\s*(?i:noqa)", directive.text)]
    parts = [directive.text for directive in directives if directive not in noqas]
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
    lists = [listed["codes"] for listed in re.finditer(_LISTED, text)]
    return set(re.findall(CODE, " ".join(lists)))


def suppresses(comment: str, code: str) -> bool:
    """Whether the comment has a `noqa` that covers the rule."""
    for directive in split_comment(comment).directives:
        if directive.kind == NOQA and (code in directive.codes or not directive.codes):
            return True
    return False


def without_code(comment: str, code: str) -> str:
    """The comment with a code taken out of its `noqa`. Other codes and remarks stay."""
    listed = re.search(_LISTED, comment)
    if listed is None:
        return comment
    before = comment[: listed.start()]
    noqa = Directive(NOQA, comment[listed.start() :])
    if others := [other for other in noqa.codes if other != code]:
        return before + noqa.with_codes(others).text
    return (before + noqa.prose).rstrip()
