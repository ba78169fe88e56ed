"""The Python that an application is run on, where it declares none."""

import re
from functools import lru_cache

from ruffshift.callers.kinds.dockerfile import DOCKERFILES
from ruffshift.callers.ownership import is_someone_elses
from ruffshift.config.reading import text_of
from ruffshift.legacy.tool import PythonVersion
from ruffshift.paths import name_of
from ruffshift.workspace.tree import Tree

_OF_A_LIBRARY = ("setup.py", "tox.ini", "noxfile.py")
_PIN_FILES = (".python-version", "runtime.txt", "Pipfile")
_MAY_NAME_A_PYTHON = re.compile(r"\.ya?ml$|\.tool-versions$|mise\.toml$")
_NOT_THE_APPLICATION = re.compile(r"(^|/)(\.devcontainer|docs?|tools|examples?|tests?)/")
_BASE_IMAGE = re.compile(r"(?im)^\W*FROM\b.*\bpython:3\.\d")
# Some of these are other programs' versions. That can only make the target older.
_ANY_VERSION = re.compile(r"(?<![\d.v])3\.([6-9]|1\d)(?!\d)")
_NEWEST_GUESS = 13  # for 3.14, the formatter takes the brackets off `except`


@lru_cache(maxsize=1)  # each zone may ask
def deployed_on(tree: Tree) -> PythonVersion | None:
    """The oldest that an application names. A library's users may have any, so it has none."""
    if any(name_of(path) in _OF_A_LIBRARY for path in tree.paths):
        return None
    if b"[build-system]" in (tree.read("pyproject.toml") or b""):
        return None
    is_pinned = False
    minors = []
    for path in tree.paths:
        is_a_pin, is_a_recipe = name_of(path) in _PIN_FILES, DOCKERFILES.takes(tree, path)
        if not (is_a_pin or is_a_recipe or _MAY_NAME_A_PYTHON.search(path)):
            continue
        text = text_of(tree.read, path)
        if not (is_a_pin or "python" in text.lower()) or is_someone_elses(tree, path):
            continue
        own = list(map(int, _ANY_VERSION.findall(text)))
        minors += own
        if own and not _NOT_THE_APPLICATION.search(path):
            is_pinned |= is_a_pin or (is_a_recipe and bool(_BASE_IMAGE.search(text)))
    return (3, min(*minors, _NEWEST_GUESS)) if is_pinned else None
