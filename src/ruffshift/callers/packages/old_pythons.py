"""The Pythons that ruff cannot be installed on, and where the repository still runs one."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ruffshift.callers.command import Command
from ruffshift.callers.ownership import is_someone_elses
from ruffshift.config.reading import text_of
from ruffshift.config.yaml_nodes import documents_if_valid
from ruffshift.paths import name_of
from ruffshift.text import row_of
from ruffshift.workspace.tree import Tree

OLDEST = "3.7"  # that ruff's package allows

_VERSION = re.compile(r"(?:^|python:?|py(?:py)?-?)(2\.[67]|3\.[0-6])(?!\d)")
_CI_FILE = re.compile(
    r"(^\.(github|circleci|gitlab)/.*|travis|(gitlab|vsts)-ci|pipelines?)\.ya?ml$"
)
_PYTHON_KEY = re.compile(r"(?i)(py(thon)?([-_.]?ver(sions?)?)?|versionSpec|image|container)")
_TOX_SETTING = re.compile(r"(?m)^(?:env_?list|base_?python)\b.*(?:\n[ \t]+\S.*)*")
_TOX_FACTOR = re.compile(r"\bpy(?:thon)?(?:\{(?:\w+, *)*)?(?:py)?(2\.?[67]|3\.?[0-6])\b")


class Use(NamedTuple):
    path: str
    row: int
    version: str


def first_in(names: Iterable[str]) -> str:
    """Each is a version, or the name of a program or an image. Empty if none is too old."""
    for name in names:
        if found := _VERSION.search(name):
            return found[1]
    return ""


def refused(commands: Iterable[Command], names: Iterable[str]) -> list[Command]:
    """The commands of a job that runs on each of these Pythons."""
    version = first_in(names)
    if not version:
        return list(commands)
    reason = f"it runs on Python {version}, and ruff needs {OLDEST} or later"
    return [command.refused(reason) for command in commands]


def uses(tree: Tree) -> Iterator[Use]:
    """By CI or by tox. Any list of requirements may be installed there."""
    for path in tree.paths:
        is_tox = name_of(path) == "tox.ini"
        if not (is_tox or _CI_FILE.search(path)) or is_someone_elses(tree, path):
            continue
        text = text_of(tree.read, path)
        for offset, version in _in_tox(text) if is_tox else _in_yaml(text):
            yield Use(path, row_of(text, offset), version)


def _in_tox(text: str) -> Iterator[tuple[int, str]]:
    for setting in _TOX_SETTING.finditer(text):
        for factor in _TOX_FACTOR.finditer(text, *setting.span()):
            yield factor.start(), ".".join(factor[1].replace(".", ""))


def _in_yaml(text: str) -> Iterator[tuple[int, str]]:
    if not re.search(r"2\.[67]|3\.[0-6](?!\d)", text):
        return
    for holder in documents_if_valid(text)[-1].walk():
        for key, value in holder.entries.items():
            if not _PYTHON_KEY.fullmatch(key):
                continue
            for node in value.items or [value]:
                if version := first_in([node.value]):
                    yield node.start, version
