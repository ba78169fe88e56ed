"""Comments that tell a tool to look away from a line."""

import re
from typing import NamedTuple

NOQA = "noqa"
COVERAGE = "coverage"
CHECKER = "checker"  # a tool that we cannot ask where it reports

_NOQA = r"\s*(?i:noqa)(?![\w-])"
_COVERAGE = r"\s*(?i:pragma[:\s]?\s*no\s*(?:cover|branch))"
_CHECKER = (
    r"\s*(?:(?:type|pyright|ty|pyrefly):\s*ignore|pytype:\s*disable|nosec|nosemgrep)\b"
    r"|(?=[^#\r\n:]*+:)[^#\r\n]*\b(?:pylint:\s*disable(?!-next)|isort: ?skip\b)"
)
_KINDS = re.compile(
    rf"#(?:(?P<{NOQA}>{_NOQA})|(?P<{COVERAGE}>{_COVERAGE})|(?P<{CHECKER}>{_CHECKER}))"
)
# These stand on a line of their own, and cover the next one.
_NEXT_LINE = r"\s*(?:pylint:\s*disable-next|pyre-(?:fixme|ignore))"
FOR_NEXT_LINE = re.compile(f"#{_NEXT_LINE}")
ANY = re.compile(f"#(?:{_NOQA}|{_COVERAGE}|{_CHECKER}|{_NEXT_LINE})")
_CODES = re.compile(r"#\s*(?i:noqa)\s*:\s*((?:[A-Z]+\d+[,\s]*)*[A-Z]+\d+)")


class Directive(NamedTuple):
    kind: str
    text: str  # with any prose that follows it

    @property
    def codes(self) -> list[str]:
        """A `noqa`'s codes. With none, it covers every rule."""
        listed = _CODES.match(self.text)
        return re.findall(r"[A-Z]+\d+", listed[1]) if listed else []

    @property
    def prose(self) -> str:
        """What follows a `noqa`'s codes, as a comment of its own."""
        listed = _CODES.match(self.text)
        rest = self.text[listed.end() :].strip(" \t,;:-") if listed else ""
        return rest if rest.startswith("#") or not rest else f"# {rest}"

    def with_codes(self, codes: list[str]) -> "Directive":
        listed = _CODES.match(self.text)
        if listed is None or codes == self.codes:
            return self
        text = self.text[: listed.start(1)] + ", ".join(codes) + self.text[listed.end() :]
        return self._replace(text=text)


def split(comment: str) -> tuple[str, list[Directive]]:
    """A comment's leading prose, and its directives."""
    starts = list(_KINDS.finditer(comment))
    ends = [match.start() for match in starts[1:]] + [len(comment)]
    found = [
        Directive(str(match.lastgroup), comment[match.start() : end].rstrip())
        for match, end in zip(starts, ends, strict=False)
    ]
    return comment[: starts[0].start()].rstrip() if starts else comment, found


def join(prose: str, directives: list[Directive]) -> str:
    """One comment. Mypy reads `type: ignore` only at its start, and ruff only the first `noqa`."""
    noqas = [directive for directive in directives if directive.kind == NOQA]
    parts = [directive.text for directive in directives if directive.kind != NOQA]
    parts.sort(key=lambda text: not re.match(r"#\s*type:", text))
    if blanket := next((noqa for noqa in noqas if not noqa.codes), None):
        parts.append(blanket.text)
    elif noqas:
        codes = dict.fromkeys(code for noqa in noqas for code in noqa.codes)
        parts.append(noqas[0].with_codes(list(codes)).text)
    parts += [noqa.prose for noqa in noqas[1:]]
    return "  ".join(dict.fromkeys(filter(None, [*parts, prose])))


def named_codes(text: str) -> set[str]:
    """Every code that a `noqa` in `text` names."""
    return {code for listed in _CODES.findall(text) for code in re.findall(r"[A-Z]+\d+", listed)}
