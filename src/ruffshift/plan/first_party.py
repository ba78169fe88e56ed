"""Naming the imported packages that ruff would not place as the old sorter did, and no others."""

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.git.repo import Repo
from ruffshift.legacy.tool import RuffEquivalent
from ruffshift.paths import ancestors, is_outside, join, name_of, parent
from ruffshift.source.imports import imported_modules
from ruffshift.workspace.tree import Tree

FIRST_PARTY = "lint.isort.known-first-party"
THIRD_PARTY = "lint.isort.known-third-party"
SAME_PACKAGE = "lint.isort.detect-same-package"
LISTS = (FIRST_PARTY, THIRD_PARTY)
_OTHER_LISTS = ("lint.isort.known-local-folder", "lint.isort.extra-standard-library")
_DEFAULT_SECTION = "lint.isort.default-section"
_CODE_FILES = (".py", ".pyi", ".pyx", "/setup.cfg", "/pyproject.toml")
_NO_MODULE = "no_such_module"


class _Layout:
    """The modules of a tree. For both sorters, any directory is one."""

    def __init__(self, tree: Tree) -> None:
        self._paths = set(tree.paths)
        self._modules: set[str] = set()
        self._with_code: set[str] = set()
        for path in self._paths:
            self._modules.update(ancestors(path))
            if path.endswith(".py"):
                self._with_code.update([path.removesuffix(".py"), *ancestors(path)])
        self._modules |= self._with_code
        self._top_name = tree.name
        self._code_folders = {parent(path) for path in self._paths if path.endswith(_CODE_FILES)}

    def has(self, roots: Iterable[str], module: str) -> bool:
        return any(join(root, module.replace(".", "/")) in self._modules for root in roots)

    def has_code(self, roots: Iterable[str], name: str) -> bool:
        return any(join(root, name) in self._with_code for root in roots)

    def isort_finds(self, roots: Iterable[str], module: str) -> bool:
        """A root counts as a package of its own name.

        In a project's folder that is named after the package further down, as in `shop/src/shop`,
        isort looks for the next part of the name.
        """
        name, _, rest = module.partition(".")
        for root in roots:
            folder = join(root, name)
            if folder in self._with_code:
                holds_package = self.has_code([folder, f"{folder}/src"], name)
                if rest and holds_package and folder not in self._code_folders:
                    return self.has([folder], rest.partition(".")[0])
                return True
            is_the_root = name == (name_of(root) or self._top_name) and root in self._modules
            if is_the_root and folder not in self._modules:
                return True
        return False

    def package_of(self, path: str) -> str:
        """The name of the outermost package that holds the file."""
        package = ""
        for directory in ancestors(path):
            if f"{directory}/__init__.py" not in self._paths:
                break
            package = directory
        return name_of(package)


