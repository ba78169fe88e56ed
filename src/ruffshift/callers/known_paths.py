"""Making sense of the paths on command lines."""

import re
from collections.abc import Callable

from ruffshift.callers.command import UNKNOWN
from ruffshift.config import globs
from ruffshift.paths import PYTHON_SUFFIXES, ancestors, is_outside, join, parent
from ruffshift.workspace.tree import Tree

_OTHER_CODE = (".ipynb", ".pyx")


class KnownPaths:
    def __init__(self, tree: Tree) -> None:
        self._files = tree.paths
        self._directories: set[str] = set()
        for path in tree.paths:
            if parent(path) not in self._directories:
                self._directories.update(ancestors(path))

    def exists(self, path: str) -> bool:
        return path in self._files or path in self._directories

    def is_file(self, path: str) -> bool:
        return path in self._files

    def has_code_that(self, takes: Callable[[str], bool]) -> bool:
        """It counts too if it would take a notebook or a Cython file that is not there yet."""
        modules = [path for path in self._files if path.endswith(PYTHON_SUFFIXES)]
        if any(map(takes, modules)):
            return True
        others = [path for path in self._files if path.endswith(_OTHER_CODE)]
        others += [join(folder, f"a{end}") for folder in self._directories for end in _OTHER_CODE]
        return any(map(takes, others))

    def spelled_out(self, word: str) -> list[str]:
        """The words that the shell makes of one such as `src/{a,b}`."""
        if re.search(r"\{[^{}]*,", word) and not self.exists(word):
            return globs.without_braces(word)
        return [word]

    def resolve(self, directory: str, word: str) -> str | None:
        """From the root. It may hold a `*`. None if it names nothing in the repository."""
        if UNKNOWN in word:  # such as `$ROOT/src`, or `$HERE/../setup.cfg`
            tail = word.rpartition(UNKNOWN)[2]
            if not tail.startswith("/"):
                return None
            word = re.sub(r"^(/+\.\.)*/*", "", tail)
            starts = ancestors(join(directory, "file"))
        else:
            starts = [directory, ""]  # a script may be meant to run from the root
        for start in starts:
            path = join(start, word)
            fixed_part = re.sub(r"/?[^/]*[*?\[].*", "", path)
            if not is_outside(path) and self.exists(fixed_part):
                return path
        return None
