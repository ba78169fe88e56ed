"""What happens, and in which order, when a file's imports run. It is read, and never run."""

from collections import Counter, OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from ruffshift.reformat.modules import Modules
from ruffshift.source.import_time import ANY_NAME, Effect, Step, Subclass
from ruffshift.source.imports import Imported

_LOADS_KEPT = 256  # each can name every module, so the memory needs a bound

_Event = tuple[str, str | int]  # a place, with a row or a name


class Trace(NamedTuple):
    effects: list[_Event]
    patches: Counter[str]  # by the name that was set in another module
    reads: dict[_Event, int]  # how many times a name had been patched when it was read


class _Outcome:
    """What a stretch of a run has done."""

    def __init__(self) -> None:
        self.needed: set[str] = set()  # the files that it asked for, started or not
        self.effects: dict[_Event, None] = {}
        self.reads: dict[_Event, int] = {}

    def add(self, later: "_Outcome") -> None:
        self.needed |= later.needed
        self.effects |= later.effects
        self.reads |= later.reads


class _Load(NamedTuple):
    """The loading of one file. It goes the same way whenever it finds the same."""

    found_started: set[str]
    found_under_way: set[str]
    found_patches: Counter[str]
    outcome: _Outcome
    patches: Counter[str]


_Loads = OrderedDict[tuple[str, bool], _Load]
"""By the file, and whether subclasses are listed. The one that was used last is at the end."""


class Tracer:
    """Remembers loads, as most files of a project import a package that imports all the rest."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self._loads: _Loads = OrderedDict()

    def trace(self, path: str, names: Sequence[Imported]) -> Trace:
        return _Run(self.modules, self._loads, path).follow(names)


class _Run:
    """Follows a file's imports as Python would. It does not recurse, as chains can be long."""

    def __init__(self, modules: Modules, loads: _Loads, path: str) -> None:
        self._modules = modules
        self._loads = loads
        self._path = path
        self._started = {path}
        if b"__main__" not in modules.read(path):  # a script runs without its packages
            self._started |= modules.packages([path])
        self._lists_subclasses = b"__subclasses__" in modules.read(path)
        self._under_way: dict[str, list[Step]] = {path: []}  # the steps to come, the next one last
        self._patches: Counter[str] = Counter()
        self._outcome = _Outcome()

    def follow(self, names: Sequence[Imported]) -> Trace:
        for name in names:
            for file in self._modules.target(self._path, name).files:
                if file not in self._started and not self._repeat_load(file):
                    self._load(file)
            self._bind(self._path, name)
        return Trace(list(self._outcome.effects), self._patches, self._outcome.reads)

    def _load(self, file: str) -> None:
        earlier, started, patches = self._outcome, self._started.copy(), self._patches.copy()
        outcome = self._outcome = _Outcome()
        outcome.needed.add(file)
        self._start(file)
        while file in self._under_way:
            path, steps = next(reversed(self._under_way.items()))
            while steps and not self._start_file_for(path, steps[-1]):
                self._take(path, steps.pop())
            if not steps:
                del self._under_way[path]
        self._outcome = earlier
        earlier.add(outcome)

        under_way = outcome.needed & {self._path}
        load = _Load(outcome.needed & started, under_way, patches, outcome, self._patches.copy())
        self._loads[file, self._lists_subclasses] = load
        if len(self._loads) > _LOADS_KEPT:
            self._loads.popitem(last=False)

    def _repeat_load(self, file: str) -> bool:
        load = self._loads.get((file, self._lists_subclasses))
        if (
            load is None
            or load.outcome.needed & self._started != load.found_started
            or load.found_started.intersection(self._under_way) != load.found_under_way
            or self._patches != load.found_patches
        ):
            return False
        self._loads.move_to_end((file, self._lists_subclasses))
        self._started |= load.outcome.needed
        self._outcome.add(load.outcome)
        self._patches = load.patches.copy()
        return True

    def _start_file_for(self, path: str, step: Step) -> bool:
        if not isinstance(step, Imported):
            return False
        for file in self._modules.target(path, step).files:
            self._outcome.needed.add(file)
            if file not in self._started and not self._repeat_load(file):
                self._start(file)
                return True
        return False

    def _start(self, file: str) -> None:
        self._started.add(file)
        self._under_way[file] = self._modules.outline(file).steps[::-1]

    def _take(self, path: str, step: Step) -> None:
        match step:
            case Imported():
                self._bind(path, step)
            case Effect():
                self._outcome.effects[path, step.row] = None
                for name in step.patches:
                    self._patches[name] += 1
            case Subclass():
                if self._lists_subclasses or not self._modules.is_plain_class(path, step.base):
                    self._outcome.effects[path, step.row] = None
            case str():
                self._read(path, step)

    def _bind(self, path: str, name: Imported) -> None:
        files, unknown = self._modules.target(path, name)
        for module in unknown:
            self._outcome.effects[module] = None
        self._read(path, name.name or name.module)
        if not files or unknown or files[-1] == path:
            return
        file = files[-1]
        is_rebound = name.name in self._modules.outline(file).rebound
        if file in self._under_way or is_rebound or (name.name and self._modules.is_lazy(file)):
            self._outcome.effects[path, f"{name.module} {name.name}"] = None  # it matters when

    def _read(self, path: str, name: str) -> None:
        count = self._patches.get(name, 0) + self._patches.get(ANY_NAME, 0)
        if name == "*":
            count = self._patches.total()
        if count:
            self._outcome.reads[path, name] = count