def placing_options(
    sorter: RuffEquivalent,
    files: Collection[str],
    config: RuffConfig,
    before: RuffConfig | None,
    tree: Tree,
    repo: Repo,
) -> dict[str, Any]:
    """The sorter's options, with lists under which any ruff groups the imports as it did."""
    options = {option: value for option, value in sorter.options.items() if option not in LISTS}
    if options.get("lint.isort.no-sections"):
        return options
    layout = _Layout(tree)
    ruffs_roots = _source_roots(config, before, options.get("src"))
    if set(options.get("src", ())) == set(_source_roots(config, None, None)):
        del options["src"]

    imports: dict[str, set[tuple[str, str]]] = defaultdict(set)  # each module, and who imports it
    for path in files:
        package = layout.package_of(path)
        for module in imported_modules(tree.read(path) or b""):
            imports[module.partition(".")[0]].add((module, package))

    lists: dict[str, list[str]] = {}
    for option in LISTS:  # patterns and dotted names stay as they are
        lists[option] = [n for n in sorter.options.get(option, ()) if not n.isidentifier()]
    default = f"lint.isort.known-{options.get(_DEFAULT_SECTION, 'third-party')}"
    places = _old_places(sorter, before, layout, imports, default)

    detects_own = bool(config.get(SAME_PACKAGE, True))
    for name, place in places.items():
        imports_itself = any(package == name for _, package in imports[name])
        if place != FIRST_PARTY and imports_itself and not layout.has(ruffs_roots, name):
            detects_own = False
    if before and before.get(SAME_PACKAGE) is not None:
        detects_own = before.get(SAME_PACKAGE)
    if not detects_own:
        options[SAME_PACKAGE] = False

    is_patterned = globs.matcher([*lists[FIRST_PARTY], *lists[THIRD_PARTY], *_placed(options)])
    untracked = _may_appear(repo, ruffs_roots, places)
    for name, place in sorted(places.items()):
        ruffs_places = set()
        for module, package in imports[name]:
            if detects_own and package == name:
                ruffs_places.add(FIRST_PARTY)
                continue
            for sought in (name, module):  # since 0.13, ruff looks for the whole path
                ruffs_places.add(FIRST_PARTY if layout.has(ruffs_roots, sought) else default)
        if name in untracked:
            ruffs_places.add(FIRST_PARTY)
        is_overruled = is_patterned(name) or name in sys.stdlib_module_names
        if place in lists and (is_overruled or ruffs_places != {place}):
            lists[place].append(name)

    for option, names in lists.items():
        inherited = config.get(option, [])
        misplaces = any(places.get(name, option) != option for name in inherited)
        if set(names).issubset(inherited) and not misplaces:
            names = inherited
        if names:
            options[option] = names
    return options


def _old_places(
    sorter: RuffEquivalent,
    before: RuffConfig | None,
    layout: _Layout,
    imports: Mapping[str, Collection[tuple[str, str]]],
    default: str,
) -> dict[str, str]:
    """For each name that no other setting places, the list that it belongs in."""
    ruffs_own: list[str] = []
    for option in (*LISTS, *_OTHER_LISTS):
        ruffs_own += before.get(option, []) if before else []
    is_ruffs_own = globs.matcher(ruffs_own)
    listed = [*sorter.options.get(FIRST_PARTY, ()), *sorter.options.get(THIRD_PARTY, ())]
    is_placed = globs.matcher([*listed, *_placed(sorter.options)])
    roots = sorter.source_roots
    places = {}
    for name, uses in imports.items():
        if is_ruffs_own(name):
            continue
        if name in listed:
            is_first = name in sorter.options.get(FIRST_PARTY, ())
            places[name] = FIRST_PARTY if is_first else THIRD_PARTY
        elif is_placed(name) or name in sys.stdlib_module_names:
            continue
        elif sum(layout.isort_finds(roots, module) for module, _ in uses) * 2 > len(uses):
            places[name] = FIRST_PARTY
        elif layout.has_code(roots, name) or not layout.has(roots, name):  # data is left to ruff
            places[name] = default
    return places


def _placed(options: Mapping[str, Any]) -> list[str]:
    """What is listed for the sections other than first and third party."""
    names = []
    for option, value in options.items():
        if option in _OTHER_LISTS or option.startswith("lint.isort.sections."):
            names += value
    return names


def _source_roots(
    config: RuffConfig, before: RuffConfig | None, carried: list[str] | None
) -> list[str]:
    """Where ruff will look for modules, from the repository's root."""
    for link in before.chain if before else ():
        if link.own("src") is not None:
            return [join(link.directory, root) for root in link.own("src")]
    return carried or [config.directory, join(config.directory, "src")]


def _may_appear(repo: Repo, roots: Iterable[str], names: Collection[str]) -> set[str]:
    """The names that a work tree may hold a file or a folder for, where a fresh clone has none."""
    name_at = {}
    for root in roots:
        if is_outside(root) or os.path.islink(os.path.join(repo.root, root)):  # git would refuse
            continue
        for name in [*names, _NO_MODULE]:
            name_at[f"{join(root, name)}/"] = name_at[f"{join(root, name)}.py"] = name
    ignored = {name_at[path] for path in repo.ignored(p for p in name_at if not repo.has_file(p))}
    if _NO_MODULE in ignored:  # everything is, but for a list of exceptions
        ignored = set()
    return ignored | {name for path, name in name_at.items() if repo.has_file(path)}
