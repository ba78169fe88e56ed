"""The tasks of Hatch, PDM, poe, taskipy and Pipenv, in one shape."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.paths import name_of

FILES = ("pyproject.toml", "hatch.toml", "poe_tasks.toml", "Pipfile")
_HATCH_REQUIREMENTS = {
    "dependencies": "{}",
    "extra-dependencies": "{}",
    "features": ".[{}]",
    "dependency-groups": "--group {}",
}


class Step(NamedTuple):
    value: TomlValue  # a string, or an array of words
    is_shell: bool
    directory: str = ""  # from that of the file
    listed_in: tuple[TomlValue, int] | None = None  # the array of steps, and its index there
    may_name_a_task: bool = False
    is_only_a_name: bool = False  # it never names a program


class Task(NamedTuple):
    runner: str  # the program that runs it
    name: str
    steps: Sequence[Step]
    others: Collection[str]  # the tasks that it can name
    variables: Mapping[str, Fragment]
    environment: str = ""
    requirements: Sequence[str] = ()  # of that environment, if it has its own


def tasks(path: str, document: TomlValue) -> list[Task]:
    if name_of(path) == "hatch.toml":
        return list(_hatch(document))
    if name_of(path) == "Pipfile":
        return list(_pipenv(document.get("scripts")))
    tools = document.get("tool")
    if name_of(path) == "poe_tasks.toml":
        return list(_poe(tools.get("poe") or document))
    return [
        *_hatch(tools.get("hatch")),
        *_pdm(tools.get("pdm", "scripts")),
        *_poe(tools.get("poe")),
        *_taskipy(tools.get("taskipy")),
    ]


def _strings(*tables: TomlValue) -> dict[str, Fragment]:
    found = {}
    for table in tables:
        for name, value in table.entries.items():
            string = value.get("default") or value.get("var") or value
            if string.quote:
                found[name] = string.fragment
    return found


def _listed(array: TomlValue, is_shell: bool, directory: str = "") -> list[Step]:
    if not array.items:
        return [Step(array, is_shell, directory, may_name_a_task=True)]
    steps = []
    for index, item in enumerate(array.items):
        steps.append(Step(item, is_shell, directory, (array, index), may_name_a_task=True))
    return steps


def _hatch(hatch: TomlValue) -> Iterator[Task]:
    shared = hatch.get("scripts").entries
    for name, script in shared.items():
        yield Task("hatch", name, _listed(script, True), shared, {})
    for environment, table in hatch.get("envs").entries.items():
        chain = _with_templates(hatch.get("envs"), environment)
        names = set(shared)
        for each in chain:
            names.update(each.get("scripts").entries, each.get("extra-scripts").entries)
        variables = _strings(_inherited(chain, "env-vars"))
        requirements = []
        for key, spelling in _HATCH_REQUIREMENTS.items():
            requirements += [spelling.format(item.text) for item in _inherited(chain, key).items]
        scripts = {**table.get("extra-scripts").entries, **table.get("scripts").entries}
        for key in ("pre-install-commands", "post-install-commands"):
            scripts[key] = table.get(key)
        for name, script in scripts.items():
            steps = _listed(script, True)
            yield Task("hatch", name, steps, names, variables, environment, requirements)


def _with_templates(environments: TomlValue, name: str) -> list[TomlValue]:
    """An environment, then those that it inherits from."""
    chain: dict[str, TomlValue] = {}
    while name not in chain:
        table = chain[name] = environments.get(name)
        if table.get("detached").written != "true":
            name = table.get("template").text or "default"
    return list(chain.values())


def _inherited(chain: Sequence[TomlValue], key: str) -> TomlValue:
    return next((table.get(key) for table in chain if key in table.entries), TomlValue())


def _pdm(scripts: TomlValue) -> Iterator[Task]:
    shared = scripts.get("_")
    for name, script in scripts.entries.items():
        directory = (script.get("working_dir") or shared.get("working_dir")).text
        if script.get("composite"):
            steps = _listed(script.get("composite"), False, directory)
        elif script.get("shell"):
            steps = [Step(script.get("shell"), True, directory)]
        else:
            steps = [Step(script.get("cmd") or script, False, directory)]
        variables = _strings(shared.get("env"), script.get("env"))
        yield Task("pdm", name, steps, scripts.entries, variables)


def _poe(poe: TomlValue) -> Iterator[Task]:
    tables = dict(poe.get("tasks").entries)
    for group in poe.get("groups").entries.values():
        tables.update(group.get("tasks").entries)
    for name, table in tables.items():
        variables = _strings(poe.get("env"), table.get("env"), table.get("args"))
        for argument in table.get("args").items:
            if argument.get("default").quote:
                variables[argument.get("name").text] = argument.get("default").fragment
        kind = poe.get("default_task_type").text or "cmd"
        yield Task("poe", name, list(_poe_steps(poe, table, kind, "")), tables, variables)


def _poe_steps(poe: TomlValue, task: TomlValue, kind: str, directory: str) -> Iterator[Step]:
    """`kind` is what a bare string is here."""
    directory = task.get("cwd").text or directory
    if task.quote and kind in ("cmd", "shell"):
        yield Step(task, kind == "shell", directory)
    elif task.quote and kind == "ref":
        yield Step(task, False, may_name_a_task=True, is_only_a_name=True)
    for key in ("cmd", "shell", "ref"):
        if task.get(key).quote:
            yield from _poe_steps(poe, task.get(key), key, directory)
    array = task.get("sequence") or task.get("parallel") or task.get("switch") or task
    item_kind = (task.get("default_item_type") or poe.get("default_array_item_task_type")).text
    for index, item in enumerate(array.items):
        for step in _poe_steps(poe, item, item_kind or "ref", directory):
            yield step._replace(listed_in=(array, index)) if step.value is item else step


def _taskipy(taskipy: TomlValue) -> Iterator[Task]:
    variables = _strings(taskipy.get("variables"))
    for name, task in taskipy.get("tasks").entries.items():
        directory = (task.get("cwd") or taskipy.get("settings", "cwd")).text
        yield Task("task", name, [Step(task.get("cmd") or task, True, directory)], (), variables)


def _pipenv(scripts: TomlValue) -> Iterator[Task]:
    for name, script in scripts.entries.items():
        yield Task("pipenv", name, [Step(script.get("cmd") or script, False)], (), {})
