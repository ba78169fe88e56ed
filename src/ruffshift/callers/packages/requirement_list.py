"""A list of requirements in any kind of file, and editing it so that no other byte changes."""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ruffshift.config import toml, toml_edit
from ruffshift.config.requirements import package_name
from ruffshift.source.source import Span
from ruffshift.text import BOM, line_end, line_start, remove_block, splice

_OPENING = re.compile(r"""[a-zA-Z]{0,2}((?:\\?["'])+)""")
_REST_OF_LINE = re.compile(r"([ \t]*,)?[ \t]*(#[^\r\n]*)?(?=\r?\n|\Z)")
_OWN_PREFIX = re.compile(r"[ \t]*(-[ \t]+)?")


class Purpose(Enum):
    DEVELOPMENT = auto()
    RUN_TIME = auto()  # the project's users get it
    UNSTATED = auto()  # it may be either, as an application's requirements.txt is
    CONSTRAINTS = auto()  # it installs nothing
    COMPILED = auto()  # a locker wrote it


class Requirement(NamedTuple):
    text: str  # as pip would be given it
    span: Span  # with its quotes
    condition: str = ""  # what stands before it on its line, as tox's `lint: ` does

    @property
    def name(self) -> str:
        return package_name(self.text.rpartition("::")[2])  # conda's channel comes first

    @property
    def marker(self) -> str:
        return self.text.partition(";")[2].strip()


class RequirementList(NamedTuple):
    path: str
    purpose: Purpose
    items: Sequence[Requirement]
    labels: Collection[str] = ()  # the extras or groups that install it
    separator: str = ""  # between two items; none where each has a line
    table: toml.Key | None = None  # where each is a key, as with Poetry
    channel: str = ""  # that conda must be told, to find ruff

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.items]


def respelled(written: str, new: str, keeps_marker: bool = True) -> str:
    """Another requirement, in the quotes of the one that is written."""
    opening = _OPENING.match(written)
    quote = opening[1] if opening else ""
    marker = re.search(r"[ \t]?;.*", written, re.S)
    if marker and keeps_marker:
        return f"{quote}{new.partition(';')[0]}{marker[0]}"
    if '"' in quote:  # a marker has quotes of its own
        new = new.replace('"', "'")
    return f"{quote}{new}{quote}"


def replaced(text: str, item: Requirement, new: str, keeps_marker: bool = True) -> str:
    """The comment beside it goes too, unless the package is the same."""
    start, end = item.span
    rest = _REST_OF_LINE.match(text, end)
    is_about_it = has_own_start(text, item) or not (rest and rest[1])
    if rest and rest[2] and is_about_it and item.name != package_name(new):
        text = splice(text, end + len(rest[1] or ""), rest.end())
    return splice(text, start, end, respelled(text[start:end], new, keeps_marker))


def added_after(text: str, listed: RequirementList, item: Requirement, new: str) -> str:
    start, end = item.span
    new = respelled(text[start:end], new, keeps_marker=False)
    prefix = text[line_start(text, start) : start - len(item.condition)]
    rest = _REST_OF_LINE.match(text, end)
    if listed.separator and rest and not rest[1] and has_own_start(text, item):
        text = splice(text, rest.end(), rest.end(), f"\n{prefix}{new}")
        return splice(text, end, end, listed.separator)
    if listed.separator and not (rest and rest[1] and has_own_start(text, item)):
        return splice(text, end, end, f"{listed.separator} {new}")
    if not has_own_start(text, item):  # it stands beside its key
        prefix = _next_indent(text, end) or " " * len(prefix)
    at = rest.end() if rest else end
    return splice(text, at, at, f"\n{prefix}{item.condition}{new}{listed.separator}")


def added_before(text: str, listed: RequirementList, item: Requirement, new: str) -> str:
    start, end = item.span
    new = respelled(text[start:end], new, keeps_marker=False)
    prefix = text[line_start(text, start) : start].removeprefix(BOM)
    if listed.separator and not (has_own_start(text, item) and _REST_OF_LINE.match(text, end)):
        return splice(text, start, start, f"{new}{listed.separator} ")
    if not has_own_start(text, item):  # it stands beside its key
        prefix = _next_indent(text, end) or " " * len(prefix)
    return splice(text, start, start, f"{new}{listed.separator}\n{prefix}")


def removed(text: str, listed: RequirementList, item: Requirement) -> str:
    start, end = item.span
    rest = _REST_OF_LINE.match(text, end)
    following = None
    if listed.separator:
        following = re.compile(rf"(?>\s|#[^\n]*+)*+{listed.separator}[ \t]*").match(text, end)
    if rest and has_own_start(text, item) and (rest[1] or not following):
        return remove_block(text, line_start(text, start), line_end(text, end))
    if not listed.separator:  # it stands beside its key
        start = len(text[: start - len(item.condition)].rstrip(" \t"))
        return splice(text, start, rest.end() if rest else end)
    if following:
        end = following.end()
    before = text[:start].rstrip(" \t")
    if text.startswith(")", end):  # a tuple of one needs its comma
        start = len(before)
    elif not following and before.endswith(listed.separator):
        start = len(before) - 1
    elif text[end : end + 1] in "\r\n":
        start = len(before)
    return splice(text, start, end)


def with_table_changed(
    text: str, listed: RequirementList, gone: Collection[str], ruff: object
) -> str:
    """`ruff` is its new value, or None."""
    assert listed.table is not None
    spellings = {
        package_name(key): key for key in toml.lookup(toml.parse(text, listed.path), listed.table)
    }
    if ruff is not None:
        key = (*listed.table, spellings.get("ruff", "ruff"))
        if isinstance(toml.lookup(toml.parse(text, listed.path), key), dict):
            key = (*key, "version")
            ruff = toml.lookup(ruff, ["version"], ruff)
        text = toml_edit.set_value(text, listed.path, key, ruff)
    for name in gone:
        text = toml_edit.delete(text, listed.path, (*listed.table, spellings[name]))
    return text


def has_own_start(text: str, item: Requirement) -> bool:
    start = item.span.start - len(item.condition)
    return bool(_OWN_PREFIX.fullmatch(text, line_start(text, start), start))


def _next_indent(text: str, offset: int) -> str:
    indent = re.compile(r"[ \t]+(?=\S)").match(text, line_end(text, offset))
    return indent[0] if indent else ""
