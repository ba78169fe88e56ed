"""Whether two orders of the same imports make the same things happen in the same order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ruffshift.reformat.modules import Modules
from ruffshift.source.import_time import ANY_NAME, Effect, Step, Subclass
from ruffshift.source.imports import Imported

_Event = tuple[str, str | int]  # a place, with a row or a name


class _Trace(NamedTuple):
    effects: list[_Event]
    patches: Counter[str]  # by the name that was set in another module
    reads: dict[_Event, int]  # how many times a name had been patched when it was read


def keeps_order(
    modules: Modules,
    path: str,
    above: Sequence[Imported],
    before: Sequence[Imported],
    after: Sequence[Imported],
) -> bool:
    """Whether the program cannot tell the two apart. The imports `above` have run by then."""
    if before == after or _targets(modules, path, before) == _targets(modules, path, after):
        return True

    def do_the_same(one: Sequence[Imported], other: Sequence[Imported]) -> bool:
        return _trace(modules, path, [*above, *one]) == _trace(modules, path, [*above, *other])

    # Once the same imports have done the same, so will those that both orders end with.
    old, new = list(before), list(after)
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    if len(old) < len(before) and set(old) == set(new) and do_the_same(old, new):
        return True
    return do_the_same(before, after)


def swaps(
    modules: Modules, path: str, before: Sequence[Imported], after: Sequence[Imported]
) -> Iterator[tuple[str, str]]:
    """The pairs of modules, in their old order, that may be why the order is not kept."""
    rank = {name: index for index, name in enumerate(dict.fromkeys(after))}
    alone = cache(lambda name: _trace(modules, path, [name]))
    for first, second in combinations(filter(rank.__contains__, before), 2):
        if rank[first] <= rank[second]:
            continue
        one, other = alone(first), alone(second)
        both_act = one.effects and other.effects and one != other
        if both_act or _may_patch(one, second) or _may_patch(other, first):
            yield _label(modules, path, first, second), _label(modules, path, second, first)


def _may_patch(trace: _Trace, name: Imported) -> bool:
    return ANY_NAME in trace.patches or name.name in trace.patches


def _label(modules: Modules, path: str, name: Imported, other: Imported) -> str:
    target = modules.target(path, name)
    if name.module.startswith(".") and target.files and not target.unknown:
        return target.files[-1]
    if target == modules.target(path, name._replace(name=None)):
        return name.module
    if not target.files and name.module != other.module:  # the name may be no module at all
        return name.module
    return f"{name.module.removesuffix('.')}.{name.name}"


def _targets(modules: Modules, path: str, names: Sequence[Imported]) -> object:
    """For a quick comparison. Most sorts only reorder names, or quiet standard modules.

    Only the project's own modules are known to patch, so a name may move between two of those.
    """
    order: list[object] = []
    places: set[tuple[int, Imported]] = set()
    own_loads = 0
    for name in names:
        target = modules.target(path, name)
        is_lazy = target.files and modules.is_lazy(target.files[-1])
        load = name if is_lazy else target
        if (target.files or target.unknown) and order[-1:] != [load]:
            order.append(load)
            own_loads += bool(target.files)
        places.add((own_loads, name))
    return order, places


def _trace(modules: Modules, path: str, names: Sequence[Imported]) -> _Trace:
    return _Run(modules, path).follow(names)


class _Run:
    """Follows a file's imports as Python would. It does not recurse, as chains can be long."""

    def __init__(self, modules: Modules, path: str) -> None:
        self._modules = modules
        self._path = path
        self._started = {path}
        if b"__main__" not in modules.read(path):  # a script runs without its packages
            self._started |= modules.packages([path])
        self._lists_subclasses = b"__subclasses__" in modules.read(path)
        self._under_way: dict[str, list[Step]] = {}  # the steps to come, the next one last
        self._effects: dict[_Event, None] = {}
        self._patches: Counter[str] = Counter()
        self._reads: dict[_Event, int] = {}

    def follow(self, names: Sequence[Imported]) -> _Trace:
        self._under_way[self._path] = list(reversed(names))
        while self._under_way:
            path, steps = next(reversed(self._under_way.items()))
            while steps and not self._start_file_for(path, steps[-1]):
                self._take(path, steps.pop())
            if not steps:
                del self._under_way[path]
        return _Trace(list(self._effects), self._patches, self._reads)

    def _start_file_for(self, path: str, step: Step) -> bool:
        if not isinstance(step, Imported):
            return False
        for file in self._modules.target(path, step).files:
            if file not in self._started:
                self._started.add(file)
                self._under_way[file] = self._modules.outline(file).steps[::-1]
                return True
        return False

    def _take(self, path: str, step: Step) -> None:
        match step:
            case Imported():
                self._bind(path, step)
            case Effect():
                self._effects[path, step.row] = None
                for name in step.patches:
                    self._patches[name] += 1
            case Subclass():
                if self._lists_subclasses or not self._modules.is_plain_class(path, step.base):
                    self._effects[path, step.row] = None
            case str():
                self._read(path, step)

    def _bind(self, path: str, name: Imported) -> None:
        files, unknown = self._modules.target(path, name)
        for module in unknown:
            self._effects[module] = None
        self._read(path, name.name or name.module)
        if not files or unknown or files[-1] == path:
            return
        file = files[-1]
        is_rebound = name.name in self._modules.outline(file).rebound
        if file in self._under_way or is_rebound or (name.name and self._modules.is_lazy(file)):
            self._effects[path, f"{name.module} {name.name}"] = None  # it matters when

    def _read(self, path: str, name: str) -> None:
        count = self._patches.get(name, 0) + self._patches.get(ANY_NAME, 0)
        if name == "*":
            count = self._patches.total()
        if count:
            self._reads[path, name] = count
