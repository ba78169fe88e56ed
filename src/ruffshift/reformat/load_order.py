"""Whether two orders of the same imports make the same things happen in the same order."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

from ruffshift.reformat.load_trace import Trace, Tracer
from ruffshift.reformat.modules import Modules
from ruffshift.source.import_time import ANY_NAME
from ruffshift.source.imports import Imported


def keeps_order(
    tracer: Tracer,
    path: str,
    above: Sequence[Imported],
    before: Sequence[Imported],
    after: Sequence[Imported],
) -> bool:
    """Whether the program cannot tell the two apart. The imports `above` have run by then."""
    modules = tracer.modules
    if before == after or _targets(modules, path, before) == _targets(modules, path, after):
        return True

    def do_the_same(one: Sequence[Imported], other: Sequence[Imported]) -> bool:
        return tracer.trace(path, [*above, *one]) == tracer.trace(path, [*above, *other])

    # Once the same imports have done the same, so will those that both orders end with.
    old, new = list(before), list(after)
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    if len(old) < len(before) and set(old) == set(new) and do_the_same(old, new):
        return True
    return do_the_same(before, after)


def swaps(
    tracer: Tracer, path: str, before: Sequence[Imported], after: Sequence[Imported]
) -> Iterator[tuple[str, str]]:
    """The pairs of modules, in their old order, that may be why the order is not kept."""
    modules = tracer.modules
    rank = {name: index for index, name in enumerate(dict.fromkeys(after))}
    alone = cache(lambda name: tracer.trace(path, [name]))
    for first, second in combinations(filter(rank.__contains__, before), 2):
        if rank[first] <= rank[second]:
            continue
        one, other = alone(first), alone(second)
        both_act = one.effects and other.effects and one != other
        if both_act or _may_patch(one, second) or _may_patch(other, first):
            yield _label(modules, path, first, second), _label(modules, path, second, first)


def _may_patch(trace: Trace, name: Imported) -> bool:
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
