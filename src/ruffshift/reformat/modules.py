"""A repository's own modules: which file an import means, and what that leads to."""

from collections.abc import Iterable
from typing import NamedTuple

from ruffshift.paths import ancestors, join, parent
from ruffshift.source.import_time import Outline, is_quiet_standard, outline
from ruffshift.source.imports import Imported
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Tree


class Target(NamedTuple):
    """What an import loads. For a standard module with no effect, nothing is listed."""

    files: list[str]  # the outermost package first
    unknown: list[tuple[str, str]]  # by name, after the directory that a relative one starts in


class Modules:
    def __init__(self, tree: Tree) -> None:
        self.paths = tree.paths
        self._tree = tree
        self._contents: dict[str, bytes] = {}
        self._is_lazy: dict[str, bool] = {}
        self._targets: dict[tuple[str, Imported], Target] = {}
        self._imported: dict[str, set[str]] = {}
        self._imported_packages: dict[str, set[str]] = {}
        self._reach: dict[tuple[str, str], set[str]] = {}

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            self._contents[path] = self._tree.read(path) or b""
        return self._contents[path]

    def outline(self, path: str) -> Outline:
        return outline(self.read(path))

    def is_lazy(self, path: str) -> bool:
        """Whether it can load anything when one of its names is asked for."""
        if path not in self._is_lazy:
            self._is_lazy[path] = b"\ndef __getattr__" in b"\n" + self.read(path)
        return self._is_lazy[path]

    def target(self, importer: str, name: Imported) -> Target:
        if (importer, name) not in self._targets:
            self._targets[importer, name] = self._find_target(importer, name)
        return self._targets[importer, name]

    def _find_target(self, importer: str, name: Imported) -> Target:
        if file := self.file(importer, name):
            return Target([*sorted(self.packages([file]), key=len), file], [])
        target = Target([], [])
        if is_quiet_standard(name.module):
            return target
        package, _, _ = name.module.rpartition(".")
        if package.strip("."):
            target = self.target(importer, Imported(package, None, None))
        place = parent(importer) if name.module.startswith(".") else ""
        unknown = [*target.unknown, (place, name.module)]
        if self._may_be_submodule(importer, name):
            unknown.append((place, f"{name.module}.{name.name}"))
        return Target(target.files, unknown)

    def _may_be_submodule(self, importer: str, name: Imported) -> bool:
        """Not if it is spelled like a class or a constant, or is ever called."""
        if not name.name or not name.name.islower():
            return False
        uses = (f"{name.binds}(", f"@{name.binds}\n", f"@{name.binds}\r")
        return not any(use.encode() in self.read(importer) for use in uses)

    def is_plain_class(self, importer: str, name: Imported) -> bool:
        """Whether nothing runs when a class derives from it."""
        pending = [(importer, name)]
        seen = set(pending)
        while pending:
            importer, name = pending.pop()
            files, unknown = self.target(importer, name)
            if unknown:
                return False
            if not files:
                continue
            bases = self.outline(files[-1]).plain_classes.get(name.name or "")
            if bases is None:
                return False
            new = {(files[-1], base) for base in bases} - seen
            seen |= new
            pending += new
        return True

    def reached(self, start: str, importer: str) -> set[str]:
        """The files that importing `start` runs, while the importer's packages are under way."""
        key = (start, parent(importer))
        if key in self._reach:
            return self._reach[key]
        started = {join(directory, "__init__.py") for directory in ancestors(importer)}
        seen = self.packages([start]) - started
        pending = [start, *seen]
        while pending:
            path = pending.pop()
            new = (self._imported_by(path) | (self._packages_imported_by(path) - started)) - seen
            seen |= new
            pending += new - started
        # A package that is under way still shows whether it is what imports the importer.
        for package in seen & started:
            seen |= self._imported_by(package)
        self._reach[key] = seen
        return seen

    def _imported_by(self, path: str) -> set[str]:
        """The first-party files that a module names at import time."""
        if path in self._imported:
            return self._imported[path]
        source = Source(self.read(path).decode(errors="replace"))
        names = []
        for block in source.import_blocks:
            if block.at_import_time:
                names += block.names
        # `import a.b` hands over `a` itself, through which any of its names can be read.
        plain = [name for name in names if not name.name and not name.alias]
        names += [Imported(name.binds, None, None) for name in plain]
        files = {self.file(path, name) for name in names}
        self._imported[path] = set(filter(None, files))
        return self._imported[path]

    def _packages_imported_by(self, path: str) -> set[str]:
        if path not in self._imported_packages:
            self._imported_packages[path] = self.packages(self._imported_by(path))
        return self._imported_packages[path]

    def packages(self, paths: Iterable[str]) -> set[str]:
        """The `__init__.py` files that run before these do."""
        found = set()
        for path in paths:
            for directory in ancestors(path):
                init = join(directory, "__init__.py")
                if init != path and init in self.paths:
                    found.add(init)
        return found

    def file(self, importer: str, name: Imported) -> str | None:
        """None if it is not a first-party module that is written in Python."""
        module = name.module.lstrip(".")
        for root in self._roots(importer, dots=len(name.module) - len(module)):
            base = f"{root}/{module.replace('.', '/')}".strip("/")
            stems = [base]
            if name.name:
                stems.insert(0, f"{base}/{name.name}")
            for stem in stems:
                for file in (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py".lstrip("/")):
                    if file in self.paths:
                        return file
        return None

    def _roots(self, importer: str, dots: int) -> list[str]:
        """The directories in which an import with so many leading dots may find its module."""
        directories = ancestors(importer)
        if dots:
            return directories[dots - 1 : dots]
        roots = []
        for directory in directories:
            if not directory or f"{directory}/__init__.py" not in self.paths:
                roots.append(directory)
        return roots + [f"{root}/src".lstrip("/") for root in roots]
