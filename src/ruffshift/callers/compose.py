"""Commands that run in a service of Docker Compose: which folder they see, and whose image."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ruffshift.callers.command import Command, InService
from ruffshift.callers.kinds import dockerfile
from ruffshift.config import toml, yaml_edit
from ruffshift.config.arguments import compose_run
from ruffshift.config.reading import text_of
from ruffshift.model import UserError
from ruffshift.paths import ancestors, join, name_of, parent, relative_to, within
from ruffshift.workspace.tree import Tree

_FILE_NAME = re.compile(r"(docker-)?compose([._-].*)?\.ya?ml")


def placed(tree: Tree, command: Command) -> Command:
    """With the folder of the repository in which the container runs it."""
    inside = command.in_service
    run = inside.run if inside else compose_run(command.values)
    if run is None:
        return command
    inside = inside or InService(run, command.directory)
    definitions = list(_definitions(tree, inside))
    built = [(folder, service) for folder, service in definitions if service.get("build")]
    if not built:
        if command.in_service:  # a script may install what it runs
            return command
        return command.refused(f"the repository does not build the image of `{run.service}`")

    folder, service = built[0]
    context = join(folder, _text(service, "build", "context") or _text(service, "build"))
    recipe = join(context, _text(service, "build", "dockerfile") or "Dockerfile")
    working_dir, copies = dockerfile.layout(text_of(tree.read, recipe))
    places = []
    for folder, service in definitions:
        working_dir = _text(service, "working_dir") or working_dir
        places += [(join(folder, source), target) for source, target in _mounts(service)]
    places += [(join(context, source), target) for source, target in copies]
    directory = _source_of(tree, run.working_dir or working_dir, places)
    if directory is None:
        directory = context
    if not within(command.directory, inside.directory):
        return replace(command, directory=directory)
    moved = relative_to(command.directory, inside.directory)  # by a `cd` in the container
    return replace(command, directory=join(directory, moved))


def _definitions(tree: Tree, inside: InService) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with the folder that its paths count from."""
    paths = [join(inside.directory, name) for name in inside.run.files]
    paths = [path for path in paths if path in tree.paths] or _usual_files(tree, inside.directory)
    for path in paths:
        service = toml.lookup(_parsed(path, text_of(tree.read, path)), ("services",), {})
        if isinstance(service, dict) and isinstance(service.get(inside.run.service), dict):
            yield parent(paths[0]), service[inside.run.service]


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
        source, target, *_ = re.sub(r"^\$\{?PWD\}?", ".", f"{volume}::").split(":")
        if source.startswith("."):  # any other is a named volume, or outside the repository
            yield source, target


def _source_of(tree: Tree, working_dir: str, places: list[tuple[str, str]]) -> str | None:
    """`places` has the paths of the repository that the container gets, each with its own."""
    working_dir = posixpath.normpath(working_dir).lstrip("/")
    for source, target in places:
        target = posixpath.normpath(target).lstrip("/")
        if within(working_dir, target):
            found = join(source, relative_to(working_dir, target))
        elif within(target, working_dir):  # such as `./src` at `/app/src`
            below = relative_to(target, working_dir)
            if not f"/{source}".endswith(f"/{below}"):
                continue
            found = source.removesuffix(below).rstrip("/")
        else:
            continue
        if any(path.endswith(".py") and within(path, found) for path in tree.paths):
            return found
    return None
