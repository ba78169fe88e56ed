"""Deciding whether a sort or a fix could change what a file's imports do."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from ruffshift.paths import name_of, parent
from ruffshift.reformat import load_order
from ruffshift.reformat.load_trace import Tracer
from ruffshift.reformat.modules import Modules
from ruffshift.source import directives
from ruffshift.source.imports import Imported, comments_of, rebindings
from ruffshift.source.notebook import code_cells
from ruffshift.source.source import Source, lone_cr_as_lf
from ruffshift.workspace.tree import Tree

_BLANK_LINE = re.compile(r"\n\r?\n")
_WRAPPING_TO_SPACE = bytes.maketrans(b"(),\\", b"    ")
_HOLDS_IN_PLACE = re.compile(
    r"wrong-import-(?:order|position)|usort: ?skip|noreorder|noqa:.{0,40}\bI[12]0[01]\b"
    r"|\b(?:must|needs?|has to|have to|should|keep|import(?:ed)?|load(?:ed)?)\b.{0,60}"
    r"\b(?:first(?![ -]party)|last|before|after|top)\b"
    r"|(?:not|n.t|never) (?:be )?(?:move|(?:re-?)?(?:order|sort))"
    r"|\border (?:matters|is important)|\bimport order",
    re.I,
)


class Objection(NamedTuple):
    reason: str
    is_doubt: bool = False  # no harm is in sight, but none can be ruled out
    modules: tuple[str, ...] = ()  # the two that would trade places


SortGuard = Callable[[str, str, str], Iterator[Objection]]
"""Given a path, and its text before and after a sort."""


class ImportGuard:
    """Reads a module only when a sort has reordered something that leads to it."""

    def __init__(self, tree: Tree) -> None:
        self._modules = Modules(tree)
        self._tracer = Tracer(self._modules)

    def objection(self, path: str, before: str, after: str) -> Objection | None:
        """The gravest reason not to apply the sort from `before` to `after`, if there is one."""
        return next(self.objections(path, before, after), None)

    def objections(self, path: str, before: str, after: str) -> Iterator[Objection]:
        """The doubts come last."""
        if before == after:
            return
        before, after = _without_common_tail(_code(path, before), _code(path, after))
        if _words(before) == _words(after):  # most sorts only wrap lines anew
            return
        old, new = Source(before), Source(after)
        if _imports_above_switches(old) != _imports_above_switches(new):
            yield Objection("an import would cross a comment that marks a cell or a range")
        if len(old.import_blocks) != len(new.import_blocks):
            yield Objection("the sort would regroup its imports")
            return
        yield from map(Objection, self._harms(path, old, new))
        if not path.endswith(".pyi"):
            yield from self._doubts(path, old, new)

    def _harms(self, path: str, old: Source, new: Source) -> Iterator[str]:
        for old_block, new_block in zip(old.import_blocks, new.import_blocks, strict=True):
            old_names, new_names = old_block.names, new_block.names
            if old_names == new_names:
                continue
            yield from rebindings(old_names, new_names)
            yield from _hidden_behind_submodules(path, old_names, new_names)
            for item, comments in comments_of(old, old_block):
                if _HOLDS_IN_PLACE.search(" ".join(comments)):
                    yield from _moved(next(iter(item.names.values())), old_names, new_names)
            if old_block.at_import_time:
                old_order = self._files(path, old_names)
                yield from self._reordered_cycles(path, old_order, self._files(path, new_names))

    def _doubts(self, path: str, old: Source, new: Source) -> Iterator[Objection]:
        tracer = self._tracer
        above: list[Imported] = []  # those that are sure to have run
        for old_block, new_block in zip(old.import_blocks, new.import_blocks, strict=True):
            orders = old_block.names, new_block.names
            if old_block.can_run and not load_order.keeps_order(tracer, path, above, *orders):
                for first, second in load_order.swaps(tracer, path, *orders):
                    reason = f"`{second}` would load before `{first}`"
                    yield Objection(reason, is_doubt=True, modules=(first, second))
                yield Objection("its modules would load in another order", is_doubt=True)
            if old_block.statements[0].indent == 0:
                above += old_block.names

    def _files(self, path: str, names: list[Imported]) -> list[str]:
        """A first-party module is given by its file, and any other by its name."""
        return list(dict.fromkeys(self._modules.file(path, name) or name.module for name in names))

    def _reordered_cycles(self, path: str, before: list[str], after: list[str]) -> Iterator[str]:
        if before == after:
            return
        paths, reached = self._modules.paths, self._modules.reached
        rank = {module: index for index, module in enumerate(after)}
        for first, second in combinations(before, 2):
            if rank.get(first, -1) < rank.get(second, len(rank)) or second not in paths:
                continue
            # `second` would now run before `first`.
            if path in reached(second, path):
                yield f"{second} imports it back, and would run sooner"
            if first not in paths:
                continue
            if path in reached(first, path):
                yield f"{first} imports it back, and would run later"
            if self._swap_within_cycle(path, first, second):
                yield f"{first} and {second} import each other, and would swap"

    def _swap_within_cycle(self, path: str, first: str, second: str) -> bool:
        """Not if a package of both loads them itself, whichever of them is asked for."""
        packages, reached = self._modules.packages, self._modules.reached
        if first not in reached(second, path) or second not in reached(first, path):
            return False
        shared = (packages([first]) & packages([second])) - packages([path]) - {path}
        return not any({first, second} <= reached(package, path) for package in shared)


def _moved(held: Imported, before: list[Imported], after: list[Imported]) -> Iterator[str]:
    if held in after and _modules_above(held, before) != _modules_above(held, after):
        yield f"a comment holds `{held.module}` in its place"


def _modules_above(held: Imported, order: list[Imported]) -> set[str]:
    return {name.module for name in order[: order.index(held)]} - {held.module}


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
