"""Comments that speak to a tool, which must stay with the code that they cover."""

import re
from collections import Counter
from keyword import iskeyword

from ruffshift.rewrite.statements import UnsafeError, line_above
from ruffshift.rewrite.width import PhysicalLine, physical_lines
from ruffshift.source.source import Source, Span
from ruffshift.text import Edit

_PRAGMA = re.compile(
    r"""\#\s*(?:
        (?:no(?:qa|sec|semgrep|sonar|lint|inspection|cov|cover)|pragma|lgtm|spdx|skipcq|sourcery)\b
      | (?-i:type|ty|mypy|pyright|pytype|pyrefly|pylint|flake8|ruff|isort|fmt|yapf|doctest)\s*:
      | pyre-|-\*-|vim?:|%%|///|In\[|(?-i:(?:end)?region\b)
      # Most tools spell theirs `tool: verb`, or with a hyphen between the two.
      | (?-i:[a-z][\w.-]*(?::\s?|-)(?:ignore|disable|enable|skip|allow|suppress|off\b|on\b))
      | (?-i:(?:ignore|disable|skip|allow|no)-[a-z-]+)\s*$
    )
    | \#.*coding[:=]  # on a file's first two lines, this names its encoding
    """,
    re.I | re.X,
)
_FOR_NEXT_LINE = re.compile(r"#\s*(?:pyre-|noinspection|nosemgrep|skipcq|.*[- ]next)")
_NOQA = re.compile(r"#\s*(?i:noqa):\s*([A-Z]+\d+(?:[\s,]+[A-Z]+\d+)*)")


def is_pragma(comment: str) -> bool:
    return bool(_PRAGMA.search(comment))


def covers_next_line(line: str) -> bool:
    return bool(_FOR_NEXT_LINE.match(line.lstrip())) and is_pragma(line)


def excuses_length(comment: str) -> bool:
    match = _NOQA.search(comment)
    return "E501" in match[1] if match else bool(re.search(r"#\s*noqa\b", comment, re.I))


def length_noqa_removals(source: Source, chosen: list[PhysicalLine]) -> list[Edit]:
    """Edits that take E501 out of the `noqa` on some rows. Other codes and remarks stay."""
    edits = []
    for row in chosen:
        match = _NOQA.search(row.comment)
        codes = re.findall(r"\w+", match[1]) if match else []
        if not match or "E501" not in codes:
            continue
        before, after = row.comment[: match.start()], row.comment[match.end() :]
        if others := [other for other in codes if other != "E501"]:
            comment = row.comment[: match.start(1)] + ", ".join(others) + after
        else:
            remark = after.lstrip(" \t,;:-#")
            comment = before + (f"# {remark}" if remark else "")
        gap = "  " if row.code else source.text[row.start : row.end - len(row.comment)]
        edits.append((row.start + len(row.code), row.end, (gap + comment).rstrip()))
    return edits


def covering(source: Source, statement: Span) -> str | None:
    """A comment just above a statement that speaks to a tool about its first line."""
    line = source[line_above(source, statement)].strip()
    if covers_next_line(line):
        return line
    return None


def require_kept(before: str, after: str) -> None:
    """Refuse unless each pragma still shares a row with all the words that it did."""
    new_rows = _rows_with_pragma(after)
    for old in _rows_with_pragma(before):
        if not any(_covers_as_much(new, old) for new in new_rows):
            raise displaced_error(old.comment.strip())


def displaced_error(comment: str) -> UnsafeError:
    return UnsafeError(f"`{comment}` would no longer cover the same code")


def _rows_with_pragma(code: str) -> list[PhysicalLine]:
    return [row for row in physical_lines(Source(code)) if is_pragma(row.comment)]


def _covers_as_much(new: PhysicalLine, old: PhysicalLine) -> bool:
    has_comment = old.comment.strip().lstrip("# ") in new.comment
    return has_comment and _words(old.code) <= _words(new.code)


def _words(code: str) -> Counter[str]:
    return Counter(word for word in re.findall(r"\w+", code) if not iskeyword(word))
