"""Choosing a zone's target version, and writing it unless ruff infers the same."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ruffshift.config import globs, ini, toml
from ruffshift.config.reading import read_text, text_of
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.tool import PythonVersion, python_version
from ruffshift.paths import ancestors, join, name_of, parent, relative_to
from ruffshift.plan import pythons
from ruffshift.plan.decide import Plan
from ruffshift.plan.files import OLDEST_TARGET, as_target
from ruffshift.plan.zones import Zone, nearest
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.tree import Tree

_OPTION = "target-version"
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_IN_SETUP_PY = re.compile(r"""python_requires["']?\s*[=:]\s*["']?([<>=~!][^"'\r\n#]*)""")
_ONE_LOWER_BOUND = re.compile(r"(?:[>~=]=|>)3\.(\d+)[\d.*]*(?:,(?:<|!=)[^,]*)*")


def write_target(
    tree: Tree,
    plan: Plan,
    zone: Zone,
    editor: ConfigEditor,
    before: RuffConfig | None,
    files: Collection[str],
) -> None:
    """With no word on it, ruff would take a recent Python, and rewrite code for that."""
    existing = plan.existing
    is_settled = before and before.path == editor.path and existing.pin == plan.ruff.version
    is_settled = is_settled and not any(use.equivalent.python for use in zone.uses)
    if is_settled and files and existing.formatted.issuperset(files):
        return  # this ruff has these files already, under the target that the team left it
    needs = {path: version for path, version in plan.files.needs_python.items() if path in files}
    current = as_ruff_reads(tree, editor.config, plan.ruff)
    target = None
    if before and before.get(_OPTION):
        target = current if before.path == editor.path else None
        target = target or python_version(str(before.get(_OPTION)))
    target = target or _declared_above(tree, zone.directory)
    target = target or _declared_below(tree, files or plan.files.paths)
    if target is None:
        told = [use.equivalent.python for use in zone.governing_uses]
        oldest_told = min(filter(None, told), default=None)
        oldest_told = oldest_told or pythons.deployed_on(tree.unedited) or OLDEST_TARGET
        target = max(OLDEST_TARGET, oldest_told, *needs.values())
    if target != current:
        editor.set(_OPTION, as_target(target))

    is_listed = globs.matcher(editor.config.get("per-file-target-version", {}))
    for path, version in sorted(needs.items()):
        own_path = relative_to(path, zone.directory)
        if version > target and not is_listed(own_path):
            editor.set_entry("per-file-target-version", globs.plainly(own_path), as_target(version))


def as_ruff_reads(tree: Tree, config: RuffConfig, ruff: Ruff) -> PythonVersion | None:
    """None if nothing sets it, or if ruff's versions disagree."""
    if written := config.own(_OPTION):
        return python_version(str(written))
    inherited = None
    base = config.base
    if base and (base.prefix or base.own(_OPTION) or not _requires_python(tree, base.directory)):
        inherited = as_ruff_reads(tree, base, ruff)
    required = _requires_python(tree, config.directory)
    if not required:
        return inherited
    bound = _ONE_LOWER_BOUND.fullmatch(required.replace(" ", ""))
    newest = 14 if ruff.at_least("0.14.0") else 13
    if not bound or not OLDEST_TARGET[1] <= int(bound[1]) <= newest:
        return None
    inferred = (3, int(bound[1]))
    if base and not config.prefix and inferred != inherited:
        return None
    return inferred


def declares_no_old_python(tree: Tree, path: str) -> bool:
    """Whether the nearest project file that says rules out 3.5 and 2.7."""
    for folder in ancestors(path):
        for specifiers in filter(_oldest, _ranges_in(tree, folder)):
            return not any(old in SpecifierSet(specifiers) for old in ("2.7.18", "3.5.10"))
    return False


def _declared_above(tree: Tree, directory: str) -> PythonVersion | None:
    """The oldest that the project supports, from the nearest project file that says."""
    for folder in ancestors(join(directory, "file")):
        if version := _declared_in(tree, folder):
            return version
    return None


def _declared_below(tree: Tree, files: Collection[str]) -> PythonVersion | None:
    """The oldest that the packages of a monorepo support, if they hold most of the files."""
    declared: dict[str, PythonVersion | None] = {"": None}
    projects = {parent(path) for path in tree.paths if name_of(path) in _PROJECT_FILES}
    for folder in projects & {folder for path in files for folder in ancestors(path)}:
        if version := _declared_in(tree, folder):
            declared[folder] = version
    versions = Counter(declared[nearest(path, declared)] for path in files)
    if versions[None] * 2 >= len(files):
        return None
    return min(filter(None, versions))


def _declared_in(tree: Tree, folder: str) -> PythonVersion | None:
    for specifiers in _ranges_in(tree, folder):
        if version := _oldest(specifiers):
            return version
    return None


def _pyproject(tree: Tree, folder: str) -> toml.Table:
    path = join(folder, "pyproject.toml")
    return toml.parse(read_text(tree.read, path) or "", path)


def _requires_python(tree: Tree, folder: str) -> str:
    return str(toml.lookup(_pyproject(tree, folder), ("project", "requires-python"), ""))


def _ranges_in(tree: Tree, folder: str) -> Iterator[str]:
    yield _requires_python(tree, folder)

    poetry = toml.lookup(_pyproject(tree, folder), ("tool", "poetry", "dependencies", "python"), "")
    first_choice = str(poetry).split("|")[0].strip()
    first_choice = re.sub(r"^([\^~]?[\d.]+)\.[*x]$", r"\1", first_choice)
    yield re.sub(r"^[\^~](?!=)|^(?=\d)", ">=", first_choice)

    for section in ini.parse_if_valid(text_of(tree.read, join(folder, "setup.cfg"))).values():
        yield section.get("python_requires", "").strip("\"'")

    # It is read as text, and never run.
    yield from _IN_SETUP_PY.findall(text_of(tree.read, join(folder, "setup.py")))


def _oldest(specifiers: str) -> PythonVersion | None:
    try:
        allowed = SpecifierSet(specifiers)
    except InvalidSpecifier:
        return None
    if not allowed:
        return None
    for minor in range(OLDEST_TARGET[1], 40):
        if f"3.{minor}.0" in allowed or f"3.{minor}.99" in allowed:
            return (3, minor)
    return None
