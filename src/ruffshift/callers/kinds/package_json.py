"""The scripts of a package.json."""

from dataclasses import replace

from ruffshift.callers.command import Command
from ruffshift.callers.formats import json_commands
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import passed
from ruffshift.callers.kinds.templates import Templates, with_ending
from ruffshift.callers.shell import Script
from ruffshift.config import jsonc
from ruffshift.paths import name_of, parent
from ruffshift.workspace.tree import Tree


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    templates = Templates(text)
    found = []
    for value in jsonc.parse(text)["scripts"].children:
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
    return found


PACKAGE_JSON = FileKind(lambda tree, path: name_of(path) == "package.json", _commands)
