"""The task tables of Hatch, PDM, poe, taskipy and Pipenv."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ruffshift.callers.command import Command, Fragment, Word
from ruffshift.callers.formats import toml_values
from ruffshift.callers.formats.fragments import NOWHERE, rest_of, stripped
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import passed, task_tables
from ruffshift.callers.kinds.task_tables import Step, Task
from ruffshift.callers.kinds.templates import (
    Expansion,
    Templates,
    Value,
    braced,
    filled_in,
    with_ending,
    without_operators,
)
from ruffshift.callers.kinds.toml_commands import array_command
from ruffshift.callers.packages import installed
from ruffshift.callers.runs import as_tool_run
from ruffshift.callers.shell import Script
from ruffshift.config.arguments import program_name
from ruffshift.config.reading import text_of
from ruffshift.paths import ancestors, join, name_of, parent
from ruffshift.workspace.tree import Tree

_TaskKey = tuple[str, str]  # its runner and its name

_TEXTS = {"root": ".", "root:real": ".", "/": "/", "pdm": "pdm"}
_TASK_OR_PROGRAM = ("hatch", "pdm", "pipenv")  # their `run` looks for a task first
_RUNS_A_TASK = Word("task", NOWHERE, NOWHERE, is_fixed=True)  # what follows it is only a name
_RUFF_IS_A_TASK = "a task is named ruff, and would be run in place of the program"


def _takes(tree: Tree, path: str) -> bool:
    return name_of(path) in task_tables.FILES


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    tasks = task_tables.tasks(path, toml_values.document(text))
    arguments = _arguments(tree, tasks)
    found: list[Command] = []
    for task in tasks:
        given = list(arguments[task.runner, task.name].values())
        reader = _TaskReader(tree, path, text, task, given)
        for step in task.steps:
            for command in reader.commands(step):
                is_a_task = step.may_name_a_task and command.values[0] in task.others
                if is_a_task or step.is_only_a_name:
                    command = replace(command, words=[_RUNS_A_TASK, *command.words])
                run = as_tool_run(command)
                if run and run.index == 0 and step.may_name_a_task and "ruff" in task.others:
                    command = command.refused(_RUFF_IS_A_TASK)
                if run and task.requirements:
                    packages = installed.package_names(tree, parent(path), task.requirements)
                    command = replace(command, packages=packages)
                found.append(command)
    return found


def _arguments(tree: Tree, tasks: Sequence[Task]) -> Mapping[_TaskKey, Mapping[str, Value]]:
    """What each task is given, from outside or as in `check = "format --check"`, by its text."""
    pending: list[tuple[_TaskKey, Value]] = []
    hands_on_to: dict[_TaskKey, list[_TaskKey]] = defaultdict(list)
    for task in tasks:
        key = task.runner, task.name
        pending += [(key, value) for value in passed.to_task(tree, *key)]
        says_where = any("{args" in step.value.text for step in task.steps)
        for step in task.steps:
            words = re.sub(r"^- |\{args:?|\}", "", step.value.text).split()
            if words and step.may_name_a_task and words[0] in task.others:
                named = task.runner, words[0]
                pending += [(named, value) for value in passed.as_values(words[1:])]
                if "{args" in step.value.text or not says_where:
                    hands_on_to[key].append(named)
    found: dict[_TaskKey, dict[str, Value]] = defaultdict(dict)
    while pending:
        key, value = pending.pop()
        if value[0].text not in found[key]:
            found[key][value[0].text] = value
            pending += [(named, value) for named in hands_on_to[key]]
    return found


class _TaskReader:
    def __init__(
        self, tree: Tree, path: str, text: str, task: Task, arguments: list[Value]
    ) -> None:
        self._tree = tree
        self._path = path
        self._text = text
        self._task = task
        self._arguments = arguments
        self._templates = Templates(text)
        self._variables = {}
        for name, value in task.variables.items():
            self._variables[name] = self._templates.variable([[value]], name)

    def commands(self, step: Step) -> Iterator[Command]:
        task = self._task
        directory = join(parent(self._path), step.directory)
        fragment = step.value.fragment
        prefix = "- " if task.runner == "hatch" and fragment.text.startswith("- ") else ""
        fragment = stripped(rest_of(fragment, len(prefix)))
        script = Script(
            self._path, fragment, directory, job=task.environment, may_fail=bool(prefix)
        )
        if step.value.items:
            yield from self._of_array(script, step.value)
        if not fragment.text:
            return
        if step.listed_in and step.value.quote:
            array, index = step.listed_in
            quote = step.value.quote
            script = replace(
                script, block=(array.span, prefix), removal=array.item_removal(self._text, index)
            )
            if "\n" not in fragment.text:
                line_break = f"{quote}{array.separator(self._text)}{quote}{prefix}"
                script = replace(script, line_break=line_break, stops_on_error=True)
        takes_arguments = "{args" in fragment.text
        fragment = self._as_shell(fragment)
        if not step.is_shell:
            fragment = without_operators(fragment.sub(r"(?<!\S)#.*", "").sub(r"\\?\n", " "))
        if self._arguments and not takes_arguments:
            fragment = with_ending(fragment, self._templates.variable([[], *self._arguments]))
        yield from self._templates.commands(
            replace(script, fragment=fragment, has_operators=step.is_shell)
        )

    def _of_array(self, script: Script, array: TomlValue) -> list[Command]:
        plain = array_command(self._text, script, array, self._templates, self._word)
        if "{args" in array.written:
            return plain
        given = []
        for words in passed.as_words(self._arguments):
            given += [replace(command, words=[*command.words, *words]) for command in plain]
        return passed.with_other_runs(plain, given)

    def _word(self, value: TomlValue) -> Fragment:
        return self._as_shell(value.fragment)

    def _as_shell(self, fragment: Fragment) -> Fragment:
        found = []
        for start, end, inside in braced(fragment):
            is_the_shells = fragment.text[start - 1 : start] == "$"
            if not is_the_shells and (expansion := self._reference(inside)):
                found.append((start, end, expansion))
        return filled_in(fragment, found)

    def _reference(self, inside: Fragment) -> Expansion | None:
        """None where the braces are no reference."""
        runner = self._task.runner
        if runner == "task":
            return self._variables.get(inside.text)
        if runner not in ("hatch", "pdm"):
            return None
        if inside.text in _TEXTS:
            return Expansion(_TEXTS[inside.text])
        kind, _, name = inside.text.partition(":")
        if kind == "args":
            return self._templates.arguments(self._plain(inside, len("args:")), self._arguments)
        if runner == "pdm":
            return None
        name, has_default, _ = name.partition(":")
        if kind == "env" and name in self._variables:
            return self._variables[name]
        if kind == "env" and has_default:
            given = passed.in_variable(self._tree, self._path, name)
            return self._templates.arguments(self._plain(inside, len(f"env:{name}:")), given)
        if kind.startswith("{"):  # doubled, and so one pair for the shell
            return Expansion(inside.text)
        return Expansion()

    def _plain(self, inside: Fragment, start: int) -> Fragment:
        """A default, which may hold references of its own."""
        default = rest_of(inside, start)
        found = []
        for begin, end, inner in braced(default):
            found.append((begin, end, Expansion(_TEXTS.get(inner.text, Expansion().text))))
        return filled_in(default, found)


def without_task_calls(tree: Tree, commands: Sequence[Command]) -> list[Command]:
    """`pdm run black` runs the task of that name, if there is one, and the task keeps its name."""
    found = []
    for command in commands:
        run = as_tool_run(command)
        launcher = list(map(program_name, command.values[: run.index])) if run else []
        runners = [name for name in launcher if name in _TASK_OR_PROGRAM]
        if run and runners and "-m" not in launcher:
            names = _task_names(tree, command.directory, runners[-1])
            if command.values[run.index].rpartition(":")[2] in names:
                continue
            if "ruff" in names:
                command = command.refused(_RUFF_IS_A_TASK)
        found.append(command)
    return found


def _task_names(tree: Tree, directory: str, runner: str) -> set[str]:
    for above in ancestors(join(directory, "file")):
        names = set()
        for path in [join(above, name) for name in task_tables.FILES]:
            text = text_of(tree.read, path)
            tasks = task_tables.tasks(path, toml_values.document(text))
            names |= {task.name for task in tasks if task.runner == runner}
        if names:
            return names
    return set()


TASK_TABLES = FileKind(_takes, _commands)
