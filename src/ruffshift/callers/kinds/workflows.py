"""GitHub workflows and composite actions."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ruffshift.callers import shell
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command, Fragment, Word
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import actions
from ruffshift.callers.kinds.ci_jobs import EXPRESSION, CiFile, as_unknown, skip_edits, with_image
from ruffshift.callers.runs import tool_named
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.paths import name_of, parent
from ruffshift.text import Edit
from ruffshift.workspace.tree import Tree


def _takes(tree: Tree, path: str) -> bool:
    if parent(path) == ".github/workflows":
        return path.endswith((".yml", ".yaml"))
    return name_of(path) in ("action.yml", "action.yaml")


def _jobs(root: Node) -> dict[str, Node]:
    """A composite action is like one job."""
    return root["jobs"].entries or {"": root["runs"]}


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    root = documents_if_valid(text)[0]
    file = CiFile(path, text, _expressions_as_variables)
    environment = file.variables(root["env"].entries)
    found = []
    for name, job in _jobs(root).items():
        matrix = _matrix(job)
        variables = ChainMap[str, Sequence[Sequence[Word]]](
            file.variables(job["env"].entries),
            {_variable(key): file.values(nodes) for key, nodes in matrix.items()},
            environment,
        )
        commands = []
        for step in job["steps"].items:
            if step["uses"]:
                commands += actions.commands(file, step)
                continue
            own = variables.new_child(file.variables(step["env"].entries))
            commands += _run_commands(file, root, job, step, own)
        commands = with_image(commands, job["container"]["image"] or job["container"])
        in_name = _values_in_name(job, matrix)
        for command in commands:
            if any(_would_rename_job(word, in_name) for word in command.words):
                reason = "it comes from the matrix, whose values are part of the job's name"
                command = command.refused(reason)
            found.append(replace(command, job=name))
    return found


def _expressions_as_variables(fragment: Fragment) -> Fragment:
    return fragment.sub(EXPRESSION, _as_variable)


def _as_variable(expression: re.Match[str]) -> str:
    name = expression[1].strip()
    if re.fullmatch(r"(env|matrix)\.[\w.-]+", name):
        return f"${{{_variable(name.removeprefix('env.'))}}}"
    return as_unknown(expression)


def _variable(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _matrix(job: Node) -> dict[str, list[Node]]:
    """Such a name as `matrix.python`, to each of its values."""
    pending = []
    for key, listed in job["strategy"]["matrix"].entries.items():
        if key == "include":
            pending += [("matrix", item) for item in listed.items]
        elif key != "exclude":
            pending += [(f"matrix.{key}", item) for item in listed.items or [listed]]
    found: dict[str, list[Node]] = {}
    for name, node in pending:
        if node.is_scalar:
            found.setdefault(name, []).append(node)
        pending += [(f"{name}.{key}", value) for key, value in node.entries.items()]
    return found


def _values_in_name(job: Node, matrix: Mapping[str, list[Node]]) -> list[Node]:
    """GitHub adds them all to a name that picks none."""
    picked = re.findall(r"matrix\.[\w.-]+", job["name"].value) or list(matrix)
    found = []
    for name in picked:
        found += matrix.get(name, [])
    return found


def _would_rename_job(word: Word, in_name: list[Node]) -> bool:
    if not word.reference or not (word.value.startswith("-") or tool_named(word.value)):
        return False
    return any(node.start <= word.span.start < node.end for node in in_name)


def _run_commands(
    file: CiFile, root: Node, job: Node, step: Node, variables: shell.Variables
) -> Iterator[Command]:
    def setting(key: str) -> Node:
        return step[key] or job["defaults"]["run"][key] or root["defaults"]["run"][key]

    default = "pwsh" if "windows" in job["runs-on"].value.lower() else "bash"
    script = file.script(step["run"], setting("shell").value or default)
    for directory in file.directories(setting("working-directory"), variables):
        yield from shell.commands(replace(script, directory=directory, variables=variables))


def _other_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    root = documents_if_valid(text)[0]
    edits = skip_edits(text, root, changes)
    for job in _jobs(root).values():
        for step in job["steps"].items:
            edits += actions.pin(text, step, changes.ruff.version)
    return list(dict.fromkeys(edits))


WORKFLOWS = FileKind(_takes, _commands, _other_edits)
