"""Deciding whether a sort or a fix could change what a file's imports do."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from ruffshift.paths import ancestors, join, name_of, parent
from ruffshift.source import directives
from ruffshift.source.imports import Imported, rebindings
from ruffshift.source.source import Source, code_cells, lone_cr_as_lf
from ruffshift.workspace.tree import Tree

_BLANK_LINE = re.compile(r"\n\r?\n")
_WRAPPING_TO_SPACE = bytes.maketrans(b"(),\\", b"    ")


class ImportGuard:
    """Reads a module only when a sort has reordered something that leads to it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._paths = tree.paths
        self._imported: dict[str, set[str]] = {}
        self._imported_packages: dict[str, set[str]] = {}
        self._reach: dict[tuple[str, str], set[str]] = {}

    def objection(self, path: str, before: str, after: str) -> str | None:
        """Why the sort from `before` to `after` must not be applied, if it must not."""
        return next(self.objections(path, before, after), None)

    def objections(self, path: str, before: str, after: str) -> Iterator[str]:
        if before == after:
            return
        before, after = _without_common_tail(_code(path, before), _code(path, after))
        if _words(before) == _words(after):  # most sorts only wrap lines anew
            return
        old, new = Source(before), Source(after)
        if _imports_above_switches(old) != _imports_above_switches(new):
            yield "an import would cross a comment that turns a check on or off"
        if len(old.import_blocks) != len(new.import_blocks):
            yield "the sort would regroup its imports"
            return
        for old_block, new_block in zip(old.import_blocks, new.import_blocks, strict=True):
            old_names, new_names = old_block.names, new_block.names
            if old_names == new_names:
                continue
            yield from rebindings(old_names, new_names)
            yield from _hidden_behind_submodules(path, old_names, new_names)
            if old_block.at_import_time:
                old_order = self._load_order(path, old_names)
                yield from self._reordered_cycles(
                    path, old_order, self._load_order(path, new_names)
                )

    def _load_order(self, path: str, names: list[Imported]) -> list[str]:
        """A first-party module is given by its file, and any other by its name."""
        return list(dict.fromkeys(self._file(path, name) or name.module for name in names))

    def _reordered_cycles(self, path: str, before: list[str], after: list[str]) -> Iterator[str]:
        if before == after:
            return
        rank = {module: index for index, module in enumerate(after)}
        for first, second in combinations(before, 2):
            if rank.get(first, -1) < rank.get(second, len(rank)) or second not in self._paths:
                continue
            # `second` would now run before `first`.
            if path in self._reached(second, path):
                yield f"{second} imports it back, and would run sooner"
            if first not in self._paths:
                continue
            if path in self._reached(first, path):
                yield f"{first} imports it back, and would run later"
            if first in self._reached(second, path) and second in self._reached(first, path):
                yield f"{first} and {second} import each other, and would swap"

    def _reached(self, start: str, importer: str) -> set[str]:
        """The files that importing `start` runs, while the importer's packages are under way."""
        key = (start, parent(importer))
        if key in self._reach:
            return self._reach[key]
        started = {join(directory, "__init__.py") for directory in ancestors(importer)}
        seen = self._packages([start]) - started
        pending = [start, *seen]
        while pending:
            path = pending.pop()
            new = (self._imported_by(path) | (self._packages_imported_by(path) - started)) - seen
            seen |= new
            pending += new - started
            # A package that is under way still shows whether it is what imports the importer.
            for package in new & started:
                seen |= self._imported_by(package)
        self._reach[key] = seen
        return seen

    def _imported_by(self, path: str) -> set[str]:
        """The first-party files that a module names at import time."""
        if path in self._imported:
            return self._imported[path]
        source = Source((self._tree.read(path) or b"").decode(errors="replace"))
        names = []
        for block in source.import_blocks:
            if block.at_import_time:
                names += block.names
        # `import a.b` hands over `a` itself, through which any of its names can be read.
        plain = [name for name in names if not name.name and not name.alias]
        names += [Imported(name.binds, None, None) for name in plain]
        files = {self._file(path, name) for name in names}
        self._imported[path] = set(filter(None, files))
        return self._imported[path]

    def _packages_imported_by(self, path: str) -> set[str]:
        if path not in self._imported_packages:
            self._imported_packages[path] = self._packages(self._imported_by(path))
        return self._imported_packages[path]

    def _packages(self, paths: Iterable[str]) -> set[str]:
        """The `__init__.py` files that run before these do."""
        found = set()
        for path in paths:
            for directory in ancestors(path):
                init = join(directory, "__init__.py")
                if init != path and init in self._paths:
                    found.add(init)
        return found

    def _file(self, importer: str, name: Imported) -> str | None:
        module = name.module.lstrip(".")
        for root in self._roots(importer, dots=len(name.module) - len(module)):
            base = f"{root}/{module.replace('.', '/')}".strip("/")
            stems = [base]
            if name.name:
                stems.insert(0, f"{base}/{name.name}")
            for stem in stems:
                for file in (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py".lstrip("/")):
                    if file in self._paths:
                        return file
        return None

    def _roots(self, importer: str, dots: int) -> list[str]:
        """The directories in which an import with so many leading dots may find its module."""
        directories = ancestors(importer)
        if dots:
            return directories[dots - 1 : dots]
        roots = []
        for directory in directories:
            if not directory or f"{directory}/__init__.py" not in self._paths:
                roots.append(directory)
        return roots + [f"{root}/src".lstrip("/") for root in roots]


def _hidden_behind_submodules(
    path: str, before: list[Imported], after: list[Imported]
) -> Iterator[str]:
    """In a package's `__init__`, the first import of `.util` also binds the name `util`."""
    if not path.endswith("/__init__.py"):
        return
    package = name_of(parent(path))
    is_submodule_after = _ends_as_submodule(package, after)
    for name, is_submodule in _ends_as_submodule(package, before).items():
        if is_submodule != is_submodule_after[name]:
            yield f"another `{name}` would win"


def _ends_as_submodule(package: str, order: list[Imported]) -> dict[str, bool]:
    """For each name that the imports bind, whether a submodule is what binds it last."""
    own_module = re.compile(rf"(?:\.|(?:.*\.)?{re.escape(package)}\.)(\w+)")
    is_submodule = {}
    loaded = set()
    for name in order:
        submodule = own_module.match(name.module)
        if submodule and submodule[1] not in loaded:
            loaded.add(submodule[1])
            is_submodule[submodule[1]] = True
        is_submodule[name.binds] = name.module == "." and not name.alias
    return is_submodule


def deletes_import(path: str, before: str, after: str) -> bool:
    """Whether a fix left a name unbound, or a plainly imported module unloaded."""
    return not _provided(path, before) <= _provided(path, after)


def _provided(path: str, text: str) -> set[str]:
    found = set()
    for item in Source(_code(path, text)).imports:
        for name in item.names.values():
            found.add(name.binds if name.name else name.module)
    return found


def _imports_above_switches(source: Source) -> list[tuple[str, set[Imported]]]:
    """The comments whose meaning depends on their place, each with the imports above it."""
    names: dict[int, Imported] = {}
    for item in source.imports:
        names |= item.names
    found = []
    for switch in directives.switches(source.text):
        above = {name for offset, name in names.items() if offset < switch.start()}
        found.append((switch[0].strip(), above))
    return found


def _words(text: str) -> list[bytes]:
    return text.encode().translate(_WRAPPING_TO_SPACE).split()


def _code(path: str, text: str) -> str:
    return lone_cr_as_lf("\npass\n".join(code_cells(path, text)))


def _without_common_tail(before: str, after: str) -> tuple[str, str]:
    """Cut off what both end with, from a blank line on: most of a file that was sorted."""
    low, high = 0, min(len(before), len(after))
    while low < high:
        middle = (low + high + 1) // 2
        if before.endswith(after[-middle:]):
            low = middle
        else:
            high = middle - 1
    blank_line = _BLANK_LINE.search(before, len(before) - low)
    if blank_line is None:
        return before, after
    tail = len(before) - blank_line.start()
    return before[:-tail], after[:-tail]
