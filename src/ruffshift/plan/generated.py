"""The files that a migration must not edit: generated ones, vendored ones and tests' inputs.

Such a file is formatted only if a formatter ran on it before.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ruffshift.callers.ownership import foreign_kind
from ruffshift.config import globs
from ruffshift.git.repo import Repo, join_paths, split_paths
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.tool import Role
from ruffshift.paths import ancestors, name_of, parent
from ruffshift.plan.files import FileInventory
from ruffshift.plan.kept_tools import with_role
from ruffshift.source.generated import says_generated
from ruffshift.workspace.tree import Tree

GENERATED = "generated"
_ATTRIBUTES = {"linguist-generated": GENERATED, "linguist-vendored": "vendored"}
_NAMES = ("*_pb2.py", "*_pb2.pyi", "*_pb2_grpc.py", "*_pb2_grpc.pyi")


@dataclass(frozen=True)
class Untouched:
    reasons: Mapping[str, str]  # by file
    directories: Collection[str]  # those that hold no other code
    names: Sequence[str]  # patterns that match no other code

    def takes(self, path: str) -> bool:
        """It also answers for a file that does not exist yet."""
        return path in self.reasons or self.group_of(path) != path

    def group_of(self, path: str) -> str:
        """The widest directory or the pattern that stands for a file, or else its path."""
        for directory in reversed(ancestors(path)):
            if directory in self.directories:
                return f"{directory}/"
        for name in self.names:
            if path.endswith(name.removeprefix("*")):
                return name
        return path

    def why(self, paths: Collection[str]) -> str:
        """Nothing, unless it holds for all of them."""
        if not all(path in self.reasons for path in paths):
            return ""
        return " or ".join(sorted({self.reasons[path] for path in paths}))


def find(
    tree: Tree,
    repo: Repo,
    files: FileInventory,
    uses: Sequence[ToolUse],
    ruff_formatted: Collection[str],
) -> Untouched:
    code = [path for path in files.paths if path not in files.markdown]
    formatted = _run_on(uses, Role.FORMAT).union(ruff_formatted)
    candidates = [path for path in code if path not in formatted]
    reasons = _by_attribute(tree, repo, candidates)
    own = _run_on(uses, Role.SORT)
    for path in candidates:
        if path in reasons:
            continue
        if says_generated(tree.read(path) or b""):
            reasons[path] = GENERATED
        elif path not in own and (kind := foreign_kind(tree, path)):
            reasons[path] = kind
    if not reasons:
        return Untouched({}, (), ())

    # A generator may leave an empty `__init__.py`, with no header.
    blank = {p for p in candidates if p not in reasons and not (tree.read(p) or b"").strip()}
    others = [path for path in code if path not in reasons and path not in blank]
    directories = dict(_whole_directories(tree, reasons, others))
    for path in blank:
        for directory in directories.keys() & ancestors(path):
            reasons[path] = directories[directory]
    loose = [path for path in reasons if directories.keys().isdisjoint(ancestors(path))]
    names = []
    for name in _NAMES:
        matches = globs.matcher([name])
        if any(map(matches, loose)) and not any(map(matches, others)):
            names.append(name)
    return Untouched(reasons, directories, names)


def _run_on(uses: Sequence[ToolUse], role: Role) -> set[str]:
    """Neither a config alone nor a guess shows that anyone gave the tool such a file."""
    files: set[str] = set()
    for use in with_role(uses, role):
        if use.invocation:
            files |= use.files - use.guessed
    return files


def _by_attribute(tree: Tree, repo: Repo, paths: Collection[str]) -> dict[str, str]:
    lists = [path for path in tree.paths if name_of(path) == ".gitattributes"]
    if not any(b"linguist-" in (tree.read(path) or b"") for path in lists):
        return {}
    arguments = ("check-attr", "--cached", "--stdin", "-z", *_ATTRIBUTES)
    words = split_paths(repo.run(*arguments, stdin=join_paths(paths)))
    reasons: dict[str, str] = {}
    for path, attribute, value in zip(words[::3], words[1::3], words[2::3], strict=True):
        if value.lower() not in ("unspecified", "unset", "false"):
            reasons.setdefault(path, _ATTRIBUTES[attribute])
    return reasons


def _whole_directories(
    tree: Tree, reasons: Mapping[str, str], others: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each with a reason. One entry is too little to say what a directory is for."""
    mixed = {""}
    for path in others:
        mixed.update(ancestors(path))
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    for path, reason in reasons.items():
        for entry in [path, *ancestors(path)[:-1]]:
            entries[parent(entry)][entry] = reason
    for directory, inside in entries.items():
        if directory in mixed:
            continue
        if len(inside) > 1 or foreign_kind(tree, f"{directory}/a.py"):
            yield directory, min(inside.values())
