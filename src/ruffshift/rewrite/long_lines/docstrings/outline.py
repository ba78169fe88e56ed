"""Which lines of a docstring are prose, and where the rest of each would go."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby, pairwise
from operator import attrgetter

from ruffshift.rewrite.long_lines.comments import is_prose
from ruffshift.rewrite.long_lines.docstrings import markup
from ruffshift.rewrite.width import LineWidth

_SPACING_ESCAPE = re.compile(r"(?<!\\)(?>\\\\)*+\\(?:[nrtv]|x0|0|$)")
_COLUMNS = re.compile(r"\S {3,}\S|\S  [-:=#]| \| .* \| ")
_SENTENCE = re.compile(r"[A-Z][a-z]*,? [^=]*[.:]")
_ANNOUNCES_EXAMPLE = re.compile(r"(?i)(?:example|e\.g\.|usage|output|like|such as)[^.]*:$")
_SENTENCE_GAP = re.compile(r"[.,;!?][)\"'*]*  ")
_UNFINISHED = re.compile(r" [a-z]+,?$")
# A field, a bullet or a sentence with a role, where a NumPy section should have a name.
_NOT_A_NAME = re.compile(rf"{markup.FIELD.pattern}|{markup.BULLET.pattern}|[^:]* :[\w:]+:`")
_COLON = re.compile(r"(?<!:):(?!:) *")


class Kind(Enum):
    TEXT = auto()
    BULLET = auto()
    FIELD = auto()  # `:param name: text`
    ENTRY = auto()  # `name (type): text`, in a Google section
    HEADER = auto()  # of a Google section, an admonition or an entry in a NumPy section
    TITLE = auto()  # or its underline
    VERBATIM = auto()  # as is all that is indented below it


_ITEMS = (Kind.BULLET, Kind.FIELD, Kind.ENTRY)


@dataclass(eq=False)
class Line:
    indent: str
    text: str
    masked: str = ""
    kind: Kind = Kind.TEXT
    head: int = 0  # how much of the text must stay on this line
    section: str = ""  # that it opens
    above: "Line | None" = None  # None after a blank line
    below: "Line | None" = None
    parent: "Line | None" = None  # the nearest line before it that is indented less
    children: list["Line"] = field(default_factory=list)
    block: list["Line"] = field(default_factory=list)  # the adjacent lines with its indent
    is_unmarked: bool = False  # an item that reStructuredText takes for part of a paragraph
    hang: str | None = None  # the indent of the lines that it may be wrapped onto

    @property
    def depth(self) -> int:
        return len(self.indent.expandtabs())


def outline(lines: list[Line], width: LineWidth, is_raw: bool, for_sphinx: bool) -> None:
    """Fill in the lines. With `for_sphinx`, what reStructuredText would misread gets no `hang`."""
    paragraphs = [list(run) for has_text, run in groupby(lines, lambda x: bool(x.text)) if has_text]
    for paragraph in paragraphs:
        masks = markup.masked("\n".join(line.text for line in paragraph)).split("\n")
        for line, mask in zip(paragraph, masks, strict=True):
            line.masked = mask
        for upper, lower in pairwise(paragraph):
            upper.below, lower.above = lower, upper
        for _, run in groupby(paragraph, attrgetter("depth")):
            block = list(run)
            for line in block:
                line.block = block
    filled = [line for line in lines if line.text]
    _mark_fences_and_sessions(filled)
    _mark_tables(paragraphs)
    _mark_quoted_literals(paragraphs)
    _nest(filled)
    _classify(filled)
    step = _step(filled, width)
    for line in filled:
        if _is_prose(line) and not _has_spacing_escape(line, is_raw):
            line.hang = _hang(line, step, for_sphinx)


def _mark_fences_and_sessions(lines: list[Line]) -> None:
    fence = ""
    in_session = False
    for line in lines:
        in_session = ">>>" in line.masked or (in_session and line.above is not None)
        if fence:
            line.kind = Kind.VERBATIM
            if line.text.startswith(fence) or line.text.endswith(fence):
                fence = ""
        elif markup.FENCE.match(line.text) and not _is_underline(line):
            line.kind = Kind.VERBATIM
            fence = line.text[: len(line.text) - len(line.text.lstrip(line.text[0]))]
        elif opening := re.search(r"\s(```)\w*$", line.masked):
            line.kind = Kind.VERBATIM
            fence = opening[1]
        elif line.text.startswith("<pre"):
            line.kind = Kind.VERBATIM
            fence = "" if "</pre>" in line.text else "</pre>"
        elif in_session:
            line.kind = Kind.VERBATIM


def _is_underline(line: Line) -> bool:
    if not line.above or not markup.RULE.match(line.text) or line.text[0] in "`$":
        return False
    return line.text != "~~~" or len(line.above.text) <= len(line.text)


def _mark_tables(paragraphs: list[list[Line]]) -> None:
    """A table with borders of `=` goes on past blank lines, until a border comes before one."""
    is_open = False
    for paragraph in paragraphs:
        is_table = is_open
        for line in paragraph:
            is_border = bool(markup.TABLE_BORDER.match(line.text))
            if is_border and "|" in line.text and line.above:
                line.above.kind = Kind.VERBATIM
            if is_border and line.text.startswith("="):
                is_open = line.below is not None
            is_table = is_table or is_border
            if is_table:
                line.kind = Kind.VERBATIM


def _mark_quoted_literals(paragraphs: list[list[Line]]) -> None:
    """After `::`, lines that start with punctuation need no indent to be a literal block."""
    for (*_, opening), paragraph in pairwise(paragraphs):
        is_quoted = paragraph[0].depth == opening.depth and not paragraph[0].text[0].isalnum()
        if is_quoted and opening.text.endswith("::"):
            for line in paragraph:
                line.kind = Kind.VERBATIM


def _nest(lines: list[Line]) -> None:
    around: list[Line] = []
    for line in lines:
        while around and around[-1].depth >= line.depth:
            around.pop()
        if around:
            line.parent = around[-1]
            line.parent.children.append(line)
        around.append(line)


def _classify(lines: list[Line]) -> None:
    title = None  # of the NumPy section that is open
    for line in lines:
        if title and line.depth < title.depth:
            title = None
        if line.kind is not Kind.TEXT:
            continue
        if _is_in_a_code_block(line):
            line.kind = Kind.VERBATIM
        elif line.below and _is_underline(line.below):
            line.kind = line.below.kind = Kind.TITLE
            line.section = line.text.rstrip(":").lower()
            line.is_unmarked = _is_unmarked(line)
            title = line
        elif title and line.depth == title.depth and _lists_names(title.section):
            line.kind = Kind.HEADER
            line.is_unmarked = title.is_unmarked or bool(_NOT_A_NAME.match(line.text))
            if markup.OWN_LINE.match(line.text) and not markup.ADMONITION.match(line.text):
                line.kind = Kind.VERBATIM
        else:
            _classify_by_its_start(line)
            line.is_unmarked = _is_unmarked(line)


def _lists_names(section: str) -> bool:
    return section in markup.ENTRY_SECTIONS | markup.RESULT_SECTIONS | {"see also"}


def _is_in_a_code_block(line: Line) -> bool:
    parent = line.parent
    if parent is None:
        return False
    if parent.kind in (Kind.VERBATIM, Kind.TITLE):
        return True
    if parent.text.endswith("::") and not markup.ADMONITION.match(parent.text):
        return True
    first = parent.children[0]
    if line.above and line.above.parent is parent:
        return line.above.kind is Kind.VERBATIM and line.above.depth == line.depth
    if markup.BULLET.match(line.text) and not parent.text.endswith("::"):
        return False
    if parent.kind is Kind.HEADER:
        return line.depth > first.depth
    if parent.kind is Kind.BULLET and line.depth == parent.depth + parent.head:
        return False
    # In Markdown, what is indented after a blank line is code.
    if first.above is None and parent.kind is Kind.TEXT and line.depth < parent.depth + 4:
        return not _is_in_a_sentence(line)
    if first.above is None:
        return parent.kind is not Kind.FIELD or parent.text.endswith(":")
    return line.depth > first.depth


def _classify_by_its_start(line: Line) -> None:
    name = line.text.removesuffix(":").lower()
    if markup.ADMONITION.match(line.text):
        line.kind = Kind.HEADER
    elif line.text.endswith(":") and name in markup.SECTIONS and line.children:
        line.kind = Kind.HEADER
        line.section = name
    elif marker := markup.FIELD.match(line.masked):
        line.kind, line.head = Kind.FIELD, marker.end()
    elif markup.OWN_LINE.match(line.text) or markup.RULE.match(line.text):
        line.kind = Kind.VERBATIM
    elif marker := markup.BULLET.match(line.text):
        line.kind, line.head = Kind.BULLET, marker.end()
    elif _section_of(line) in markup.ENTRY_SECTIONS:
        if marker := markup.ENTRY.match(line.masked):
            line.kind, line.head = Kind.ENTRY, marker.end()
    elif _is_first_result(line) and (colon := _COLON.search(line.text)):
        line.head = colon.end()  # napoleon takes what is before it for the type


def _section_of(line: Line) -> str:
    return line.parent.section if line.parent else ""


def _is_first_result(line: Line) -> bool:
    if line.parent is None or line.parent.section not in markup.RESULT_SECTIONS:
        return False
    return line.parent.children[0] is line


def _is_unmarked(line: Line) -> bool:
    above, parent = line.above, line.parent
    if parent and parent.is_unmarked:
        return True
    if line.kind is Kind.TEXT:
        return False
    if parent and parent.section and line.depth != parent.children[0].depth:
        return True
    if line.kind is Kind.HEADER and _lists_names(line.section):
        is_indented = parent is not None and parent.kind is Kind.TEXT
        if is_indented or line.section in markup.NOT_IN_NAPOLEON:
            return True
    if line.kind is Kind.BULLET and parent and _is_misread_list(line, parent):
        return True
    if above is None or line.kind is Kind.ENTRY:
        return False
    if above.depth == line.depth:
        return above.kind is Kind.TEXT or above.is_unmarked
    if above is not line.parent:
        return False
    if above.kind is Kind.BULLET:
        return line.depth == above.depth + above.head
    if above.kind is Kind.HEADER:  # a directive's options, or its text goes on
        return above.text.startswith("..") and not above.text.endswith("::")
    return above.kind in _ITEMS and above.head < len(above.text)


def _is_misread_list(bullet: Line, parent: Line) -> bool:
    """Napoleon takes these for the name of a parameter, a type or an exception's first line."""
    if _is_first_result(bullet):
        return ":" in bullet.text
    return parent.section in markup.ENTRY_SECTIONS or _section_of(parent) in ("raise", "raises")


