"""Services that bring their own copies of the old tools: super-linter, MegaLinter and DeepSource.

They are switched off there. Their own ruff is of another version, so ruff's action takes over.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.formats import toml_values
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import actions, editors, workflows
from ruffshift.config import yaml_edit
from ruffshift.config.reading import text_of
from ruffshift.config.yaml_edit import Place
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.text import Edit, apply_edits, line_end, newline_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_MEGALINTER_CONFIG = ".mega-linter.yml"
_DEEPSOURCE_CONFIG = ".deepsource.toml"
_ON_BY_DEFAULT = ("black", "flake8", "isort")
_DISABLED = "DISABLE_LINTERS"
_SUPER_LINTER = re.compile(r"(?i)/super-linter(/slim)?[@:]")
_HAS_PYINK = re.compile(r"[@:](slim-)?v[78]\b")
_MEGALINTER = re.compile(r"(?i)/mega-?linter(/flavors/|-)?(python|cupcake)?[@:]")
# Those that only ever name a linter, and not one that they turn on.
_TURNS_NOTHING_ON = re.compile(r"DISABLE\w*|PYTHON_\w+")


def without_disabled(path: str, text: str) -> str:
    """A service's config, with blanks in place of what runs no tool."""
    spans = []
    if path == _DEEPSOURCE_CONFIG:
        for formatter in _deepsource_formatters(text):
            if formatter.get("enabled").written == "false":
                spans.append(tuple(formatter.get("name").span))
    elif path == _MEGALINTER_CONFIG:
        root = documents_if_valid(text)[0]
        for key, value in zip(root.children[::2], root.children[1::2], strict=False):
            if _TURNS_NOTHING_ON.fullmatch(key.value):
                spans.append((key.start, value.end))
    blanks = [(start, end, re.sub(r"\S", " ", text[start:end])) for start, end in spans]
    return apply_edits(text, blanks)


def _takes(tree: Tree, path: str) -> bool:
    return path in (_MEGALINTER_CONFIG, _DEEPSOURCE_CONFIG) or workflows.is_workflow(path)


def _other_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    tools = editors.replaced_tools(changes)
    if path == _DEEPSOURCE_CONFIG:
        return list(_deepsource_edits(text, tools))
    new = text
    if path == _MEGALINTER_CONFIG:
        config = documents_if_valid(text)[0]
        if config[_DISABLED]:
            with suppress(LookupError):
                new = _with_disabled(text, config, _run_by_megalinter(config.entries, tools))
    else:
        for place, step in reversed(list(_steps(text))):
            with suppress(LookupError):  # it is written elsewhere, under an anchor
                new = _with_step_changed(tree, new, place, step, changes)
    return [] if new == text else [(0, len(text), new)]


def _deepsource_formatters(text: str) -> list[TomlValue]:
    root = toml_values.document(text)
    return [*root.get("transformers").items, *root.get("code_formatters").items]


def _deepsource_edits(text: str, tools: Collection[str]) -> Iterator[Edit]:
    """It would push commits in the old style."""
    for formatter in _deepsource_formatters(text):
        name, enabled = formatter.get("name"), formatter.get("enabled")
        if name.text not in tools or enabled.written == "false":
            continue
        if enabled:
            yield *enabled.span, "false"
        elif formatter.span.end:  # an inline table
            yield name.span.end, name.span.end, ", enabled = false"
        else:
            end = len(text[: line_end(text, name.span.end)].rstrip("\r\n"))
            yield end, end, f"{newline_of(text)}enabled = false"


def _steps(text: str) -> Iterator[tuple[Place, Node]]:
    for name, job in documents_if_valid(text)[0]["jobs"].entries.items():
        for index, step in enumerate(job["steps"].items):
            uses = step["uses"].value
            if _SUPER_LINTER.search(uses) or _MEGALINTER.search(uses):
                yield ("jobs", name, "steps", index), step


