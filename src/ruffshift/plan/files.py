"""Which tracked files ruff could handle, and which of those it cannot read."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ruffshift.config import toml
from ruffshift.config.reading import read_text
from ruffshift.git.repo import IndexEntry
from ruffshift.legacy.tool import PythonVersion
from ruffshift.model import UNREADABLE, UserError
from ruffshift.paths import CONFIG_NAMES, name_of, parent, within_any
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

OLDEST_TARGET = (3, 7)
_CODE_TAGS = frozenset(["python", "pyi", "jupyter"])
_SUBMODULE = "160000"
_CODE_BLOCK = re.compile(r"(?i)(?:```|~~~)[ \t{.]*py")
_READS_MARKDOWN = "0.15.0"  # at first only in preview
FORMATS_MARKDOWN = "0.16.0"


def as_target(version: PythonVersion) -> str:
    return "py{}{}".format(*version)


def is_walked(path: str) -> bool:
    """Whether a bare ruff finds it by itself."""
    return path.endswith((".py", ".pyi", ".ipynb", ".md"))


@dataclass(frozen=True)
class FileInventory:
    tracked: Collection[str]
    paths: Sequence[str]  # those that ruff could handle
    markdown: Collection[str]  # of those, the ones that are not code
    symlinks: Sequence[str]
    submodules: Sequence[str]
    broken_projects: Sequence[str]  # directories whose pyproject.toml is not valid
    vendored_projects: Sequence[str] = ()
    unreadable: Mapping[str, str] = field(default_factory=dict)  # to the reason
    needs_python: Mapping[str, PythonVersion] = field(default_factory=dict)
    prose: Collection[str] = frozenset()  # Markdown, links to it too, with nothing for ruff

    def is_found(self, path: str) -> bool:
        """Whether a bare ruff finds it, and finds something in it."""
        return is_walked(path) and path not in self.prose

    @property
    def out_of_reach(self) -> dict[str, str]:
        """What a bare ruff would go into, and must not, each with the reason."""
        return {
            **dict.fromkeys(self.unreadable, "not readable by ruff"),
            **dict.fromkeys(filter(self.is_found, self.symlinks), "symlinked"),
            **dict.fromkeys(self.submodules, "git submodule"),
            **dict.fromkeys(self.broken_projects, "its pyproject.toml is not valid"),
            **dict.fromkeys(self.vendored_projects, "vendored"),
        }

    def less_vendored(self, directories: Sequence[str]) -> "FileInventory":
        paths = [path for path in self.paths if not within_any(path, directories)]
        unreadable = {
            p: why for p, why in self.unreadable.items() if not within_any(p, directories)
        }
        return replace(self, paths=paths, unreadable=unreadable, vendored_projects=directories)


def take_inventory(tree: Tree, entries: Mapping[str, IndexEntry]) -> FileInventory:
    broken_projects = [parent(path) for path in entries if _is_broken_project(tree, path)]
    paths = []
    markdown = set()
    symlinks = []
    submodules = []
    for path, entry in entries.items():
        if entry.mode == _SUBMODULE:
            submodules.append(path)
            continue
        if within_any(path, broken_projects):
            continue
        if not entry.is_file:
            symlinks.append(path)
            continue
        tags = tree.tags(path)
        if "markdown" in tags:
            paths.append(path)
            markdown.add(path)
        elif tags & _CODE_TAGS:
            if entry.hidden:
                raise UserError(
                    "git is told not to look at it (a sparse checkout, or assume-unchanged)",
                    "Run this in a full, plain checkout.",
                    path,
                )
            paths.append(path)
    prose = {path for path in [*markdown, *symlinks] if _is_prose(tree, path)}
    return FileInventory(
        entries, paths, markdown, symlinks, submodules, broken_projects, prose=prose
    )


def _is_prose(tree: Tree, path: str) -> bool:
    content = tree.read(path) if path.endswith(".md") else None
    try:
        return content is not None and not _CODE_BLOCK.search(content.decode())
    except UnicodeDecodeError:  # ruff would stop at it
        return False


def _is_broken_project(tree: Tree, path: str) -> bool:
    """A broken ruff config is refused, unless it is a template."""
    if not path.endswith("/pyproject.toml"):
        return False
    try:
        toml.parse(read_text(tree.read, path) or "", path)
    except UserError:
        content = tree.read(path) or b""
        is_template = re.search(rb"\{\{|\{%|\$\{|<%", path.encode() + content)
        if b"tool.ruff" in content and not is_template:
            raise
        return True
    return False


def load_files(sandbox: Sandbox, files: FileInventory) -> None:
    """Put them in the sandbox, with the configs and all directories."""
    sandbox.hide(files.broken_projects)
    sandbox.make_directories(map(parent, files.tracked))
    sandbox.load(files.paths)
    sandbox.load(path for path in files.tracked if name_of(path) in CONFIG_NAMES)


def with_syntax_checked(files: FileInventory, root: str, ruff: Ruff) -> FileInventory:
    """Parse everything for the oldest Python: ruff then says what each file needs."""
    options = ["--isolated", "--no-force-exclude", f"--select={UNREADABLE}"]
    options.append(f"--target-version={as_target(OLDEST_TARGET)}")
    if not ruff.at_least("0.12.0"):  # only its preview reports syntax that is too new
        options.append("--preview")
    code = [path for path in files.paths if path not in files.markdown]
    unreadable: dict[str, str] = {}
    needs_python: dict[str, PythonVersion] = {}
    for finding in ruff.check(root, code, *options):
        if added := re.search(r"added in Python 3\.(\d+)", finding.message):
            so_far = needs_python.get(finding.path, OLDEST_TARGET)
            needs_python[finding.path] = max(so_far, (3, int(added[1])))
            continue
        cause = finding.message.removeprefix("SyntaxError: ")
        if finding.code != UNREADABLE:
            cause = f"line {finding.row}: {cause}"
        unreadable.setdefault(finding.path, cause)
    prose = files.prose
    if not ruff.at_least(_READS_MARKDOWN):
        prose = {path for path in files.tracked if path.endswith(".md")}
    return replace(files, unreadable=unreadable, needs_python=needs_python, prose=prose)
