"""The oldest Python that a project says it supports."""

import re
from collections.abc import Iterator

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ruffshift.config import ini, toml
from ruffshift.config.reading import read_text
from ruffshift.legacy.tool import PythonVersion
from ruffshift.paths import ancestors, join
from ruffshift.workspace.tree import Tree

OLDEST_TARGET = (3, 7)
_IN_SETUP_PY = re.compile(r"""python_requires["']?\s*[=:]\s*["']?([<>=~!][^"'\r\n#]*)""")


def declared(tree: Tree, directory: str) -> PythonVersion | None:
    """From the nearest project file that has it."""
    for folder in ancestors(join(directory, "file")):
        for specifiers in _ranges_in(tree, folder):
            if version := _oldest(specifiers):
                return version
    return None


def _ranges_in(tree: Tree, folder: str) -> Iterator[str]:
    path = join(folder, "pyproject.toml")
    data = toml.parse(read_text(tree.read, path) or "", path)
    yield str(toml.lookup(data, ("project", "requires-python"), ""))

    poetry = str(toml.lookup(data, ("tool", "poetry", "dependencies", "python"), ""))
    first_choice = poetry.split("|")[0].strip()
    yield re.sub(r"^[\^~](?!=)|^(?=\d)", ">=", first_choice)

    setup_cfg = (tree.read(join(folder, "setup.cfg")) or b"").decode(errors="replace")
    for section in ini.parse_if_valid(setup_cfg).values():
        yield section.get("python_requires", "").strip("\"'")

    # It is read as text, and never run.
    setup_py = (tree.read(join(folder, "setup.py")) or b"").decode(errors="replace")
    yield from _IN_SETUP_PY.findall(setup_py)


def _oldest(specifiers: str) -> PythonVersion | None:
    try:
        allowed = SpecifierSet(specifiers)
    except InvalidSpecifier:
        return None
    if not allowed:
        return None
    for minor in range(OLDEST_TARGET[1], 40):
        if f"3.{minor}.0" in allowed or f"3.{minor}.99" in allowed:
            return (3, minor)
    return None


def spelled(version: PythonVersion) -> str:
    return "py{}{}".format(*version)