def _is_prose(line: Line) -> bool:
    if line.kind not in (Kind.TEXT, *_ITEMS) or _COLUMNS.search(line.masked):
        return False
    text = line.masked[line.head :]
    if line.kind in (Kind.FIELD, Kind.ENTRY):
        if markup.BULLET.match(text) or line.text.startswith((":type ", ":rtype:", ":vartype ")):
            return False
    elif _is_in_an_example(line) and not _is_in_a_sentence(line):
        return False
    return is_prose("# " + _SENTENCE_GAP.sub(". ", text)) or _continues_a_sentence(line)


def _continues_a_sentence(line: Line) -> bool:
    """Such a line is prose, however many formulas and names it holds."""
    above = line.above
    if line.kind is not Kind.TEXT or above is None or above.hang != line.indent:
        return False
    return bool(_UNFINISHED.search(above.masked)) and not re.match(r"\S+ ?=", line.masked)


def _is_in_an_example(line: Line) -> bool:
    parent = line.parent
    if parent is None:
        return False
    if line.kind is parent.kind is Kind.TEXT and _ANNOUNCES_EXAMPLE.search(parent.text):
        return True
    return parent.section in markup.CODE_SECTIONS or _is_in_an_example(parent)


def _is_in_a_sentence(line: Line) -> bool:
    """Whether its block starts and ends as sentences do."""
    first, last = line.block[0], line.block[-1]
    return bool(_SENTENCE.fullmatch(f"{first.masked[first.head :]} {last.masked}"))


