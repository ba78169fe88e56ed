"""A manifest that asks for ruff alone, which a locker can resolve whatever the project needs."""

from collections.abc import Iterator, Sequence
from typing import Any

import tomlkit

from ruffshift.config import toml
from ruffshift.config.requirements import package_name

_LISTS = (
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
    "tool.poetry.extras.*",
    "tool.uv.dev-dependencies",
    "tool.uv.sources",
)
_NOT_PACKAGES = ("source", "pipenv")  # the tables of a Pipfile that bear on locking ruff


def only_ruff(text: str, path: str) -> str:
    data = toml.copied(toml.parse(text, path))
    if path.endswith("Pipfile"):
        kept = {key: data[key] for key in _NOT_PACKAGES if key in data}
        for key in ("packages", "dev-packages"):
            kept[key] = _without_others(data.get(key, {}))
        return tomlkit.dumps(kept)
    for pattern in _LISTS:
        for table, key in _places(data, pattern.split(".")):
            table[key] = _without_others(table[key])
    return tomlkit.dumps(data)


def _places(table: Any, pattern: Sequence[str]) -> Iterator[tuple[toml.Table, str]]:
    for key in table:
        if pattern[0] not in ("*", key):
            continue
        if len(pattern) == 1:
            yield table, key
        else:
            yield from _places(table[key], pattern[1:])


def _without_others(listed: Any) -> Any:
    if isinstance(listed, dict):
        return {key: listed[key] for key in listed if package_name(key) in ("ruff", "python")}
    # What is not a string includes another group.
    return [item for item in listed if not isinstance(item, str) or package_name(item) == "ruff"]
