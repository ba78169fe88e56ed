"""The scripts of a package.json, and its commands for lint-staged."""

from dataclasses import replace

from ruffshift.callers.command import Command
from ruffshift.callers.formats import json_commands
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import passed
from ruffshift.callers.kinds.templates import Expansion, Templates, with_ending
from ruffshift.callers.shell import Script
from ruffshift.config import jsonc
from ruffshift.paths import name_of, parent
from ruffshift.workspace.tree import Tree


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    templates = Templates(text)
    root = jsonc.parse(text)
    found = []
    for value in root["scripts"].children:
        if not value.string:
            continue
        script = Script(path, json_commands.fragment(text, value), parent(path))
        given = []
        for runner in ("npm", "pnpm", "yarn"):
            given += passed.to_task(tree, runner, value.name)
        if given:
            ending = templates.variable([[], *given])
            script = replace(script, fragment=with_ending(script.fragment, ending))
        found += templates.commands(script)
    for entry in root["lint-staged"].children:
        for value in entry.children or [entry]:
            if value.string:  # it is given the staged files, and no shell
                fragment = with_ending(json_commands.fragment(text, value), Expansion())
                script = Script(path, fragment, parent(path), has_operators=False)
                found += templates.commands(script)
    return found


PACKAGE_JSON = FileKind(lambda tree, path: name_of(path) == "package.json", _commands)
