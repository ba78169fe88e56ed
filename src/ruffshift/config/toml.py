"""Reading TOML: its data, and where in the text each key stands."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ruffshift.config.reading import MAX_DEPTH, too_deep
from ruffshift.model import UserError
from ruffshift.text import BOM

Key = tuple[str, ...]
Table = dict[str, Any]

_LINE_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'"""
_STRING = rf'''"""(?>[^"\\]|\\.|"(?!""))*+"{{3,5}}|\'\'\'.*?\'{{3,5}}|{_LINE_STRING}'''
_KEY_PART = rf"[\w-]+|{_LINE_STRING}"
_KEY = rf"(?:{_KEY_PART})(?:[ \t]*\.[ \t]*(?:{_KEY_PART}))*"
_START = rf"(?>\s|{BOM}|#[^\n]*)*+(?:(\[\[?[ \t]*({_KEY})[ \t]*\]\]?)|({_KEY})[ \t]*=[ \t]*)"
_VALUE_PIECE = rf"""{_STRING}|#[^\r\n]*|[\[\]{{}},\n]|[^\s\[\]{{}},#"']+"""


class TomlEntry(NamedTuple):
    """A table header, or a key with its value."""

    key: Key  # from the top of the document
    table: Key  # of the header that it stands under
    start: int
    value_start: int  # equals `value_end` for a header
    value_end: int
    end: int  # past the line break
    comments: tuple[str, ...]  # inside the value and after it

    @property
    def is_header(self) -> bool:
        return self.value_start == self.value_end


class InvalidError(UserError):
    pass


@lru_cache(maxsize=16)
def parse(text: str, path: str) -> Table:
    """The result is shared between callers: change only a `copied` one."""
    try:
        data = tomllib.loads(text.removeprefix(BOM))
    except tomllib.TOMLDecodeError as error:
        way_out = "Correct it, and try again."
        if re.search(r"^<{7} ", text, re.M):
            way_out = "Resolve its merge conflict; `ruffshift check` does, among parked entries."
        raise InvalidError(f"is not valid TOML: {error}", way_out, path) from None
    except RecursionError:
        raise too_deep(path) from None
    if _nests_deeper(data, MAX_DEPTH):
        raise too_deep(path)
    return data


def _nests_deeper(data: Any, levels: int) -> bool:
    if isinstance(data, dict):
        data = list(data.values())
    if not isinstance(data, list):
        return False
    return levels == 0 or any(_nests_deeper(item, levels - 1) for item in data)


def copied(data: Any) -> Any:
    """Several times as quick as `deepcopy`, which matters with thousands of entries."""
    if isinstance(data, dict):
        return {key: copied(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(copied, data))
    return data


def lookup(data: Any, key: Sequence[str], default: Any = None) -> Any:
    for part in key:
        if not isinstance(data, Mapping) or part not in data:
            return default
        data = data[part]
    return data


@lru_cache(maxsize=16)
def statements(text: str) -> Sequence[TomlEntry]:
    """The statements of a valid document, in order."""
    found = []
    table: Key = ()
    position = 0
    starts = re.compile(_START)
    while match := starts.match(text, position):
        if match[1]:
            start = match.start(1)
            key = table = _split_key(match[2])
        else:
            start = match.start(3)
            key = table + _split_key(match[3])
        value_end = match.end()
        comments = []
        position = len(text)
        for piece, depth in pieces(text, match.end()):
            if piece[0] == "\n" and not depth:
                position = piece.end()
                break
            if piece[0][0] == "#":
                comments.append(piece[0])
            else:
                value_end = piece.end()
        found.append(TomlEntry(key, table, start, match.end(), value_end, position, (*comments,)))
    return found


def pieces(text: str, start: int) -> Iterator[tuple[re.Match[str], int]]:
    """The tokens from `start` on, each with the bracket depth after it."""
    depth = 0
    for piece in re.compile(_VALUE_PIECE, re.S).finditer(text, start):
        if piece[0] in "[{":
            depth += 1
        elif piece[0] in "]}":
            depth -= 1
        yield piece, depth


def _split_key(text: str) -> Key:
    return tuple(map(_unquote, re.findall(_KEY_PART, text)))


def _unquote(part: str) -> str:
    if "\\" in part:
        return str(tomllib.loads(f"k = {part}")["k"])
    if part[0] in "\"'":
        return part[1:-1]
    return part


def render_key(key: Sequence[str]) -> str:
    return ".".join(map(_render_key_part, key))


def _render_key_part(part: str) -> str:
    if re.fullmatch(r"[\w-]+", part, re.ASCII):
        return part
    return render(part)


def render(value: Any) -> str:
    """A value on one line. The hook writes with this, and cannot afford to import tomlkit."""
    if isinstance(value, Mapping) and value:
        pairs = ", ".join(f"{render_key([key])} = {render(item)}" for key, item in value.items())
        return f"{{ {pairs} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(render, value))}]"
    # JSON's scalars are TOML's, except that TOML forbids a raw DEL.
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
