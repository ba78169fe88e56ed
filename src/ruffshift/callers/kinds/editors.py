"""VS Code and devcontainer settings, so that saving a file does not undo the move."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ruffshift.callers import shell
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command
from ruffshift.callers.formats import json_commands
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds.scripts import project_directory
from ruffshift.callers.runs import tool_named
from ruffshift.callers.to_ruff import CannotRewriteError
from ruffshift.config import jsonc
from ruffshift.config.jsonc import Value
from ruffshift.legacy import TOOLS
from ruffshift.legacy.tool import Role
from ruffshift.paths import join, name_of, parent
from ruffshift.text import Edit, newline_of
from ruffshift.workspace.tree import Tree

_FOLDERS = (".vscode", "vscode")  # the second holds settings for contributors to copy
_RUFF = "charliermarsh.ruff"
_FORMATTER = "editor.defaultFormatter"
_PROVIDER = "python.formatting.provider"
_EXTENSIONS = {
    "ms-python.black-formatter": "black",
    "mikoz.black-py": "black",
    "ms-python.autopep8": "autopep8",
    "eeyore.yapf": "yapf",
    "ms-python.isort": "isort",
    "ms-python.flake8": "flake8",
}
_SETTING = re.compile(
    r"python\.(?:formatting|linting)\.([a-z\d]+)[A-Z].*|([a-z\d]+)(?:-formatter)?\.[\w.]+"
)
_SORT_ACTION = re.compile(r"((?:notebook\.)?source\.organizeImports)(\.isort|\.python)?")


def _takes(tree: Tree, path: str) -> bool:
    name = name_of(path)
    if name_of(parent(path)) in _FOLDERS:
        return bool(re.search(r"settings|extensions|tasks", name)) and ".json" in name
    return name.endswith((".code-workspace", "devcontainer.json"))


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    root = jsonc.parse(text)
    directory = project_directory(tree, path)
    found = []
    for member in root.children:
        if re.fullmatch(r"[a-z]\w+Command", member.name):  # such as `postCreateCommand`
            for value in member.children if member.opener == "{" else [member]:
                found += _commands_of(path, text, value, directory)
    for task in (root["tasks"]["tasks"] or root["tasks"]).children:
        place = task["options"]["cwd"].string.removeprefix("${workspaceFolder}").lstrip("/")
        found += _task_commands(path, text, task, join(directory, place))
    return found


def _commands_of(path: str, text: str, value: Value, directory: str) -> list[Command]:
    if value.opener == '"':
        return shell.commands(shell.Script(path, json_commands.fragment(text, value), directory))
    if value.opener == "[" and value.children:
        return [json_commands.of_words(path, value.children, directory)]
    return []


def _task_commands(path: str, text: str, task: Value, directory: str) -> list[Command]:
    program, arguments = task["command"], task["args"].children
    if not (program and arguments):
        return _commands_of(path, text, program, directory)
    command = json_commands.of_words(path, [program, *arguments], directory)
    first = command.words[1]
    if len(arguments) > 1:  # the gap before it is not a comma
        first = first._replace(removal=first.span._replace(end=arguments[1].start))
    else:
        first = first._replace(removal=first.span)
    command = replace(command, words=[command.words[0], first, *command.words[2:]])
    if tool_named(command.values[0]):
        command = replace(command, replace_with=partial(_new_task, text, command))
    return [command]


def _new_task(text: str, old: Command, lines: Sequence[Sequence[str]], version: str) -> list[Edit]:
    """Ruff's first word must go into `args`, away from the program's name."""
    if len(lines) > 1:
        raise CannotRewriteError("a second command must follow it, and cannot be added there")
    written = {word.value: text[slice(*word.span)] for word in old.words}
    program, first, last = old.words[0], old.words[1], old.words[-1]
    name = re.sub(r'\w+(?=(\.exe)?"$)', "ruff", written[program.value], count=1)
    arguments = ", ".join(written.get(word, f'"{word}"') for word in lines[0][1:])
    return [(*program.span, name), (first.span.start, last.span.end, arguments)]


def replaced_tools(changes: CallerChanges) -> set[str]:
    """Any other formatter would undo ruff's work, whether the project ran it or not."""
    formatters = {tool.name for tool in TOOLS if tool.role is Role.FORMAT}
    tools = set(changes.tools) - formatters
    if changes.formats:
        tools |= formatters
    return tools - set(changes.kept_tools)


