"""Swapping the old tools for the pinned ruff among the development dependencies."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ruffshift.callers import locks
from ruffshift.callers.packages import old_pythons, requirement_files, requirement_list
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.callers.packages.requirement_list import Purpose, Requirement, RequirementList
from ruffshift.config import toml
from ruffshift.model import Todo
from ruffshift.paths import name_of
from ruffshift.text import row_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_Step = tuple[int, Callable[[str], str]]
"""An edit, and the place before which it changes nothing that an earlier place needs."""

_MARKER = "python_version >="
_SORTED_ON_PURPOSE = 4  # items
_BEFORE_RUFFS_PYTHONS = re.compile(r"[\s^~>=]*(2\b|3\.[0-6]\b)")


def names(tree: Tree) -> frozenset[str]:
    found: set[str] = set()
    for listed in requirement_files.every_list(tree):
        if listed.purpose not in (Purpose.COMPILED, Purpose.CONSTRAINTS):
            found.update(listed.names)
    return frozenset(found)


def swap(sandbox: Sandbox, changes: PackageChanges, may_edit: Callable[[str], bool]) -> list[Todo]:
    """The lock files follow."""
    by_path: dict[str, list[RequirementList]] = {}
    for listed in requirement_files.every_list(sandbox):
        if may_edit(listed.path):
            by_path.setdefault(listed.path, []).append(listed)
    changed = set()
    todos: list[Todo] = []
    old_python = next(old_pythons.uses(sandbox), None)
    is_left_out = False
    for path, lists in by_path.items():
        text = sandbox.text(path)
        must_pin = changes.must_pin or locks.holds_another_ruff(sandbox, path, changes.version)
        edited = edited_text(text, lists, changes, must_pin, bool(old_python))
        if edited != text:
            sandbox.write(path, edited)
            changed.add(path)
            is_left_out |= edited.count(_MARKER) > text.count(_MARKER)
        todos += _staying(sandbox, path, changes)
    if old_python and is_left_out:
        why = f"Python {old_python.version} cannot install ruff, so the requirements skip it there"
        todos.append(Todo(old_python.path, old_python.row, f"{why}; lint on a later one"))
    return todos + locks.update(sandbox, changed, changes, may_edit)


def edited_text(
    text: str,
    lists: Sequence[RequirementList],
    changes: PackageChanges,
    must_pin: bool = False,
    has_old_python: bool = False,
) -> str:
    steps: list[_Step] = []
    for listed in lists:
        if listed.purpose not in (Purpose.RUN_TIME, Purpose.COMPILED):
            is_marked = has_old_python and _takes_a_marker(text, listed)
            steps += _steps(text, listed, _for_list(listed, changes), must_pin, is_marked)
    for _, step in sorted(steps, key=lambda step: -step[0]):
        text = step(text)
    return text


def _for_list(listed: RequirementList, changes: PackageChanges) -> PackageChanges:
    """Mkdocstrings formats signatures with black, if that is installed for the docs."""
    title = " ".join([name_of(listed.path), *listed.labels])
    if "doc" not in title or not any(name.startswith("mkdocstrings") for name in listed.names):
        return changes
    removed = set(changes.removed) - {"black"}
    return changes._replace(removed=removed, now_run_ruff=set(changes.now_run_ruff) - {"black"})


def _takes_a_marker(text: str, listed: RequirementList) -> bool:
    """Conda has none, and in setup.cfg a semicolon parts the items of a single line."""
    if listed.path.endswith(".cfg"):
        return all(requirement_list.has_own_start(text, item) for item in listed.items)
    return listed.purpose is not Purpose.CONSTRAINTS and not listed.path.endswith((".yml", ".yaml"))


def _steps(
    text: str, listed: RequirementList, changes: PackageChanges, must_pin: bool, is_marked: bool
) -> Iterator[_Step]:
    """Unless it is listed already, ruff takes its place in the order, or the first old tool's."""
    gone = [item for item in listed.items if item.name in changes.removed]
    ruffs = [item for item in listed.items if item.name == "ruff"]
    beside = []
    if listed.purpose is not Purpose.CONSTRAINTS:
        beside = [item for item in listed.items if changes.ran_where_ruff_does(item.name)]
    outdated = [item for item in ruffs if _must_move(item, changes.version, must_pin or bool(gone))]
    lacks_ruff = not ruffs and bool(gone or beside)
    if listed.table:
        if gone or outdated or lacks_ruff:
            version = changes.version if outdated or lacks_ruff else None
            yield -1, partial(_edit_table, listed=listed, gone=gone, version=version)
        return

    pin = f"{listed.channel}{changes.pin}"
    for item in outdated:
        channel = "".join(item.text.rpartition("::")[:2])
        new = f"{channel}{changes.pin}" if channel else pin
        yield item.span.start, partial(requirement_list.replaced, item=item, new=new)
    if is_marked:
        pin += f'; {_MARKER} "{old_pythons.OLDEST}"'
    # A marker stays only if it held for every tool that ruff stands for.
    keeps_marker = len({item.marker for item in gone + beside}) == 1
    has_marker = keeps_marker and any(item.marker for item in gone)
    if lacks_ruff and not has_marker and _is_kept_sorted(text, listed, changes):
        earlier = [item for item in listed.items if item.name < "ruff"]
        later = [item for item in listed.items if item.name > "ruff"]
        if beside_its_place := [item for item in (*earlier[-1:], *later[:1]) if item in gone]:
            item = beside_its_place[0]
            gone.remove(item)
            step = partial(requirement_list.replaced, item=item, new=pin, keeps_marker=False)
        elif earlier:
            item = earlier[-1]
            step = partial(requirement_list.added_after, listed=listed, item=item, new=pin)
        else:
            item = later[0]
            step = partial(requirement_list.added_before, listed=listed, item=item, new=pin)
        yield item.span.start, step
    elif lacks_ruff and gone:
        item = gone.pop(0)
        step = partial(requirement_list.replaced, item=item, new=pin, keeps_marker=keeps_marker)
        yield item.span.start, step
    elif lacks_ruff:
        item = beside[-1]
        step = partial(requirement_list.added_after, listed=listed, item=item, new=pin)
        yield item.span.start, step
    for item in gone:
        yield item.span.start, partial(requirement_list.removed, listed=listed, item=item)


