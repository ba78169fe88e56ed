"""Badges that name an old tool as the project's style. The first on a page becomes ruff's."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.kinds import doc_layout
from ruffshift.source.source import Span
from ruffshift.text import Edit, line_end, line_start
from ruffshift.workspace.tree import Tree

_HOME = "https://github.com/astral-sh/ruff"
_IMAGE = (
    "https://img.shields.io/endpoint"
    "?url=https://raw.githubusercontent.com/astral-sh/ruff/main/assets/badge/v2.json"
)
_STATIC_BADGE = re.compile(r"(?:shields\.io|badgen\.net)/badge/([^-/?]*)[-/]([^-/?]*)[-/]")
_ABOUT_STYLE = re.compile(r"style|format|lint|import|code|check")

_TARGET = r"(?:\(([^()\n]{1,500})\)|\[([^\[\]\n]{1,100})\])"
_MARKDOWN_IMAGE = rf"!\[[^\[\]\n]{{0,200}}\]{_TARGET}"
_MARKDOWN = re.compile(rf"(\[)?{_MARKDOWN_IMAGE}(?(1)\]{_TARGET})")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]\n]+)\]: *(\S+).*\n?")
_HTML = re.compile(r"(?i)(<a\s[^<>]*>\s*)?<img\s[^<>]*>(?(1)\s*</a>)")
_ATTRIBUTE = re.compile(r"""(?i)\b(href|src|alt|title)=(["'])(.*?)\2""")
_REST = re.compile(
    r"(?m)^\ufeff?([ \t]*)\.\. +(?:\|([^|\n]+)\| +)?image:: *(\S+)[ \t\r]*(?:\n|\Z)"
    r"(?:\1[ \t]+:.*(?:\n|\Z))*"
)
_REST_OPTION = re.compile(r":(target|alt): *([^\r\n]*)")
_NEW_VALUE = {"href": _HOME, "target": _HOME, "src": _IMAGE, "alt": "Ruff", "title": "Ruff"}


class _Badge(NamedTuple):
    start: int
    image: str
    as_ruff: list[Edit]
    as_nothing: list[Edit]


def edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    if "/badge/" not in text:
        return []
    gone = [name for name in changes.tools if name not in changes.kept_tools]
    prose = _without_code(path, text)
    badges = sorted([*_in_markdown(prose), *_in_html(prose), *_in_rest(prose)])
    has_ruff = any(re.search(r"(?i)[/-]ruff[/-]", badge.image) for badge in badges)
    found: list[Edit] = []
    for badge in badges:
        if _names_one_of(badge.image, gone):
            found += badge.as_nothing if has_ruff else badge.as_ruff
            has_ruff = True
    return found


def _without_code(path: str, text: str) -> str:
    """A badge in a block of code is there to be copied."""
    characters = list(text)
    for line in doc_layout.lines(path, text):
        if line.block is not None:
            start, end = line.span
            characters[start:end] = " " * (end - start)
    return "".join(characters)


def _names_one_of(image: str, tools: Collection[str]) -> bool:
    """Its address ends in a label, a message and a colour, which may be black."""
    parts = _STATIC_BADGE.search(image)
    if parts is None:
        return False
    label, message = (unquote(part).lower().replace("_", " ").strip() for part in parts.groups())
    return message in tools and bool(_ABOUT_STYLE.search(label))


def _in_markdown(text: str) -> Iterator[_Badge]:
    definitions = {found[1].lower(): found for found in _DEFINITION.finditer(text)}
    lowered = text.lower()
    for badge in _MARKDOWN.finditer(text):
        opening, image, image_label, _, link_label = badge.groups(default="")
        if definition := definitions.get(image_label.lower()):
            image = definition[2]
        if "badge" not in image:
            continue
        unused = []
        for label in (image_label.lower(), link_label.lower()):
            uses = lowered.count(f"[{label}]") - badge[0].lower().count(f"[{label}]")
            if label in definitions and uses == 1:
                unused.append((*definitions[label].span(), ""))
        new = f"![Ruff]({_IMAGE})"
        if opening:
            new = f"[{new}]({_HOME})"
        removal = _with_its_space(text, *badge.span())
        yield _Badge(
            badge.start(), image, [(*badge.span(), new), *unused], [(*removal, ""), *unused]
        )


def _in_html(text: str) -> Iterator[_Badge]:
    for badge in _HTML.finditer(text):
        image = ""
        as_ruff = []
        for attribute in _ATTRIBUTE.finditer(text, *badge.span()):
            name = attribute[1].lower()
            as_ruff.append((*attribute.span(3), _NEW_VALUE[name]))
            if name == "src":
                image = attribute[3]
        yield _Badge(badge.start(), image, as_ruff, [(*_with_its_space(text, *badge.span()), "")])


def _in_rest(text: str) -> Iterator[_Badge]:
    for badge in _REST.finditer(text):
        as_ruff = [(*badge.span(3), _IMAGE)]
        for option in _REST_OPTION.finditer(text, badge.end(3), badge.end()):
            as_ruff.append((*option.span(2), _NEW_VALUE[option[1]]))
        start, end = badge.start(1), badge.end()
        if text.endswith(("\n\n", "\n\r\n"), 0, start) and text.startswith(("\n", "\r\n"), end):
            end = line_end(text, end)
        as_nothing = [(start, end, "")]
        if badge[2] and "badge" in badge[3]:
            name = re.escape(badge[2])
            for use in re.finditer(rf"(?i)\|{name}\|(_?)(?! +image::)", text):
                as_nothing.append((*_with_its_space(text, *use.span()), ""))
                if use[1]:  # it links to the old tool through a target of the same name
                    as_ruff.append((*use.span(1), ""))
        yield _Badge(start, badge[3], as_ruff, as_nothing)


def _with_its_space(text: str, start: int, end: int) -> Span:
    lines = Span(line_start(text, start), line_end(text, end))
    before, after = text[lines.start : start], text[end : lines.end]
    if not (before + after).strip():
        return lines
    if before.strip() and before.endswith(" "):
        return Span(start - 1, end)
    return Span(start, end + after.startswith(" "))
