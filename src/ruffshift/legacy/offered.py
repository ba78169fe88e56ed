"""Which files a tool meets when it is run, before its own excludes apply."""

from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatchcase

from ruffshift.config import globs
from ruffshift.legacy.invocation import Calls, Invocation
from ruffshift.legacy.tool import Role, Tool
from ruffshift.paths import PYTHON_SUFFIXES, ancestors, join, relative_to, within
from ruffshift.workspace.tree import Tree

# Installed packages are not the project's code, whichever tool would enter them.
_INSTALLED = ("./venv", ".venv", "node_modules")
# With no caller to show what is checked, these are taken for a build's output.
_BUILT = ("**/build/lib", "**/build/lib.*", "./dist", "_build", "venv")


class OfferedFiles:
    def __init__(
        self,
        tree: Tree,
        calls: Calls,
        tool: Tool,
        invocation: Invocation | None,
        replaces_unwalked: Callable[[str], bool],
    ) -> None:
        """`replaces_unwalked` says whether a file's settings void the tool's default excludes."""
        self.tree = tree
        self.calls = calls
        self.tool = tool
        self.invocation = invocation
        self.walked_paths = [""]
        self.file_types = set(tool.file_types)
        if invocation:
            self.walked_paths = [join("", p) for p in invocation.arguments.values(None)] or [""]
            self.file_types = set(invocation.file_types or tool.file_types)
        self._replaces_unwalked = replaces_unwalked
        self._has_a_hook = any(call.is_given for call in calls.of(tool.name))
        never = _INSTALLED if invocation else (*_INSTALLED, *_BUILT)
        self._is_never_walked = globs.tree_matcher(never)
        self._is_unwalked_by_default = globs.tree_matcher(tool.unwalked)
        self._is_under_named = _shell_matcher((invocation and invocation.paths) or ())

    def has(self, path: str) -> bool:
        """It also answers for a file that does not exist yet."""
        if self.invocation and self.invocation.is_given:
            return self.invocation.is_given(path) and not path.endswith(".md")
        if self.invocation and self.invocation.paths is not None:
            return self._is_on_command_line(self.invocation, path)
        if self._is_passed_over(path, self.walked_paths) or not self.calls.allows(path):
            return False
        if self.file_types.isdisjoint(self.tree.tags(path)):
            return False
        return any(within(path, top) for top in self.walked_paths)

    def guessed(self, files: Collection[str]) -> frozenset[str]:
        """Those of its files that only a list which could not be read gives it."""
        call = self.invocation
        if call is None or call.is_given or call.is_surely_listed is None:
            return frozenset()
        unnamed = [path for path in files if not self._is_under_named(path)]
        return frozenset(path for path in unnamed if not call.is_surely_listed(path))

    def _is_on_command_line(self, invocation: Invocation, path: str) -> bool:
        named = invocation.paths or ()
        if path in named:
            return self.tree.is_python(path)
        is_python = not self.file_types.isdisjoint(self.tree.tags(path))
        if not is_python or self._is_passed_over(path, named):
            return False
        # A walk passes over scripts that have no suffix.
        if path.endswith(PYTHON_SUFFIXES) and self._is_under_named(path):
            return invocation.is_in_ci or not self._is_kept_from_its_hook(path, named)
        is_listed = invocation.is_listed is not None and invocation.is_listed(path)
        return is_listed and self.calls.allows(path)

    def _is_kept_from_its_hook(self, path: str, named: Sequence[str]) -> bool:
        """What every hook skips is not to be edited, even if a command's walk comes to it."""
        if self.tool.role is Role.LINT or self.calls.allows(path) or not self._has_a_hook:
            return False
        tops = [top for top in named if within(path, top)]
        return bool(tops) and all(self.calls.allows(join(top, "a.py")) for top in tops)

    def _is_passed_over(self, path: str, named: Sequence[str]) -> bool:
        """Whether a walk skips one of its folders. A folder that is named is entered."""
        entered = [relative_to(path, top) for top in named if top and within(path, top)]
        if all(map(self._is_never_walked, [path, *entered])):
            return True
        if not all(map(self._is_unwalked_by_default, [path, *entered])):
            return False
        return not self._replaces_unwalked(path)


def _shell_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path is, or is under, one of these. The shell's `*` does not cross a slash."""
    plain = {pattern for pattern in patterns if not globs.has_wildcard(pattern)}
    with_stars = [pattern.split("/") for pattern in patterns if pattern not in plain]

    def matches(path: str) -> bool:
        if path in plain or not plain.isdisjoint(ancestors(path)):
            return True
        parts = path.split("/")
        for pattern in with_stars:
            if "**" in pattern:
                pattern = pattern[: pattern.index("**")]
            if len(parts) >= len(pattern) and all(map(fnmatchcase, parts, pattern)):
                return True
        return False

    return matches