def _other_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    root = jsonc.parse(text)
    tools = replaced_tools(changes)
    if name_of(parent(path)) in _FOLDERS:
        edits = _settings_edits(text, root, tools)
        return edits + _extension_edits(text, root["recommendations"], tools, False)
    edits = []
    for holder in (root, root["customizations"]["vscode"]):
        own = _settings_edits(text, holder["settings"], tools)
        listed = holder["extensions"]["recommendations"] or holder["extensions"]
        edits += own + _extension_edits(text, listed, tools, bool(own))
        # In a container, nothing else would install it.
        if own and path.endswith("devcontainer.json") and '"extensions"' not in text:
            edits += jsonc.change(text, holder, (), [f'"extensions": ["{_RUFF}"]'])
    return edits


def _extension_edits(
    text: str, listed: Value, tools: Collection[str], is_needed: bool
) -> list[Edit]:
    if listed.opener != "[":
        return []
    names = {item: item.string.partition("@")[0].lower() for item in listed.children}
    old = [item for item, name in names.items() if _EXTENSIONS.get(name) in tools]
    if _RUFF in names.values():
        return jsonc.change(text, listed, set(old))
    if old:
        return [_as_ruff(old[0]), *jsonc.change(text, listed, set(old[1:]))]
    return jsonc.change(text, listed, (), [f'"{_RUFF}"'] if is_needed else [])


def _as_ruff(string: Value) -> Edit:
    return string.start, string.end, f'"{_RUFF}"'


def _settings_edits(text: str, settings: Value, tools: Collection[str]) -> list[Edit]:
    removed = {member for member in settings.children if _tool_of(member.name) in tools}
    python = settings["[python]"]
    provider = settings[_PROVIDER]
    was_provided = provider.string in tools
    edits = []
    for scope in [settings, *settings.children]:
        if scope is not settings and not scope.name.startswith("["):
            continue
        formatter = scope[_FORMATTER].string.lower()
        is_the_provider = was_provided and scope is python and formatter == "ms-python.python"
        if is_the_provider or _EXTENSIONS.get(formatter) in tools:
            edits.append(_as_ruff(scope[_FORMATTER]))
        if "isort" in tools:
            edits += _sort_action_edits(scope)
    if was_provided and python:
        removed.add(provider)
        if not python[_FORMATTER]:
            edits += jsonc.change(text, python, (), [f'"{_FORMATTER}": "{_RUFF}"'])
    elif was_provided:
        edits.append((provider.start_with_key, provider.end, _python_scope(text, provider)))
    return edits + jsonc.change(text, settings, removed)


def _tool_of(setting: str) -> str | None:
    if setting.startswith("python.sortImports."):
        return "isort"
    if found := _SETTING.fullmatch(setting):
        return found[1] or found[2]
    return None


def _sort_action_edits(scope: Value) -> Iterator[Edit]:
    """Outside Python's own settings, the general action also serves other languages."""
    for actions in (scope["editor.codeActionsOnSave"], scope["notebook.codeActionsOnSave"]):
        names = [action.key or action for action in actions.children]
        if any(name.string.endswith("organizeImports.ruff") for name in names):
            continue
        for name in names:
            found = _SORT_ACTION.fullmatch(name.string)
            is_for_python = found and (found[2] or scope.name == "[python]")
            if found and is_for_python and not _is_off(actions[name.string]):
                yield name.start, name.end, f'"{found[1]}.ruff"'
                break


def _is_off(action: Value) -> bool:
    return action.is_false or action.string == "never"


def _python_scope(text: str, beside: Value) -> str:
    setting = f'"{_FORMATTER}": "{_RUFF}"'
    indent = jsonc.indent_of(text, beside)
    if indent is None:
        return f'"[python]": {{{setting}}}'
    first_indent = re.search(r'(?m)^([ \t]+)"', text)
    step = first_indent[1] if first_indent else "  "
    line = newline_of(text) + indent
    return f'"[python]": {{{line}{step}{setting}{line}}}'


EDITORS = FileKind(_takes, _commands, _other_edits)