def _with_step_changed(
    tree: Tree, text: str, place: Place, step: Node, changes: CallerChanges
) -> str:
    root = documents_if_valid(text)[0]
    environment = root["env"].entries | root["jobs"][str(place[1])]["env"].entries
    environment |= step["env"].entries
    if _SUPER_LINTER.search(step["uses"].value):
        settings = environment
        gates = _run_by_super_linter(settings, editors.replaced_tools(changes))
        off = list(gates)
        if "black" in gates and _HAS_PYINK.search(step["uses"].value):
            off.append("pyink")  # a fork of black
        for tool in off:
            text = _with_variable(text, place, f"VALIDATE_PYTHON_{tool.upper()}", False)
    else:
        original = tree.original if isinstance(tree, Sandbox) else tree
        config = documents_if_valid(text_of(original.read, _MEGALINTER_CONFIG))[0]
        settings = config.entries | environment
        tools = _run_by_megalinter(settings, editors.replaced_tools(changes))
        if tools and (_DISABLED in environment or not config[_DISABLED]):
            names = [*_names(settings.get(_DISABLED)), *map(_megalinter_name, tools)]
            text = _with_variable(text, place, _DISABLED, ",".join(names))
        gates = [tool for tool in tools if tool == "flake8"]  # its formatters fail no build
    if _names(settings.get("DISABLE_ERRORS")) == ["TRUE"]:
        return text
    return _with_ruff_steps(text, place, step, gates, changes.ruff.version)


def _run_by_super_linter(settings: dict[str, Node], tools: Collection[str]) -> list[str]:
    """One that is turned on by name turns all the others off."""
    switches = {}
    for key, value in settings.items():
        if key.startswith("VALIDATE_") and key != "VALIDATE_ALL_CODEBASE":
            switches[key.removeprefix("VALIDATE_PYTHON_").lower()] = value.value.lower()
    if "true" in switches.values():
        return []
    return [tool for tool in _ON_BY_DEFAULT if tool in tools and tool not in switches]


def _run_by_megalinter(settings: dict[str, Node], tools: Collection[str]) -> list[str]:
    languages = _names(settings.get("ENABLE")) or ["PYTHON"]
    if "PYTHON" not in languages or "PYTHON" in _names(settings.get("DISABLE")):
        return []
    if _names(settings.get("ENABLE_LINTERS")):
        return []
    off = _names(settings.get(_DISABLED))
    return [tool for tool in _ON_BY_DEFAULT if tool in tools and _megalinter_name(tool) not in off]


def _megalinter_name(tool: str) -> str:
    return f"PYTHON_{tool.upper()}"


def _names(node: Node | None) -> list[str]:
    """Of a list, or of a string with commas."""
    if node is None:
        return []
    return re.findall(r"[^\s,]+", ",".join(item.value for item in node.items or [node]).upper())


def _with_disabled(text: str, config: Node, tools: Sequence[str]) -> str:
    listed = config[_DISABLED]
    names = list(map(_megalinter_name, tools))
    if names and not listed.is_list:
        return yaml_edit.set_value(text, (_DISABLED,), [*_names(listed), *names])
    for index, name in enumerate(names, len(listed.items)):
        text = yaml_edit.insert(text, (_DISABLED,), index, name)
    return text


def _with_variable(text: str, place: Place, name: str, value: object) -> str:
    step = documents_if_valid(text)[0]["jobs"][str(place[1])]["steps"].items[int(place[3])]
    if step["env"].entries and step["env"] in step.children:
        return yaml_edit.set_value(text, (*place, "env", name), value)
    if step["env"].entries:
        raise LookupError(place)
    return yaml_edit.set_value(text, (*place, "env"), {name: value})


def _with_ruff_steps(text: str, place: Place, step: Node, tools: list[str], version: str) -> str:
    """They run under the same conditions, and fail where the tools did."""
    lines = []
    if "black" in tools:
        lines.append("format --check")
    if "flake8" in tools:
        lines.append("check --no-fix")
    elif "isort" in tools:
        lines.append("check --select I --no-fix")
    for index, line in enumerate(lines, int(place[3]) + 1):
        new: dict[str, object] = {"uses": actions.ruff_action(step)}
        if step["if"]:
            new["if"] = step["if"].value
        if step["continue-on-error"].value == "true":
            new["continue-on-error"] = True
        new["with"] = {"version": version, "args": line}
        text = yaml_edit.insert(text, place[:3], index, new)
    return text


SERVICES = FileKind(_takes, other_edits=_other_edits)
