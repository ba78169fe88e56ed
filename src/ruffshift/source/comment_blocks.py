"""Comment lines that belong together, or to the code below them."""

import re
from collections.abc import Iterator

from ruffshift.source.source import Source, Span, lone_cr_as_lf

_METADATA_OPENING = re.compile(r"# (?:/// [\w-]+|---)[ \t]*")


def comments_above(source: Source, offset: int) -> Iterator[Span]:
    """The comment lines that stand right above the line at `offset`, nearest first."""
    line = source.line(offset)
    while line.start:
        line = source.line(line.start - 1)
        comment = source.comment_on(line)
        if comment is None or source.has_code(line):
            return
        yield comment


def is_doc(comment: str) -> bool:
    """Sphinx reads such a comment as the documentation of a variable."""
    return comment.startswith("#:")


def metadata_rows(source: Source) -> set[int]:
    """The rows of TOML or YAML in comments: a script's `# ///` block, or a `# ---` header."""
    rows: set[int] = set()
    opened_at = 0
    closing = ""
    for row, line in enumerate(lone_cr_as_lf(source.text).split("\n"), start=1):
        line = line.rstrip()
        if not line.startswith("#"):
            closing = ""
        elif closing and line == closing:
            rows.update(range(opened_at, row))
            closing = ""
        elif _METADATA_OPENING.fullmatch(line):
            opened_at = row
            closing = line[: len("# ///")]
    return rows
