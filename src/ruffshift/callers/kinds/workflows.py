"""GitHub workflows and composite actions."""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ruffshift.callers import shell
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command, Fragment, Word
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import actions, matrix, variables
from ruffshift.callers.kinds.ci_jobs import EXPRESSION, CiFile, as_unknown, skip_edits, with_image
from ruffshift.callers.packages import old_pythons
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.paths import name_of, parent
from ruffshift.text import Edit
from ruffshift.workspace.tree import Tree


def is_workflow(path: str) -> bool:
    return parent(path) == ".github/workflows" and path.endswith((".yml", ".yaml"))


def _takes(tree: Tree, path: str) -> bool:
    return is_workflow(path) or name_of(path) in ("action.yml", "action.yaml")


def _jobs(root: Node) -> dict[str, Node]:
    """A composite action is like one job."""
    return root["jobs"].entries or {"": root["runs"]}


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    root = documents_if_valid(text)[0]
    file = CiFile(path, text, _expressions_as_variables)
    environment = file.variables(root["env"].entries)
    found = []
    for name, job in _jobs(root).items():
        variables = ChainMap[str, Sequence[Sequence[Word]]](
            file.variables(job["env"].entries),
            {_variable(key): file.values(nodes) for key, nodes in matrix.values(job).items()},
            environment,
        )
        image = job["container"]["image"] or job["container"]
        pythons = [image.value]
        commands = []
        for step in job["steps"].items:
            if step["with"]["python-version"]:
                pythons = _pythons(file, step["with"]["python-version"], variables)
            if step["uses"]:
                runs = list(actions.commands(file, step))
            else:
                own = variables.new_child(file.variables(step["env"].entries))
                is_for_some = "matrix." in step["if"].value and len(pythons) > 1
                runs = list(_run_commands(file, root, job, step, own))
                runs = list(old_pythons.refused(runs, [] if is_for_some else pythons))
            if _may_fail(step) or _may_fail(job):
                runs = [replace(command, may_fail=True) for command in runs]
            commands += runs
        commands = with_image(matrix.keeping_names(text, job, commands), image)
        found += [replace(command, job=name) for command in commands]
    return found


def _may_fail(node: Node) -> bool:
    """A step with an id may have a later one that looks at its outcome."""
    return node["continue-on-error"].value.lower() == "true" and not node["id"]


def _expressions_as_variables(fragment: Fragment) -> Fragment:
    return fragment.sub(EXPRESSION, _as_variable)


def _as_variable(expression: re.Match[str]) -> str:
    name = expression[1].strip()
    if re.fullmatch(r"(env|matrix)\.[\w.-]+", name):
        return f"${{{_variable(name.removeprefix('env.'))}}}"
    return as_unknown(expression)


def _variable(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _pythons(file: CiFile, node: Node, variables: shell.Variables) -> list[str]:
    return [word.value for words in shell.words(file.fragment(node), variables) for word in words]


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


WORKFLOWS = FileKind(_takes, _commands, _other_edits, tidied=variables.YAML.tidied)
