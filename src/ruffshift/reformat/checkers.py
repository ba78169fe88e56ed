"""Which checkers a repository uses, where that decides what a comment must become."""

import re
from functools import cached_property

from ruffshift.config.reading import text_of
from ruffshift.paths import name_of
from ruffshift.workspace.tree import Tree

_SETTINGS_OR_TASKS = re.compile(
    r".*\.(?:toml|cfg|ini|ya?ml|sh|mk)|(?i:(?:gnu)?makefile|justfile)|(?:noxfile|tasks|setup)\.py"
    r"|.*requirements.*\.(?:txt|in)|pyrightconfig\.json|package\.json|\.flake8"
)
# The look-behind keeps "copyright" out.
_PYRIGHT_OR_KIN = re.compile(
    r"(?<![a-z])(?:(?:based)?pyright|pyrefly|tool\.ty\b|ty(?:\.toml| check|-pre-commit|[=>]=))"
)


class Checkers:
    """A mention counts as a use, since the answers then err towards changing less."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_property
    def _mentions(self) -> str:
        paths = [path for path in self._tree.paths if _SETTINGS_OR_TASKS.fullmatch(name_of(path))]
        return "\n".join([*paths, *(text_of(self._tree.read, path) for path in paths)])

    @cached_property
    def is_mypy_alone(self) -> bool:
        """Mypy reports an import on its first line. The other type checkers report on a name's."""
        return "mypy" in self._mentions and not _PYRIGHT_OR_KIN.search(self._mentions)

    @cached_property
    def has_flake8(self) -> bool:
        return bool(re.search(r"(?m)^[^#\n]*?\bflake8(?![\w-])", self._mentions))
