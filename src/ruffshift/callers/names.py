"""Which tools a file names. Every search for callers starts with this, so it is done once."""

import re
from functools import lru_cache

from ruffshift.config.reading import MAX_BYTES
from ruffshift.legacy import TOOLS
from ruffshift.word_search import WordSearch
from ruffshift.workspace.tree import Tree

_SERVICES = ("super-linter", "megalinter", "mega-linter", "disable_linters")  # they run the tools
# The programs that run old tools on the changed lines alone.
WRAPPERS = {"darker": ("black", "isort"), "graylint": ("flake8",), "pep8radius": ("autopep8",)}
HOOK_RUNNERS = ("pre-commit", "pre_commit", "prek")
NAMES = ("ruff", *_SERVICES, *WRAPPERS, "pre-commit run", *(tool.name for tool in TOOLS))
RUNS_RUFF = re.compile(r"""\bruff[ \t"',]+(check|format)\b""")
_SEARCH = WordSearch(NAMES)


def names_in(tree: Tree, path: str) -> frozenset[str]:
    """Those of `NAMES`, in any letter case. `tree` must not change."""
    known = _known(tree)
    if path not in known:
        content = tree.read(path) or b""
        lowered = content.lower() if len(content) <= MAX_BYTES else b""
        known[path] = _SEARCH.found_in(lowered)
    return known[path]


@lru_cache(maxsize=1)
def _known(tree: Tree) -> dict[str, frozenset[str]]:
    return {}
