"""The lines that coverage.py is told to leave out."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import translate
from typing import Any

from ruffshift.config import ini, toml, toml_edit
from ruffshift.model import UserError
from ruffshift.paths import name_of, parent, relative_to, within
from ruffshift.readers.pattern import Pattern
from ruffshift.text import apply_edits

_CONFIG = re.compile(r"pyproject\.toml|setup\.cfg|tox\.ini|.*coveragerc.*|\.?coverage\.(ini|toml)")
_KEYS = ("exclude_lines", "exclude_also", "partial_branches", "partial_also")
_REGEX_PIECE = re.compile(r"""\[\^?\]?(?>[^]\\]|\\.)*+\]|\\.|#\w|.""", re.S)
_HAS_ONE_LAYOUT = re.compile(r"(?:def|raise|class) \w+|if [\w.\\]+:|@[\w.\\()?]+")
_ANY_QUOTE = "['\"]"


def is_config(path: str) -> bool:
    return bool(_CONFIG.fullmatch(name_of(path)))


def patterns(path: str, text: str) -> Iterator[Pattern]:
    if "coverage" not in path + text:
        return
    sections = _sections(path, text)
    omitted = _listed(sections, "run", "omit") + _listed(sections, "report", "omit")

    is_omitted = re.compile("|".join(map(translate, omitted)) or "(?!)").match

    def reads(source: str) -> bool:
        if not source.endswith(".py") or not within(source, parent(path)):
            return False
        inside = relative_to(source, parent(path))
        return not (is_omitted(inside) or is_omitted(f"/{inside}"))

    for key in _KEYS:
        for expression in _listed(sections, "report", key):
            if _HAS_ONE_LAYOUT.fullmatch(expression):
                continue
            # A body of `...` moves up to its `def`, where it is no longer a line to be covered.
            if r"\.\.\." not in expression or re.search(r"\w{3}", expression):
                yield Pattern(path, expression, reads)


def _sections(path: str, text: str) -> Any:
    if not path.endswith(".toml"):
        with suppress(UserError):
            sections = ini.parse(text, path, strict=True)  # a `#` is part of a pattern
            return {name.removeprefix("coverage:"): values for name, values in sections.items()}
        return {}
    with suppress(UserError):
        data = toml.parse(text, path)
        return toml.lookup(data, ("tool", "coverage"), data)
    return {}


def _listed(sections: Any, section: str, key: str) -> list[str]:
    value = toml.lookup(sections, (section, key), [])
    if isinstance(value, str) and key == "omit":
        value = value.replace(",", "\n")
    if isinstance(value, str):
        value = [line.strip() for line in value.splitlines()]
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str) and item]


def for_either_style(expression: str) -> str:
    """The same, for either kind of quote and with or without a space after `#`."""

    def widen(piece: re.Match[str]) -> str:
        if piece[0].removeprefix("\\") in ("'", '"'):
            return _ANY_QUOTE
        if piece[0].startswith("#") and piece[0] != "#":
            return f"# *{piece[0][1]}"
        return piece[0]

    widened = _REGEX_PIECE.sub(widen, expression)
    return widened.replace(f"{_ANY_QUOTE}__main__{_ANY_QUOTE}", ".__main__.")  # as its docs do


def replace_patterns(path: str, text: str, new: Mapping[str, str]) -> str:
    """The config, with a new pattern in place of each old one."""
    edits = []
    if path.endswith(".toml"):
        for entry in toml.statements(text):
            if entry.key[-1] not in _KEYS or not text.startswith("[", entry.value_start):
                continue
            for start, end in toml_edit.array_items(text, entry):
                old = toml.parse(f"item = {text[start:end]}", path)["item"]
                if isinstance(old, str) and old in new:
                    edits.append((start, end, toml.render(new[old])))
        return apply_edits(text, edits)
    for section in ("report", "coverage:report"):
        for key in _KEYS:
            start, end = ini.span_of_value(text, section, key)
            for line in re.compile(r"\S(?:[^\r\n]*\S)?").finditer(text, start, end):
                edits.append((*line.span(), new.get(line[0], line[0])))
    return apply_edits(text, edits)
