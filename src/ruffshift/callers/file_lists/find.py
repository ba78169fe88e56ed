"""What `find` prints, worked out from its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from itertools import product, takewhile

from ruffshift.callers.command import UNKNOWN
from ruffshift.config import globs, user_regex
from ruffshift.config.searches import from_basic

_LEADING_OPTIONS = ("-H", "-L", "-P", "-E")
_PRINT = ("-print", "-print0")
_ALWAYS_TRUE = ("-true", "-follow", "-xdev", "-mount", "-noleaf")
_OR = ("-o", "-or")
_ABOUT_CONTENT = re.compile(r"-(?:[acm](?:time|min)|newer\w*|size|perm|user|group)")
_MOST_NESTED = 50
_MOST_UNDECIDED = 4


class UnknownExpressionError(Exception):
    """It has a test that is not known here, or it is not valid."""


@dataclass
class _Visit:
    name: str  # as `find` prints it
    is_folder: bool
    guesses: Sequence[bool]  # how each test comes out that cannot be decided here
    is_printed: bool = False
    is_pruned: bool = False


_Test = Callable[[_Visit], bool]


class Find:
    def __init__(self, arguments: Sequence[str], origin: str) -> None:
        """`origin` is the file that has the command. May raise `UnknownExpressionError`."""
        words = [word for word in arguments if word not in _LEADING_OPTIONS]
        starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
        self.starts = starts or ["."]
        self.patterns: list[str] = []  # that it holds names and paths against
        self._origin = origin
        self._left = words[len(starts) :]
        self._is_extended = "-E" in arguments
        self._depths = {"-mindepth": 0, "-maxdepth": float("inf")}
        self._has_action = False
        self._undecided = 0
        if self._left.count("(") > _MOST_NESTED:
            raise UnknownExpressionError
        self._test = self._any_of()
        if self._left or self._undecided > _MOST_UNDECIDED:
            raise UnknownExpressionError
        self._visits = cache(self._every_visit)

    def printed(self, start: str, below: Sequence[str], is_folder: bool) -> str | None:
        """The name of what is at the parts `below` one of its starts, if it may print that."""
        if not self._depths["-mindepth"] <= len(below) <= self._depths["-maxdepth"]:
            return None
        name = start
        for depth, part in enumerate(below):
            is_tested = depth >= self._depths["-mindepth"]
            if is_tested and all(visit.is_pruned for visit in self._visits(name, True)):
                return None
            name = f"{name.removesuffix('/')}/{part}"
        return name if any(visit.is_printed for visit in self._visits(name, is_folder)) else None

    def _every_visit(self, name: str, is_folder: bool) -> list[_Visit]:
        visits = []
        for guesses in product([False, True], repeat=self._undecided):
            visit = _Visit(name, is_folder, guesses)
            if self._test(visit) and not self._has_action:
                visit.is_printed = True
            visits.append(visit)
        return visits

    def _either_way(self) -> _Test:
        number = self._undecided
        self._undecided += 1
        return lambda visit: visit.guesses[number]

    def _take(self) -> str:
        if not self._left:
            raise UnknownExpressionError
        return self._left.pop(0)

    def _any_of(self) -> _Test:
        tests = [self._all_of()]
        while self._left and self._left[0] in _OR:
            self._take()
            tests.append(self._all_of())
        return lambda visit: any(test(visit) for test in tests)

    def _all_of(self) -> _Test:
        tests = []
        while self._left and self._left[0] not in (*_OR, ")"):
            tests.append(self._term())
        return lambda visit: all(test(visit) for test in tests)

    def _term(self) -> _Test:
        is_negated = False
        word = self._take()
        while word in ("!", "-not", "-a", "-and"):
            is_negated ^= word in ("!", "-not")
            word = self._take()
        test = self._primary(word)
        return lambda visit: test(visit) != is_negated

    def _primary(self, word: str) -> _Test:
        match word:
            case "(":
                inner = self._any_of()
                self._take()
                return inner
            case "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename":
                return self._glob(word, self._take())
            case "-regex" | "-iregex":
                return self._regex(word, self._take())
            case "-type":
                kinds = self._take().split(",")
                return lambda visit: ("d" if visit.is_folder else "f") in kinds
            case "-prune":
                return _prune
            case "-false":
                return lambda visit: False
            case "-empty" | "-executable":
                return self._either_way()
            case _ if _ABOUT_CONTENT.fullmatch(word):
                self._take()
                return self._either_way()
            case "-regextype":
                self._is_extended = bool(re.search("extended|egrep|awk", self._take()))
            case "-mindepth" | "-maxdepth":
                depth = self._take()
                if not depth.isdecimal():
                    raise UnknownExpressionError
                self._depths[word] = int(depth)
            case _ if word in _PRINT:
                self._has_action = True
                return _print
            case _ if word not in _ALWAYS_TRUE:
                raise UnknownExpressionError
        return lambda visit: True

    def _glob(self, option: str, pattern: str) -> _Test:
        # As in `find "$ROOT" -path "$ROOT/old/*"`, where the two stand for the same.
        has_same_lead = all(start.startswith(UNKNOWN) for start in self.starts)
        known_part = pattern.removeprefix(f"{UNKNOWN}/") if has_same_lead else pattern
        if UNKNOWN in known_part:
            return self._either_way()
        self.patterns.append(known_part if known_part == pattern else f"./{known_part}")
        fold = str.lower if option.startswith("-i") else str
        pattern = globs.as_fnmatch(fold(pattern))

        def matches(visit: _Visit) -> bool:
            name = visit.name
            if option in ("-name", "-iname"):
                name = name.removesuffix("/").rpartition("/")[2]
            return fnmatchcase(fold(name), pattern)

        return matches

    def _regex(self, option: str, expression: str) -> _Test:
        if UNKNOWN in expression:
            return self._either_way()
        if not self._is_extended:
            expression = from_basic(expression, always_special="+?")
        flags = re.IGNORECASE if option == "-iregex" else 0
        if not user_regex.is_valid(expression):
            raise UnknownExpressionError
        matches = user_regex.path_matcher(expression, option, self._origin, "fullmatch", flags)
        return lambda visit: matches(visit.name)


def _print(visit: _Visit) -> bool:
    visit.is_printed = True
    return True


def _prune(visit: _Visit) -> bool:
    visit.is_pruned = True
    return True