def _has_spacing_escape(line: Line, is_raw: bool) -> bool:
    if line.above and line.above.text.endswith("\\"):
        return True
    return not is_raw and bool(_SPACING_ESCAPE.search(line.text))


def _hang(line: Line, step: str, for_sphinx: bool) -> str | None:
    if line.is_unmarked and for_sphinx:
        return None
    if line.kind is Kind.TEXT:
        return _hang_of_text(line, step, for_sphinx)
    below = line.below
    if below and below.kind is Kind.TEXT and below.depth <= line.depth:
        if below.depth == line.depth and not for_sphinx and below.text[0].islower():
            return line.indent  # its author does not indent the rest of an item
        # With text right under it, a number starts no list in reStructuredText.
        is_numbered = line.kind is Kind.BULLET and line.text[1] != " "
        is_complete = line.text.endswith(".") and not (for_sphinx and is_numbered)
        if below.depth == line.depth and not (line.is_unmarked or is_complete):
            return None
    if line.kind is Kind.BULLET:
        aligned = line.indent + " " * line.head
        if below is None or below.parent is not line or below.depth == line.depth + line.head:
            return aligned
        if for_sphinx:
            return None
        return below.indent if below.kind is Kind.TEXT else aligned
    if not line.children:
        return line.indent + step
    # The least indented line sets the margin of all the others.
    margin = line.children[-1]
    if line.text.endswith("::") or margin.depth != line.children[0].depth:
        return None
    return margin.indent