def _is_kept_sorted(text: str, listed: RequirementList, changes: PackageChanges) -> bool:
    """A short list, or one in groups, may be in order by chance."""
    names = listed.names
    if names != sorted(names) or any(item.condition for item in listed.items):
        return False
    if changes.has_sorting_hook and listed.path.endswith(".txt"):
        return True
    body = text[listed.items[0].span.start : listed.items[-1].span.end]
    return len(names) >= _SORTED_ON_PURPOSE and not re.search(r"\n[ \t]*[#\r\n]", body)


def _edit_table(
    text: str, listed: RequirementList, gone: Sequence[Requirement], version: str | None
) -> str:
    value: object = version and f"=={version}"
    pythons = toml.lookup(toml.parse(text, ""), ("tool", "poetry", "dependencies", "python"))
    if version and _BEFORE_RUFFS_PYTHONS.match(str(pythons)):  # else Poetry cannot lock it
        value = {"version": value, "python": f">={old_pythons.OLDEST}"}
    return requirement_list.with_table_changed(text, listed, {item.name for item in gone}, value)


def _must_move(ruff: Requirement, version: str, must_pin: bool) -> bool:
    """A range that allows the version is the team's own business."""
    wanted = re.sub(r"(?i)^.*?ruff|;.*|[\s()]", "", ruff.text)
    if wanted.lstrip("=") == version:
        return False
    if must_pin:
        return True
    if wanted.startswith("@"):
        return False
    # Poetry's `^0.1` and `~0.1`, and conda's `=0.1`, allow one series.
    wanted = re.sub(r"^[\^~=](\d+\.\d+)[\d.]*$", r"==\1.*", wanted)
    try:
        return not SpecifierSet(wanted).contains(version)
    except InvalidSpecifier:
        return False


def _staying(sandbox: Sandbox, path: str, changes: PackageChanges) -> Iterator[Todo]:
    """A plain requirements.txt does not say what it is for, and a plugin may have other uses."""
    for listed in requirement_files.lists_in(sandbox, path):
        if listed.purpose in (Purpose.COMPILED, Purpose.CONSTRAINTS):
            continue
        for item in listed.items:
            name = item.name
            if name in changes.unneeded:
                why = "may be needed at run time"
            elif any(part in changes.removed for part in name.split("-")):
                why = "needs an old tool"
            else:
                continue
            row = row_of(sandbox.text(path), item.span.start)
            yield Todo(path, row, f"{name} {why}, so it stays; remove it if you can")
