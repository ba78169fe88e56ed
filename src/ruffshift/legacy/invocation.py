"""Who runs a tool, with which arguments and on which files. `callers` finds these."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ruffshift.config import globs
from ruffshift.config.arguments import Arguments

RUFF_CHECK = "ruff check"
RUFF_FORMAT = "ruff format"
_RUFF_SWITCHES = (
    "fix no_fix fix_only unsafe_fixes no_unsafe_fixes show_fixes exit_non_zero_on_fix exit_zero "
    "exit_non_zero_on_format force_exclude no_cache preview check diff quiet silent verbose "
    "isolated"
)


def ruff_arguments(words: Sequence[str]) -> Arguments:
    return Arguments(words, _RUFF_SWITCHES.split(), {"q": "quiet", "n": "no_cache"})


@dataclass(frozen=True, eq=False)
class Invocation:
    """One place that runs an old tool, or ruff."""

    tool: str  # a `Tool.name`, RUFF_CHECK or RUFF_FORMAT
    arguments: Arguments
    path: str  # of the file in which it is written
    label: str  # what a message calls it, such as "the lint hook"
    # Which files the caller hands over. With None, the tool walks the paths in its arguments.
    is_given: Callable[[str], bool] | None = None
    paths: Sequence[str] | None = None  # those, from the root, for a command; they may hold a `*`
    # The command is given more, as from `git ls-files`, and these files may be among them.
    is_listed: Callable[[str], bool] | None = None
    # Only if some of those lists could not be read: whether one of the others has a file.
    is_surely_listed: Callable[[str], bool] | None = None
    is_in_ci: bool = False
    is_a_gate: bool = False  # it checks, or CI runs it, on files that are all known
    checks_a_guess: bool = False  # the same, on a list that could not be read
    directory: str | None = None  # where a command runs
    sees_only: str = ""  # the one folder that its container has, where ruff's config must be
    key: object = None  # the same for the commands that share this invocation
    skip_globs: Sequence[str] = ()  # guesses at patterns for what the caller holds back
    file_types: Sequence[str] | None = None  # that it walks, if not the tool's usual ones
    version: str | None = None
    packages: Sequence[str] | None = None  # installed beside it; None means the project's own
    has_default_arguments: bool = False  # those that the tool's authors publish with its hook
    may_fail: bool = False  # its caller goes on if it does
    is_opaque: bool = False  # run from a script or among other commands, with unknown arguments

    def takes(self, path: str) -> bool:
        return self.is_given is None or self.is_given(path)

    @property
    def plain_paths(self) -> Sequence[str]:
        """The files and folders that a command names, if it is run on those alone."""
        if self.is_given or self.is_listed or not self.paths:
            return ()
        if any(not path or globs.has_wildcard(path) for path in self.paths):
            return ()
        return self.paths


@dataclass(frozen=True)
class Calls:
    """What a repository runs, and what holds for all of it."""

    invocations: Sequence[Invocation]
    packages: frozenset[str] = frozenset()  # the project's dependencies
    shared_filter: Callable[[str], bool] | None = None  # the files that any tool may see
    skip_globs: Sequence[str] = ()  # guesses at patterns for the others
    runs_from_root: bool = False  # otherwise a tool may be run in any directory
    other_linters: Callable[[], Sequence[str]] = tuple  # those that ruff does not replace
    ruff_commands: Sequence[Invocation] = ()  # outside hooks, and so not among `invocations`
    ruff_version: str | None = None  # that is installed for those, if it is not the newest
    can_pin_ruff: bool = False  # otherwise ruff's own config must name the version
    is_someone_elses: Callable[[str], bool] = lambda path: False  # such as a test's input
    developed_with: Callable[[str], Collection[str]] = lambda package: ()  # projects' directories
    # By a package, the file that runs it, and whether it is installed apart from the project.
    version_of: Callable[[str, str | None, bool], tuple[int, ...] | None] = lambda *_: None

    def of(self, *tools: str) -> list[Invocation]:
        return [invocation for invocation in self.invocations if invocation.tool in tools]

    def allows(self, path: str) -> bool:
        return self.shared_filter is None or self.shared_filter(path)

    @property
    def runs_ruff(self) -> bool:
        return bool(self.of(RUFF_CHECK, RUFF_FORMAT))
