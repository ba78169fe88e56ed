"""Where release tools and build backends look for the version."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from ruffshift.config import ini, toml
from ruffshift.model import UserError
from ruffshift.paths import join, name_of, parent
from ruffshift.readers.pattern import Needs, Pattern

_CONFIG = re.compile(r"pyproject\.toml|setup\.cfg|\.?(?:bumpver\w*|tbump|cz|releaserc)\.\w+")
_TOOL = re.compile(r"bumpver|tbump|commitizen|semantic_release|hatch|pdm|scikit-build")
_FILE_KEYS = ("filename", "glob", "src", "path", "input")
_PATTERN_KEYS = ("search", "pattern", "regex")
_FILES_WITH_PATTERNS = ("version_files", "version_pattern", "version_patterns")  # as `file:regex`
_FIELD = re.compile(r"(?<!\{)\{[A-Za-z_$][^{}]*\}")
_ANY_VALUE = r"""[^\s'"]+"""


def is_config(path: str) -> bool:
    return bool(_CONFIG.fullmatch(name_of(path)))


def patterns(path: str, text: str) -> Iterator[Pattern]:
    if not _TOOL.search(path + text):
        return
    for files, search in _searches(_settings(path, text), None):
        wanted = join(parent(path), files.strip())

        def reads(source: str, wanted: str = wanted) -> bool:
            return fnmatchcase(source, wanted) or fnmatchcase(source, wanted.replace("**/", ""))

        # Some tools take it for text and some for a regex. The wrong reading matches nothing.
        pieces = _FIELD.split(search.strip())
        as_text = [re.escape(piece.replace("{{", "{").replace("}}", "}")) for piece in pieces]
        yield Pattern(path, _ANY_VALUE.join(as_text).replace("\\\n", r"\n[ \t]*"), reads)
        yield Pattern(path, _ANY_VALUE.join(pieces), reads, Needs.GROUPS)


def _settings(path: str, text: str) -> Any:
    """Those of the tools above, in the shape that they have in TOML."""
    data: Any = {}
    with suppress(UserError):  # its tool could not read it either
        if path.endswith(".toml"):
            data = toml.parse(text, path)
        elif path.endswith((".json", ".yaml", ".yml")):
            from ruffshift.config import yaml_edit

            data = yaml_edit.parse(text, path)
        else:
            return _from_ini(text)
    if name_of(path) == "pyproject.toml" and isinstance(data.get("tool"), dict):
        return [table for name, table in data["tool"].items() if _TOOL.match(name)]
    return data


def _from_ini(text: str) -> list[dict[str, Any]]:
    sections = ini.parse_if_valid(text)
    tables: list[dict[str, Any]] = []
    for name, values in sections.items():
        if named := re.fullmatch(r"bumpversion:(?:file|glob)[^:]*:(.+)", name):
            tables.append({**sections.get("bumpversion", {}), **values, "filename": named[1]})
        elif name == "bumpver:file_patterns":
            tables.append({"file_patterns": values})
        elif _TOOL.search(name):
            tables.append(dict(values))
    return tables


def _searches(data: Any, inherited: Any) -> Iterator[tuple[str, str]]:
    """Each glob of files, with what is looked for in them."""
    if isinstance(data, list):
        for item in data:
            yield from _searches(item, inherited)
    if not isinstance(data, Mapping):
        return
    search = _first_string(data, _PATTERN_KEYS) or inherited
    if search and (files := _first_string(data, _FILE_KEYS)):
        yield files, search
    for key, value in data.items():
        if key in _FILES_WITH_PATTERNS:
            for item in _strings(value):
                files, _, expression = item.partition(":")
                if expression:
                    yield files, expression
        elif key == "file_patterns" and isinstance(value, Mapping):
            for files, listed in value.items():
                yield from ((str(files), item) for item in _strings(listed))
        else:
            yield from _searches(value, search)


def _first_string(table: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if isinstance(table.get(key), str):
            return str(table[key])
    return None


def _strings(value: Any) -> list[str]:
    if isinstance(value, str):
        value = value.splitlines()
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str) and item.strip()]
