"""Which packages an install brings, through requirements files, extras and groups."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from packaging.utils import canonicalize_name

from ruffshift.callers.command import UNKNOWN, Command
from ruffshift.callers.ownership import PROJECT_FILES
from ruffshift.callers.packages import install_command, requirement_files
from ruffshift.callers.packages.install_command import Install, Installer
from ruffshift.callers.packages.requirement_list import RequirementList
from ruffshift.config import toml
from ruffshift.config.arguments import program_index
from ruffshift.config.reading import text_of
from ruffshift.config.requirements import guess_package_name
from ruffshift.model import UserError
from ruffshift.paths import is_outside, join, parent
from ruffshift.workspace.tree import Tree

_GROUP = re.compile(r"--group[\s=]+(?:.*:)?(\S+)")
_PROJECT = re.compile(r"([^\[]*)(?:\[([^\]]*)\])?")


class Installed(NamedTuple):
    names: set[str]
    lists: list[RequirementList]  # that some of the names came from
    is_complete: bool  # nothing was installed that could not be followed


def package_names(tree: Tree, directory: str, lines: Iterable[str]) -> list[str]:
    """`lines` are as in a requirements file."""
    return sorted(_follow(tree, [(directory, line) for line in lines]).names)


def by_installs(tree: Tree, installs: Iterable[Install]) -> Installed:
    lines = []
    for install in installs:
        directory = install.command.directory
        lines += [(directory, line) for line in install.lines]
        if install.installer is Installer.PROJECT:
            lines.append((directory, UNKNOWN))
    return _follow(tree, lines)


def installs_among(commands: Sequence[Command]) -> list[Install]:
    return list(filter(None, map(install_command.as_install, commands)))


def by_launcher(command: Command) -> list[str]:
    """What `uvx --with` and the like add for one run."""
    launcher = command.values[: program_index(command.values)]
    names: list[str] = []
    for option, value in zip(launcher, [*launcher[1:], ""], strict=False):
        if option == "--with" or option.startswith("--with="):
            names += map(guess_package_name, (option.partition("=")[2] or value).split(","))
    return names


def _follow(tree: Tree, pending: list[tuple[str, str]]) -> Installed:
    names = set()
    lists = []
    is_complete = True
    seen = set()
    while pending:
        directory, line = pending.pop()
        if (directory, line) in seen:
            continue
        seen.add((directory, line))
        line = re.sub(r"^(-e|--editable)[\s=]*", "", line.strip())
        named = _lists_named(tree, directory, line)
        if named is None and not line.startswith("-"):
            name = guess_package_name(line.rpartition("::")[2])
            names.add(name)
            is_complete = is_complete and UNKNOWN not in name
        elif named == []:
            is_complete = False
        for listed in named or ():
            lists.append(listed)
            pending += [(parent(listed.path), item.text) for item in listed.items]
    return Installed(names - {""}, lists, is_complete)


def _lists_named(tree: Tree, directory: str, line: str) -> list[RequirementList] | None:
    """None for a line that names a package, and empty for what cannot be found."""
    if requirement_files.included_file(directory, line):
        for start in (directory, ""):
            path = requirement_files.included_file(start, line)
            if not is_outside(path) and UNKNOWN not in path and tree.read(path) is not None:
                return list(requirement_files.lists_in(tree, path))
        return []
    if group := _GROUP.fullmatch(line):
        return list(_labelled(tree, directory, [group[1]]))
    project = _PROJECT.match(requirement_files.without_root(line))
    assert project is not None
    place, extras = project[1], project[2] or ""
    if extras and canonicalize_name(place.strip()) == _project_name(tree, directory):
        place = "."
    if "://" in place or not re.match(r"\.|[\w-]+/", place):
        return None
    if is_outside(join(join(directory, place), "setup.py")) or UNKNOWN in place + extras:
        return []
    return list(_labelled(tree, join(directory, place), ["", *extras.split(",")]))


def _labelled(tree: Tree, directory: str, labels: Iterable[str]) -> Iterator[RequirementList]:
    wanted = {canonicalize_name(label.strip()) for label in labels}
    for name in PROJECT_FILES:
        for listed in requirement_files.lists_in(tree, join(directory, name)):
            if listed.items and wanted.intersection(map(canonicalize_name, listed.labels)):
                yield listed


def _project_name(tree: Tree, directory: str) -> str:
    """An extra can name others of its own project."""
    text = text_of(tree.read, join(directory, "pyproject.toml"))
    try:
        return canonicalize_name(str(toml.lookup(toml.parse(text, ""), ("project", "name"))))
    except UserError:
        return ""
