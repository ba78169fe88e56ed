"""The options that the repository hands to its own tasks, as in `tox -e format -- --check`.

They may decide whether a task checks or fixes, and they cannot be edited along with it.
"""

import re
import shlex
from collections.abc import Collection, Sequence
from functools import lru_cache

from ruffshift.callers.templates import Value, elsewhere
from ruffshift.config.reading import MAX_BYTES
from ruffshift.paths import name_of
from ruffshift.workspace.tree import Tree

_MAY_CALL = re.compile(r"(\.(ya?ml|sh|bash|mk|just|toml)|makefile|justfile|tox\.ini)$", re.I)
_CALL = re.compile(r"\b(make|MAKE|just|tox|hatch|pdm|poe|task|pipenv)[)}]*[ \t]([^\r\n;&|#]*)")


def to_make(tree: Tree) -> dict[str, list[Value]]:
    """By the name of the variable."""
    found: dict[str, list[Value]] = {}
    for words in _calls(tree).get("make", ()):
        for word in words:
            name, _, value = word.partition("=")
            found.setdefault(name, []).extend(as_values(value.split()))
    return found


def to_tox(tree: Tree, factors: Collection[str]) -> list[Value]:
    """What follows `--`, where an environment with all these factors is asked for by name."""
    found = []
    for words in _calls(tree).get("tox", ()):
        own, _, arguments = " ".join(words).partition(" -- ")
        names = ",".join(re.findall(r"(?:^| )-e ?(\S+)", own)).split(",")
        if factors and any(set(factors) <= set(name.split("-")) for name in names):
            found += as_values(arguments.split())
    return found


def to_task(tree: Tree, runner: str, name: str) -> list[Value]:
    found = []
    for words in _calls(tree).get(runner, ()):
        names = [word.rpartition(":")[2] for word in words]
        if name in names:
            found += as_values(words[names.index(name) + 1 :])
    return found


def as_values(arguments: Sequence[str]) -> list[Value]:
    """None for paths alone, which mean the same to every tool."""
    words = [word for word in arguments if word != "--"]
    if not any(word.startswith("-") for word in words):
        return []
    return [[elsewhere(shlex.join(words))]]


@lru_cache(maxsize=1)
def _calls(tree: Tree) -> dict[str, list[list[str]]]:
    """By the program that is called."""
    lines: dict[tuple[str, str], None] = {}
    for path in tree.paths:
        if _MAY_CALL.search(name_of(path)):
            text = (tree.read(path) or b"")[:MAX_BYTES].decode(errors="replace")
            lines.update(dict.fromkeys(_CALL.findall(text)))
    found: dict[str, list[list[str]]] = {}
    for program, arguments in lines:
        found.setdefault(program.lower(), []).append(_words(arguments))
    return found


def _words(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError:  # the call stands in a quoted string, which ends here
        return re.split("[\"']", arguments)[0].split()
