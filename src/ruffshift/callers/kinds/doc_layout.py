"""Which parts of a Markdown or reST page are code, and which are meant for contributors."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.paths import name_of
from ruffshift.source.source import Span

_PAGE = re.compile(
    r"(?i)\.(md|mdx|markdown|rst)$|(^|/)(contributing|hacking|readme|development)(\.txt)?$"
)
_HISTORY = re.compile(
    r"(?i)change[-_ ]?logs?|(?<![a-z])(changes|history|news|newsfragments|releases|blogs?|_posts"
    r"|adrs?)(?![a-z])|release[-_ ]?notes?|what.?s[-_ ]?new|\.changeset"
)
_FOR_CONTRIBUTORS = re.compile(
    r"(?i)contribut|develop|hacking|maintain|cheat.?sheet|pull.?request|cod(e|ing).?(style|standard"
    r"|quality|format|convention|guideline)|style.?(guide|check)|(?<![a-z])(dev|lint\w*)(?![a-z])"
    r"|贡献|开发|貢献|開発"
)
_FOR_AGENTS = re.compile(r"(?i)(agents|claude|gemini|copilot-instructions|testing|releasing)\.\w+")
_README_HEADING = re.compile(r"(?i)(?<![a-z])(format\w*|style|test\w*|checks|pre-commit)(?![a-z])")
_HISTORY_HEADING = re.compile(r"(?i)\W*(change ?log|changes|(release )?history|release notes)\W*")
_LINE = re.compile(r"[^\r\n\ufeff]+|(?<=\n)(?=\r?\n)")
_FENCE = re.compile(r"\s*(?:[-*] |\d+\. )?(`{3,}+|~{3,}+)\s*+\{?\.?([\w-]*+)\}? *+([\w-]*+)[^`]*")
_DIRECTIVE = re.compile(r"\s*\.\. +(?:code|code-block|sourcecode|prompt):: *([\w-]*).*")
_UNDERLINE = re.compile(r"([=\-~^\"'#*+`_.])\1{2,}")


class Line(NamedTuple):
    span: Span  # without its line end
    is_for_contributors: bool
    block: int | None = None  # where its block of code starts, if it is in one
    language: str = ""


def is_page(path: str) -> bool:
    return bool(_PAGE.search(path)) and not is_history(path)


def is_history(path: str) -> bool:
    return bool(_HISTORY.search(path))


def lines(path: str, text: str) -> list[Line]:
    spans = [Span(*line.span()) for line in _LINE.finditer(text)]
    written = [text[start:end] for start, end in spans]
    is_markdown = not path.lower().endswith(".rst")
    blocks = list(_markdown_blocks(written) if is_markdown else _rest_blocks(written))
    is_readme = name_of(path).lower().startswith("readme")
    whole_page = bool(_FOR_CONTRIBUTORS.search(path) or _FOR_AGENTS.fullmatch(name_of(path)))

    found = []
    sections = [(0, whole_page)]  # the level of each open one, and whom it is for
    underlines = ["=", "-"] if is_markdown else []
    for index, (span, block) in enumerate(zip(spans, blocks, strict=True)):
        following = "".join(written[index + 1 : index + 2]).rstrip()
        level, title = 0, written[index]
        if block is None and is_markdown and (hashes := re.match(r"#{1,6}(?= )", title)):
            level = len(hashes[0])
        elif block is None and title[:1].strip() and _UNDERLINE.fullmatch(following):
            if following[0] not in underlines and not is_markdown:
                underlines.append(following[0])
            if following[0] in underlines:
                level = underlines.index(following[0]) + 1
        if level:
            sections = [section for section in sections if section[0] < level]
            opens = _FOR_CONTRIBUTORS.search(title) or (is_readme and _README_HEADING.search(title))
            # A page's title may name the project, whatever that does.
            is_for_them = sections[-1][1] or (bool(opens) and (len(sections) > 1 or level > 1))
            sections.append((level, is_for_them and not _HISTORY_HEADING.fullmatch(title)))
        found.append(Line(span, sections[-1][1], *(block or (None, ""))))
    return found


def _markdown_blocks(written: list[str]) -> Iterator[tuple[int, str] | None]:
    """For each line, the first line of its block and the language."""
    block = None
    fence = ""
    previous = ""
    for index, line in enumerate(written):
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                block, fence = None, ""
            yield block
        elif opening := _FENCE.fullmatch(line):
            fence, language = opening[1], opening[2].lower()
            if language.startswith("code"):  # as in MyST's {code-block} bash
                language = opening[3].lower()
            block = index, language
            yield None
        else:
            is_code = line.startswith(("    ", "\t")) and not re.match(r"\s*([-*<\[]|\d+\.)", line)
            if not is_code or "`" in line:
                block = None
            elif not previous.strip():
                block = index, ""
            yield block
        previous = line


def _rest_blocks(written: list[str]) -> Iterator[tuple[int, str] | None]:
    block = None
    outer_indent = 0
    for index, line in enumerate(written):
        indent = len(line) - len(line.lstrip())
        if block and (indent > outer_indent or not line.strip()):
            yield block
            continue
        yield None
        block = None
        outer_indent = indent
        if directive := _DIRECTIVE.fullmatch(line):
            block = index, directive[1].lower()
        elif line.rstrip().endswith("::") and not line.lstrip().startswith(".."):
            block = index, ""
            outer_indent = len(line) - len(re.sub(r"^\s*([-*]|[\d#]+\.)?\s*", "", line))
