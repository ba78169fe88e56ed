"""Which tracked files ruff could handle, and which of those it cannot read."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ruffshift.config import toml
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import NAMES
from ruffshift.git.repo import IndexEntry
from ruffshift.model import UNREADABLE, UserError
from ruffshift.paths import parent, within
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox

OLDEST_TARGET = (3, 7)
_KINDS = frozenset(["python", "pyi", "jupyter", "markdown"])
_WALKED = (".py", ".pyi", ".ipynb", ".md")  # what a bare ruff finds by itself
_SUBMODULE = "160000"


@dataclass
class Survey:
    tags: dict[str, frozenset[str]] = field(default_factory=dict)  # pre-commit's file types
    unreadable: dict[str, str] = field(default_factory=dict)  # to the reason
    symlinks: list[str] = field(default_factory=list)
    foreign_directories: list[str] = field(default_factory=list)  # submodules and vendored projects
    broken_projects: list[str] = field(default_factory=list)  # directories; their TOML is invalid
    needs_python: dict[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def out_of_reach(self) -> list[str]:
        """What a bare ruff would go into, and must not. It would edit through a symlink."""
        links = filter(self.is_walked, self.symlinks)
        return sorted([*self.unreadable, *links, *self.foreign_directories, *self.broken_projects])

    def set_aside(self, directory: str) -> None:
        self.foreign_directories.append(directory)
        for path in [path for path in self.tags if within(path, directory)]:
            del self.tags[path]
            self.unreadable.pop(path, None)

    def is_walked(self, path: str) -> bool:
        return path.endswith(_WALKED)


def survey(sandbox: Sandbox, entries: Mapping[str, IndexEntry]) -> Survey:
    found = Survey()
    for path in entries:
        if parent(path) and path.endswith("/pyproject.toml") and not _is_toml(sandbox, path):
            found.broken_projects.append(parent(path))
    for path, entry in entries.items():
        if entry.mode == _SUBMODULE:
            found.foreign_directories.append(path)
        elif any(within(path, directory) for directory in found.broken_projects):
            continue
        elif not entry.is_file:
            found.symlinks.append(path)
        elif not _KINDS.isdisjoint(tags := sandbox.tags(path)):
            if entry.hidden and "markdown" not in tags:
                raise UserError(
                    "git is told not to look at it (a sparse checkout, or assume-unchanged)",
                    "Run this in a full, plain checkout.",
                    path,
                )
            found.tags[path] = tags
    sandbox.hide(found.broken_projects)
    return found


def load(found: Survey, sandbox: Sandbox, entries: Collection[str]) -> None:
    """Put the surveyed files in the sandbox, with the configs and all directories."""
    sandbox.make_directories(map(parent, entries))
    sandbox.load(found.tags)
    sandbox.load(path for path in entries if path.rpartition("/")[2] in (*NAMES, ".gitattributes"))


def check_syntax(found: Survey, root: str, ruff: Ruff) -> None:
    """Parse everything for the oldest Python: ruff then says what each file needs."""
    target = "--target-version=py{}{}".format(*OLDEST_TARGET)
    # Before 0.12, only preview reports syntax that is too new.
    preview = [] if ruff.at_least("0.12.0") else ["--preview"]
    options = ("--isolated", "--no-force-exclude", f"--select={UNREADABLE}", target, *preview)
    paths = (path for path, tags in found.tags.items() if "markdown" not in tags)
    for finding in ruff.check(root, paths, *options):
        if added := re.search(r"added in Python 3\.(\d+)", finding.message):
            needed = max(found.needs_python.get(finding.path, OLDEST_TARGET), (3, int(added[1])))
            found.needs_python[finding.path] = needed
        else:
            cause = finding.message.removeprefix("SyntaxError: ")
            where = "" if finding.code == UNREADABLE else f"line {finding.row}: "
            found.unreadable.setdefault(finding.path, where + cause)


def _is_toml(sandbox: Sandbox, path: str) -> bool:
    try:
        toml.parse(read_text(sandbox.read, path) or "", path)
    except UserError:
        if b"tool.ruff" in (sandbox.read(path) or b"") and not _is_template(sandbox, path):
            raise
        return False
    return True


def _is_template(sandbox: Sandbox, path: str) -> bool:
    return bool(re.search(rb"\{\{|\{%|\$\{|<%", path.encode() + (sandbox.read(path) or b"")))
