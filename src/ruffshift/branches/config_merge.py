"""Merging the branch's edits to a config with the migration's, where the two merely touch."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import Any

from ruffshift.config import ini, toml, yaml_edit
from ruffshift.config.requirements import is_pip_file
from ruffshift.model import UserError
from ruffshift.paths import name_of
from ruffshift.text import BOM, Edit, apply_edits

_Fact = tuple[str, ...]  # the keys that lead to a value, and then the value
_ConfigParser = Callable[[str, str], Any]  # takes a text and its path


def merged(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' lines, provided that the result says just what the two sides say."""
    parse = _parser_for(path)
    if parse is None:
        return None
    try:
        base_text, our_text, their_text = base.decode(), ours.decode(), theirs.decode()
        base_facts = set(_facts(parse(base_text, path)))
        our_facts = set(_facts(parse(our_text, path)))
        their_facts = set(_facts(parse(their_text, path)))
    except (ValueError, UserError):
        return None
    added = (our_facts | their_facts) - base_facts
    wanted = (our_facts & their_facts) | added

    our_edits = _line_edits(base_text, our_text)
    their_edits = _line_edits(base_text, their_text)
    # Where both add lines at one place, only the meaning can tell which go first.
    for both_sides in (their_edits + our_edits, our_edits + their_edits):
        edits = list(dict.fromkeys(both_sides))  # an edit that both made counts once
        if _overlap(edits):
            return None
        text = apply_edits(base_text, edits)
        try:
            if set(_facts(parse(text, path))) == wanted:
                return text.encode()
        except (ValueError, UserError):
            continue
    return None


def _parser_for(path: str) -> _ConfigParser | None:
    if path.endswith(".toml"):
        return toml.parse
    if name_of(path).startswith(".pre-commit-config"):
        return yaml_edit.parse
    if path.endswith((".cfg", ".ini", ".flake8")):
        return _parse_ini
    if is_pip_file(path):
        return _parse_lines
    return None


def _parse_ini(text: str, path: str) -> dict[str, dict[str, list[str]]]:
    """Each line of a value is a fact of its own, so both sides can add to one list."""
    sections = {}
    for name, options in ini.parse(text, path, strict=True).items():
        sections[name] = {key: value.split("\n") for key, value in options.items()}
    return sections


def _parse_lines(text: str, path: str) -> list[str]:
    return [line.strip() for line in text.removeprefix(BOM).splitlines() if line.strip()]


def _facts(data: Any, keys: _Fact = ()) -> Iterator[_Fact]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _facts(value, (*keys, str(key)))
    elif isinstance(data, list):
        for value in data:
            yield from _facts(value, (*keys, _key_in_list(value)))
    else:
        yield (*keys, repr(data))


def _key_in_list(value: Any) -> str:
    """Its place would change as the other side adds items, so a hook goes by its name."""
    if isinstance(value, dict):
        return str(value.get("repo") or value.get("id"))
    return ""


def _line_edits(base: str, side: str) -> list[Edit]:
    base_lines, side_lines = base.splitlines(keepends=True), side.splitlines(keepends=True)
    offsets = [0, *accumulate(map(len, base_lines))]
    matcher = SequenceMatcher(None, base_lines, side_lines, autojunk=False)
    edits = []
    for kind, start, stop, side_start, side_stop in matcher.get_opcodes():
        if kind != "equal":
            edits.append((offsets[start], offsets[stop], "".join(side_lines[side_start:side_stop])))
    return edits


def _overlap(edits: list[Edit]) -> bool:
    return any(start < end for (_, end, _), (start, _, _) in pairwise(sorted(edits)))