def _step(lines: list[Line], width: LineWidth) -> str:
    """How much further its author indents the rest of an entry, unless that is to align it."""
    for line in lines:
        below = line.below
        if line.kind in (Kind.FIELD, Kind.ENTRY) and below and below.parent is line:
            step = below.indent.removeprefix(line.indent)
            if len(step) <= 4 and below.kind is Kind.TEXT:
                return step
    return width.step("".join(line.indent for line in lines))


def _hang_of_text(line: Line, step: str, for_sphinx: bool) -> str | None:
    if _section_of(line) in markup.ENTRY_SECTIONS:  # an entry in a form that is not known
        return None
    below, above, parent = line.below, line.above, line.parent
    # A later line with less of an indent makes this one a quote, or the start of a definition.
    if for_sphinx and parent and parent.children[-1].depth < line.depth:
        return None
    if below and below.parent is line:
        is_term = above is None or above.depth != line.depth or above.kind is not Kind.TEXT
        if above is line.parent and above and above.kind in _ITEMS:
            is_term = above.head >= len(above.text)
        if is_term and for_sphinx:  # a term must be one line
            return None
        if below.kind is Kind.TEXT and not line.text.endswith(":"):
            return None if for_sphinx else below.indent
    if _is_one_of_several_results(line):
        return None if for_sphinx else line.indent + step
    return line.indent


def _is_one_of_several_results(line: Line) -> bool:
    if _section_of(line) not in markup.RESULT_SECTIONS or not markup.ENTRY.match(line.masked):
        return False
    neighbours = [each for each in (line.above, line.below) if each and each.depth == line.depth]
    return any(markup.ENTRY.match(each.masked) for each in neighbours)
