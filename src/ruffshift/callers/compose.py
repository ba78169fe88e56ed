"""Commands that run in a service of Docker Compose: which files they see, and whose image."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from ruffshift.callers.command import Command, InService, Word
from ruffshift.callers.kinds import dockerfile
from ruffshift.callers.packages import requirement_files
from ruffshift.callers.runs import as_tool_run
from ruffshift.config import globs, toml, yaml_edit
from ruffshift.config.arguments import compose_run
from ruffshift.config.reading import text_of
from ruffshift.model import UserError
from ruffshift.paths import ancestors, join, name_of, parent, relative_to, within
from ruffshift.workspace.tree import Tree

_FILE_NAME = re.compile(r"(docker-)?compose([._-].*)?\.ya?ml")
_NO_CONFIG = "its container would not see ruff's config"
_ABSOLUTE_PATH = re.compile(r"(-[\w-]+=)?(/.*)")


class _UnknownContainerError(Exception):
    """Says why ruff may not work there as the old tool did."""


class _Source(NamedTuple):
    """Where a path of the container is in the repository."""

    path: str
    top: str  # the folder that it is mounted or copied with


class _Container(NamedTuple):
    recipe: str  # the text of its Dockerfile
    working_dir: str
    places: list[tuple[str, str]]  # what it gets of the repository, each with its path there

    def source_of(self, path: str) -> _Source | None:
        inner = _from_top(posixpath.join(self.working_dir, path))
        for source, target in self.places:
            if within(inner, _from_top(target)):
                return _Source(join(source, relative_to(inner, _from_top(target))), source)
        return None


def placed(tree: Tree, command: Command) -> Command:
    """A run of an old tool, with its folder and its paths as the repository has them."""
    inside = command.in_service
    run = inside.run if inside else compose_run(command.values)
    tool_run = as_tool_run(command) if run else None
    if run is None or tool_run is None:
        return command
    inside = inside or InService(run, command.directory)
    try:
        container = _container(tree, inside)
        folder = _working_folder(tree, container, command, inside)
        start = tool_run.index + 1
        arguments = [_as_seen_from(folder.path, container, word) for word in command.words[start:]]
    except _UnknownContainerError as error:
        # Its files are not known, so it must not decide which ones ruff gets.
        return replace(command, is_for_users=True).refused(str(error))
    command = replace(command, words=[*command.words[:start], *arguments], directory=folder.path)
    config = tree.unedited.configs.for_directory(folder.path)
    if config and not within(config.directory, folder.top):
        return command.refused(_NO_CONFIG)
    if not (inside.installs or _is_installed(tree, container, tool_run.tool.name)):
        return command.refused("it is not known how its image comes to have it")
    return replace(command, sees_only=folder.top)


def _container(tree: Tree, inside: InService) -> _Container:
    name = inside.run.service
    services = list(_services(tree, inside))
    definitions = [(folder, service) for folder, own, service in services if own == name]
    images = {_text(service, "image") for _, service in definitions} - {""}
    makers = [(folder, each) for folder, _, each in services if _text(each, "image") in images]
    built = [(folder, each) for folder, each in [*definitions, *makers] if each.get("build")]
    context = recipe = stage = ""
    if built:
        folder, service = built[0]
        context = join(folder, _text(service, "build", "context") or _text(service, "build"))
        file = _text(service, "build", "dockerfile") or "Dockerfile"
        recipe, stage = text_of(tree.read, join(context, file)), _text(service, "build", "target")
    elif not (definitions and inside.installs):
        raise _UnknownContainerError(f"no Compose file that is valid YAML builds `{name}`")
    working_dir, copies = dockerfile.layout(recipe, stage)
    places = []
    for folder, service in definitions:
        working_dir = _text(service, "working_dir") or working_dir
        places += [(join(folder, source), target) for source, target in _mounts(service)]
    places += [(join(context, source), target) for source, target in copies]
    # One that holds no code is most often a list of requirements, which is copied on its own.
    places.sort(key=lambda place: not tree.has_code(place[0]))
    return _Container(recipe, inside.run.working_dir or working_dir, places)


def _is_installed(tree: Tree, container: _Container, tool: str) -> bool:
    """Ruff is put where the old tool is installed, which must not be the base image."""
    lists = requirement_files.every_list(tree.unedited)
    is_listed = any(tool in name for listed in lists for name in listed.names)
    return is_listed or bool(re.search(rf"install\b[^;&|]*\b({tool}|ruff)\b", container.recipe))


def _working_folder(
    tree: Tree, container: _Container, command: Command, inside: InService
) -> _Source:
    moved_to = "."  # by a `cd` in the container
    if command.directory.startswith("/"):
        moved_to = command.directory
    elif within(command.directory, inside.directory):
        moved_to = relative_to(command.directory, inside.directory) or "."
    folder = container.source_of(moved_to)
    if folder is None or not tree.has_code(folder.top):
        folder = _folder_of_config(tree, container)
    if folder is None:
        raise _UnknownContainerError(_NO_CONFIG)
    return folder


def _folder_of_config(tree: Tree, container: _Container) -> _Source | None:
    """For a container that is given a project piece by piece."""
    for source, target in container.places:
        config = join(parent(source), "pyproject.toml")
        is_given = globs.matcher([name_of(source)])("pyproject.toml") and config in tree.paths
        folder = _from_top(target.removesuffix("pyproject.toml"))
        if is_given and folder == _from_top(container.working_dir):
            return _Source(parent(source), parent(source))
    return None


def _as_seen_from(directory: str, container: _Container, word: Word) -> Word:
    absolute = _ABSOLUTE_PATH.fullmatch(word.value)
    if absolute is None:
        return word
    source = container.source_of(absolute[2])
    if source is None:
        raise _UnknownContainerError(f"it is not known what {absolute[2]} is in its container")
    relative = posixpath.relpath(f"/{source.path}", f"/{directory}")
    return word._replace(value=f"{absolute[1] or ''}{relative}")


def _from_top(path: str) -> str:
    return posixpath.normpath(path).lstrip("/")


def _services(tree: Tree, inside: InService) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """For each, the folder that its paths count from, its name and its settings."""
    paths = [join(inside.directory, name) for name in inside.run.files]
    paths = [path for path in paths if path in tree.paths] or _usual_files(tree, inside.directory)
    for path in paths:
        services = _parsed(path, text_of(tree.read, path)).get("services")
        for name, service in services.items() if isinstance(services, dict) else ():
            if isinstance(service, dict):
                yield parent(paths[0]), name, service


def _usual_files(tree: Tree, directory: str) -> list[str]:
    """Compose looks for them from the current folder upward."""
    every = _compose_files(tree.unedited)
    for folder in ancestors(join(directory, "file")):
        if found := [path for path in every if parent(path) == folder]:
            return found
    return []


@lru_cache(maxsize=1)
def _compose_files(tree: Tree) -> list[str]:
    """The main file of a folder comes before those that override it."""
    return sorted((path for path in tree.paths if _FILE_NAME.fullmatch(name_of(path))), key=len)


@lru_cache(maxsize=16)
def _parsed(path: str, text: str) -> dict[str, Any]:
    with suppress(UserError):
        if isinstance(data := yaml_edit.parse(text, path), dict):
            return data
    return {}


def _text(table: dict[str, Any], *key: str) -> str:
    value = toml.lookup(table, key)
    return value if isinstance(value, str) else ""


def _mounts(service: dict[str, Any]) -> Iterator[tuple[str, str]]:
    volumes = service.get("volumes")
    for volume in volumes if isinstance(volumes, list) else ():
        if isinstance(volume, dict):
            volume = f"{_text(volume, 'source')}:{_text(volume, 'target')}"
        volume = re.sub(r"\$\{\w+:?-([^}]*)\}", r"\1", str(volume))  # a variable's default
        source, target, *_ = re.sub(r"^\$\{?PWD\}?", ".", f"{volume}::").split(":")
        if source.startswith("."):  # any other is a named volume, or outside the repository
            yield source, target
