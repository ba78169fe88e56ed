"""Merging the branch's edits to a config with the migration's, where the two merely touch."""

import configparser
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from ruffshift.config import toml, yaml_edit
from ruffshift.model import UserError

_Edit = tuple[int, int, tuple[str, ...]]  # lines of the base, and what replaces them
_Fact = tuple[str, ...]  # the keys that lead to a value, and the value


def merged(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' lines, provided that the result says just what the two sides say."""
    parse = _parser(path.rpartition("/")[2], path)
    if parse is None:
        return None
    try:
        texts = [side.decode() for side in (base, ours, theirs)]
        was, one, other = (set(_facts(parse(text.removeprefix("\ufeff")))) for text in texts)
    except _UNPARSABLE:
        return None
    wanted = (one & other) | (one - was) | (other - was)
    lines, *sides = (text.splitlines(keepends=True) for text in texts)
    first, second = (_edits(lines, side) for side in sides)
    # Where both add lines at one place, only the meaning can tell which go first.
    for edits in (second + first, first + second):
        text = _applied(lines, edits)
        try:
            if text is not None and set(_facts(parse(text.removeprefix("\ufeff")))) == wanted:
                return text.encode()
        except _UNPARSABLE:
            continue
    return None


_UNPARSABLE = (ValueError, UserError, configparser.Error)


def _parser(name: str, path: str) -> Callable[[str], Any] | None:
    if name.endswith(".toml"):
        return partial(toml.parse, path=path)
    if name.startswith(".pre-commit-config"):
        return partial(yaml_edit.parse, path=path)
    if name.endswith((".cfg", ".ini", ".flake8")):
        return _ini
    if re.search(r"(requirements|constraints).*\.(txt|in)$|\.git-blame-ignore-revs$", path):
        return _requirements
    return None


def _ini(text: str) -> dict[str, dict[str, list[str]]]:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return {name: {k: v.split("\n") for k, v in parser[name].items()} for name in parser}


def _requirements(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _facts(data: Any, keys: _Fact = ()) -> Iterator[_Fact]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _facts(value, (*keys, str(key)))
    elif isinstance(data, list):
        for value in data:
            name = value.get("repo") or value.get("id") if isinstance(value, dict) else ""
            yield from _facts(value, (*keys, str(name)))
    else:
        yield (*keys, repr(data))


def _edits(base: list[str], side: list[str]) -> list[_Edit]:
    opcodes = SequenceMatcher(None, base, side, autojunk=False).get_opcodes()
    return [(a, b, tuple(side[c:d])) for kind, a, b, c, d in opcodes if kind != "equal"]


def _applied(base: list[str], edits: list[_Edit]) -> str | None:
    """None if two edits overlap."""
    lines: list[str] = []
    position = 0
    for start, stop, new in sorted(dict.fromkeys(edits), key=lambda edit: edit[:2]):
        if start < position:
            return None
        lines += [*base[position:start], *new]
        position = stop
    return "".join([*lines, *base[position:]])
