"""Deciding whether a sort could change what a file's imports do."""

import re
from collections.abc import Collection, Iterator
from itertools import combinations

from ruffshift.config.reading import Reader
from ruffshift.model import UNUSED_IMPORT
from ruffshift.paths import ancestors, join, parent
from ruffshift.source import imports
from ruffshift.source.imports import ImportBlock, Imported
from ruffshift.source.notebooks import code_of
from ruffshift.source.source import Source

_FENCE_POST = re.compile(
    r"^[ \t]*#\s*(?:(?:pylint|ruff):\s*(?:dis|en)able(?!-next)|type:\s*ignore|fmt: ?o(?:n|ff))"
    r"|isort: ?skip\b",
    re.M,
)
SHIELD = f"# noqa: {UNUSED_IMPORT} for one run "
_WRAPPING_TO_SPACE = bytes.maketrans(b"(),\\", b"    ")


class ImportGuard:
    """Reads a module only when a sort has reordered something that leads to it."""

    def __init__(self, listing: Collection[str], read: Reader) -> None:
        self._listing = listing
        self._read = read
        self._edges: dict[str, tuple[set[str], set[str]]] = {}
        self._reach: dict[tuple[str, str], set[str]] = {}

    def objection(self, path: str, before: str, after: str) -> str | None:
        """Why the sort from `before` to `after` must not be applied, if it must not."""
        return next(self.objections(path, before, after), None)

    def objections(self, path: str, before: str, after: str) -> Iterator[str]:
        before, after = _code(path, before), _code(path, after)
        unchanged = _common_tail(before, after)
        heads = [text[: len(text) - unchanged] for text in (before, after)]
        if _words(heads[0]) == _words(heads[1]):  # most sorts only wrap lines anew
            return
        old, new = map(_blocks, heads)
        if _fence_posts(heads[0], old) != _fence_posts(heads[1], new):
            yield "an import would cross a comment that turns a check on or off"
        if len(old) != len(new):
            yield "the sort would regroup its imports"
            return
        for old_block, new_block in zip(old, new, strict=True):
            was, now = old_block.names, new_block.names
            if was == now:
                continue
            yield from imports.rebindings(was, now)
            yield from _hidden_behind_submodules(path, was, now)
            if old_block.at_import_time:
                yield from self._reordered_cycles(path, was, now)

    def _reordered_cycles(
        self, path: str, was: list[Imported], now: list[Imported]
    ) -> Iterator[str]:
        old_order, new_order = (
            list(dict.fromkeys(self._file(path, name) or name.module for name in names))
            for names in (was, now)
        )
        if old_order == new_order:
            return
        rank = {module: index for index, module in enumerate(new_order)}
        for first, second in combinations(old_order, 2):
            if rank.get(first, -1) < rank.get(second, len(rank)) or second not in self._listing:
                continue
            # `second` would now run before `first`.
            if path in self._reached(second, path):
                yield f"{second} imports it back, and would run sooner"
            if first not in self._listing:
                continue
            if path in self._reached(first, path):
                yield f"{first} imports it back, and would run later"
            if first in self._reached(second, path) and second in self._reached(first, path):
                yield f"{first} and {second} import each other, and would swap"

    def _reached(self, start: str, importer: str) -> set[str]:
        """The files that importing `start` runs, while the importer's packages are under way."""
        if (start, parent(importer)) not in self._reach:
            started = {join(directory, "__init__.py") for directory in ancestors(importer)}
            pending = [start, *(self._packages(start) - started)]
            seen = set(pending[1:])
            while pending:
                named, packages = self._imports_of(pending.pop())
                new = (named | (packages - started)) - seen
                seen |= new
                pending += new - started
                # A package that is under way still shows whether it is what imports the importer.
                seen |= {m for package in new & started for m in self._imports_of(package)[0]}
            self._reach[start, parent(importer)] = seen
        return self._reach[start, parent(importer)]

    def _imports_of(self, path: str) -> tuple[set[str], set[str]]:
        """The first-party files that a module names at import time, and their packages."""
        if path not in self._edges:
            text = (self._read(path) or b"").decode(errors="replace")
            names = [n for block in _blocks(text) if block.at_import_time for n in block.names]
            # `import a.b` hands over `a` itself, through which any of its names can be read.
            names += [Imported(n.binds, None, None) for n in names if not (n.name or n.alias)]
            named = {file for name in names if (file := self._file(path, name))}
            self._edges[path] = named, {p for file in named for p in self._packages(file)}
        return self._edges[path]

    def _packages(self, path: str) -> set[str]:
        inits = (join(directory, "__init__.py") for directory in ancestors(path))
        return {init for init in inits if init in self._listing and init != path}

    def _file(self, importer: str, name: Imported) -> str | None:
        module = name.module.lstrip(".")
        directories = ancestors(importer)
        if dots := len(name.module) - len(module):
            roots = directories[dots - 1 : dots]
        else:
            plain = [d for d in directories if not d or f"{d}/__init__.py" not in self._listing]
            roots = [*plain, *(f"{d}/src".lstrip("/") for d in plain)]
        for root in roots:
            base = "/".join(filter(None, [root, *module.split(".")]))
            for stem in ([f"{base}/{name.name}"] if name.name else []) + [base]:
                for file in (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py".lstrip("/")):
                    if file in self._listing:
                        return file
        return None


def _hidden_behind_submodules(path: str, was: list[Imported], now: list[Imported]) -> list[str]:
    """In a package's `__init__`, the first import of `.util` also binds the name `util`."""
    if not path.endswith("/__init__.py"):
        return []
    own = re.compile(rf"(?:\.|(?:.*\.)?{re.escape(path.split('/')[-2])}\.)(\w+)")

    def bound_last(order: list[Imported]) -> dict[str, bool]:
        is_module: dict[str, bool] = {}
        loaded = set()
        for name in order:
            if (submodule := own.match(name.module)) and submodule[1] not in loaded:
                loaded.add(submodule[1])
                is_module[submodule[1]] = True
            is_module[name.binds] = name.module == "." and not name.alias
        return is_module

    before, after = bound_last(was), bound_last(now)
    return [f"another `{name}` would win" for name in before if before[name] != after[name]]


def deletes_import(path: str, before: str, after: str) -> bool:
    """Whether a fix left a name unbound, or a plainly imported module unloaded."""
    old, new = (
        {name.binds if name.name else name.module for b in _blocks(text) for name in b.names}
        for text in (_code(path, before), _code(path, after))
    )
    return not old <= new


def shielded(text: str, rows: Collection[int]) -> str:
    """With `SHIELD` on those rows of imports, so that ruff's fix leaves them in."""
    return "\n".join(
        re.sub(r"(?=[#\r])|$", SHIELD, line, count=1) if row in rows else line
        for row, line in enumerate(text.split("\n"), 1)
    )


def _fence_posts(text: str, blocks: list[ImportBlock]) -> list[tuple[str, set[Imported]]]:
    """Comments whose meaning depends on their place, each with the imports above it."""
    names = [named for block in blocks for item in block.imports for named in item.names.items()]
    posts = _FENCE_POST.finditer(text)
    return [(post[0].strip(), {name for at, name in names if at < post.start()}) for post in posts]


def _words(text: str) -> list[bytes]:
    return text.encode().translate(_WRAPPING_TO_SPACE).split()


def _code(path: str, text: str) -> str:
    return "\npass\n".join(code_of(path, text))


def _blocks(text: str) -> list[ImportBlock]:
    return Source(text).import_blocks


def _common_tail(before: str, after: str) -> int:
    """The length of what both end with, from a blank line on: most of a file that was sorted."""
    low, high = 0, min(len(before), len(after))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if before.endswith(after[-middle:]) else (low, middle - 1)
    blank = before.find("\n\r\n" if "\r" in before else "\n\n", len(before) - low)
    return 0 if blank == -1 else len(before) - blank
