"""Files that are read together, because one includes another: makefiles, and justfiles."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from ruffshift.config.reading import MAX_BYTES, text_of
from ruffshift.paths import join, name_of, parent
from ruffshift.workspace.tree import Tree


class Includes:
    """`names_in` gives what a text includes, with a `*` for each part that is not known."""

    def __init__(
        self, tree: Tree, paths: Iterable[str], names_in: Callable[[str], list[str]]
    ) -> None:
        self._tree = tree
        self._paths = list(paths)
        self._names_in = names_in

    def text(self, path: str) -> str:
        return text_of(self._tree.read, path)[:MAX_BYTES]

    def resolve(self, path: str, name: str) -> list[str]:
        """The files that `path` may mean by `name`."""
        if not name_of(name).strip("*"):
            return []
        exact = join(parent(path), name)
        found = [other for other in self._paths if fnmatchcase(other, exact)]
        if not found:  # it may be given from the directory of whatever includes `path`
            tail = re.sub(r"^(?:(?:\*|\.\.?)/)+", "", name)
            found = [other for other in self._paths if fnmatchcase(f"/{other}", f"*/{tail}")]
        return [other for other in found if other != path]

    def read_with(self, path: str) -> list[str]:
        """It, and all that it includes."""
        found = [path]
        for each in found:
            found += [other for other in self._included.get(each, ()) if other not in found]
        return found

    def starting_points(self, path: str) -> list[str]:
        """The files that lead to this one, and that no other includes."""
        included = set().union(*self._included.values())
        tops = [top for top, others in self._included.items() if others and top not in included]
        return [top for top in tops if path in self.read_with(top)] or [path]

    @cached_property
    def _included(self) -> dict[str, list[str]]:
        found = {}
        for path in self._paths:
            others = []
            for name in self._names_in(self.text(path)):
                others += self.resolve(path, name)
            found[path] = list(dict.fromkeys(others))
        return found
