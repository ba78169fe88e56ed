"""Services that bring their own copies of the old tools: super-linter, MegaLinter and DeepSource.

They are switched off there. Their own ruff is of another version, so ruff's action takes over.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import UNKNOWN, Command, FileList, NameFilter, Word
from ruffshift.callers.formats import toml_values
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import actions, editors, workflows
from ruffshift.config import yaml_edit
from ruffshift.config.reading import text_of
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.paths import join
from ruffshift.source.source import Span
from ruffshift.text import Edit, apply_edits, insert_lines, line_end, line_start, newline_of
from ruffshift.workspace.tree import Tree

_MEGALINTER_CONFIG = ".mega-linter.yml"
_DEEPSOURCE_CONFIG = ".deepsource.toml"
_ON_BY_DEFAULT = ("black", "flake8", "isort")
# The name of each one's config, and its options up to that.
_RUN_BY_SUPER_LINTER = {
    "black": (".python-black", "--check", "--config"),
    "flake8": (".flake8", "--config"),
    "isort": (".isort.cfg", "--check", "--sp"),
}
_DISABLED = "DISABLE_LINTERS"
_SUPER_LINTER = re.compile(r"(?i)/super-linter(/slim)?[@:]")
_HAS_PYINK = re.compile(r"\bv[78]\b")
_MEGALINTER = re.compile(r"(?i)/mega-?linter(/flavors/|-)?(python|cupcake)?[@:]")
# Those that only ever name a linter, and not one that they turn on.
_TURNS_NOTHING_ON = re.compile(r"DISABLE\w*|PYTHON_\w+")
_SWITCH = re.compile(r"VALIDATE_(?!ALL_CODEBASE)\w+|(EN|DIS)ABLE(_LINTERS)?")
_ENV_FILE = re.compile(r"""\bcat +["']?([\w./-]+)["']? *>> *\W*GITHUB_ENV""")
_ASSIGNMENT = re.compile(r"(?m)^(\w+)=(\S*)")


class _Step(NamedTuple):
    node: Node
    job: str
    position: int
    settings: dict[str, str]  # its environment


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
        new = _with_more_disabled(text, tools)
    else:
        for step in reversed(list(_steps(tree, text))):
            with suppress(LookupError):  # it is written elsewhere, under an anchor
                new = _with_step_changed(tree, new, step, changes)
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


def _steps(tree: Tree, text: str) -> Iterator[_Step]:
    root = documents_if_valid(text)[0]
    for name, job in root["jobs"].entries.items():
        shared = _settings(root["env"]) | _settings(job["env"])
        for index, step in enumerate(job["steps"].items):
            for path in _ENV_FILE.findall(step["run"].value):
                shared |= dict(_ASSIGNMENT.findall(text_of(tree.read, join("", path))))
            uses = step["uses"].value
            if _SUPER_LINTER.search(uses) or _MEGALINTER.search(uses):
                yield _Step(step, name, index, shared | _settings(step["env"]))


def _settings(mapping: Node) -> dict[str, str]:
    """A list is given with commas."""
    found = {}
    for key, node in mapping.entries.items():
        found[key] = ",".join(item.value for item in node.items or [node])
    return found


def _is_unclear(step: _Step) -> bool:
    """super-linter refuses to start if some linters are turned on by name, and others off."""
    environment = step.node["env"]
    if environment.value or (environment and environment not in step.node.children):
        return True
    switches = [value for key, value in step.settings.items() if _SWITCH.fullmatch(key)]
    return any("${{" in value for value in switches)


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    """The runs that cannot be turned off, and those that use the project's own settings."""
    if not re.search(r"(?i)(super|mega)-?linter", text):
        return []
    found = []
    for step in _steps(tree, text):
        span = Span(step.node["uses"].start, step.node["uses"].end)
        for tool in _tools_run(tree, step, _ON_BY_DEFAULT):
            command = Command(path, span, [Word(tool, span, span)])
            if _is_unclear(step):
                reason = "it is on by default, and the settings are not written out"
                found.append(replace(command, is_for_users=True).refused(reason))
            elif _SUPER_LINTER.search(step.node["uses"].value):
                found += _with_own_config(tree, step, command)
    return found


def _with_own_config(tree: Tree, step: _Step, command: Command) -> list[Command]:
    """How super-linter runs a tool, unless it falls back on settings of its own."""
    tool, span = command.program, command.span
    name, *options = _RUN_BY_SUPER_LINTER[tool]
    folder = step.settings.get("LINTER_RULES_PATH", ".github/linters").strip("/")
    config = join(folder, step.settings.get(_config_key(tool), name))
    if config not in tree.paths:
        return []
    filters = []
    for key, keeps in ("FILTER_REGEX_INCLUDE", True), ("FILTER_REGEX_EXCLUDE", False):
        if expression := step.settings.get(key):
            filters.append(NameFilter(expression.replace("/github/workspace", r"\."), keeps))
    # It holds those against absolute paths, so a slash must come before each name here too.
    listed = FileList([Word(word, span, span) for word in ("find", ".", "-type", "f")], filters)
    words = [Word(word, span, span) for word in (tool, *options, config)]
    words.append(Word(UNKNOWN, span, span, file_list=listed) if filters else Word(".", span, span))
    may_fail = step.node["continue-on-error"].value == "true"
    may_fail |= _names(step.settings, "DISABLE_ERRORS") == ["TRUE"]
    # The step is edited as a whole, later.
    return [replace(command, words=words, may_fail=may_fail, replace_with=lambda *_: [])]


def _with_step_changed(tree: Tree, text: str, step: _Step, changes: CallerChanges) -> str:
    tools = _tools_run(tree, step, editors.replaced_tools(changes))
    if not tools or _is_unclear(step):
        return text
    uses = step.node["uses"]
    config = _megalinter_settings(tree)
    new: dict[str, object] = {}
    if _SUPER_LINTER.search(uses.value):
        new = {f"VALIDATE_{_linter_name(tool)}": False for tool in tools}
        if "black" in tools and _HAS_PYINK.search(text, uses.start, line_end(text, uses.end)):
            new["VALIDATE_PYTHON_PYINK"] = False  # a fork of black
    else:
        if _DISABLED in step.settings or _DISABLED not in config:
            names = [*_names(step.settings, _DISABLED), *map(_linter_name, tools)]
            new[_DISABLED] = ",".join(names)
        tools = [tool for tool in tools if tool == "flake8"]  # its formatters fail no build
    if _names(config | step.settings, "DISABLE_ERRORS") != ["TRUE"]:
        text = _with_ruff_steps(text, step, tools, changes.ruff.version)
    text = _with_entries(text, step.job, step.position, "env", new)
    for tool in tools:
        if _SUPER_LINTER.search(uses.value) and step.node["env"][_config_key(tool)]:
            place = "jobs", step.job, "steps", step.position, "env", _config_key(tool)
            text = yaml_edit.delete(text, place)
    return text


def _megalinter_settings(tree: Tree) -> dict[str, str]:
    original = tree.unedited
    return _settings(documents_if_valid(text_of(original.read, _MEGALINTER_CONFIG))[0])


def _tools_run(tree: Tree, step: _Step, tools: Collection[str]) -> list[str]:
    """Those of `tools` that are on by default. One turned on by name turns the others off."""
    if _MEGALINTER.search(step.node["uses"].value):
        return _run_by_megalinter(_megalinter_settings(tree) | step.settings, tools)
    switches = {key: value for key, value in step.settings.items() if _SWITCH.fullmatch(key)}
    if "true" in map(str.lower, switches.values()):
        return []
    on = [tool for tool in _ON_BY_DEFAULT if f"VALIDATE_{_linter_name(tool)}" not in switches]
    return [tool for tool in on if tool in tools]


def _run_by_megalinter(settings: Mapping[str, str], tools: Collection[str]) -> list[str]:
    languages = _names(settings, "ENABLE") or ["PYTHON"]
    if "PYTHON" not in languages or "PYTHON" in _names(settings, "DISABLE"):
        return []
    if _names(settings, "ENABLE_LINTERS"):
        return []
    off = _names(settings, _DISABLED)
    return [tool for tool in _ON_BY_DEFAULT if tool in tools and _linter_name(tool) not in off]


def _linter_name(tool: str) -> str:
    return f"PYTHON_{tool.upper()}"


def _config_key(tool: str) -> str:
    return f"{_linter_name(tool)}_CONFIG_FILE"


def _names(settings: Mapping[str, str], key: str) -> list[str]:
    return re.findall(r"[^\s,]+", settings.get(key, "").upper())


def _with_more_disabled(text: str, tools: Collection[str]) -> str:
    """MegaLinter's config, if it has such a list."""
    config = documents_if_valid(text)[0]
    listed = config[_DISABLED]
    names = list(map(_linter_name, _run_by_megalinter(_settings(config), tools)))
    if not (names and listed in config.children):
        return text
    if not listed.is_list:
        names = [*_names(_settings(config), _DISABLED), *names]
        return yaml_edit.set_value(text, (_DISABLED,), names)
    for index, name in enumerate(names, len(listed.items)):
        text = yaml_edit.insert(text, (_DISABLED,), index, name)
    return text


def _with_ruff_steps(text: str, step: _Step, tools: list[str], version: str) -> str:
    """They run under the same conditions, and fail where the tools did."""
    lines = []
    if "black" in tools:
        lines.append("format --check")
    if "flake8" in tools:
        lines.append("check --no-fix")
    elif "isort" in tools:
        lines.append("check --select I --no-fix")
    new: dict[str, object] = {"uses": actions.ruff_action(step.node)}
    if step.node["if"]:
        new["if"] = step.node["if"].value
    if step.node["continue-on-error"].value == "true":
        new["continue-on-error"] = True
    for index, line in enumerate(lines, step.position + 1):
        text = yaml_edit.insert(text, ("jobs", step.job, "steps"), index, new)
        text = _with_entries(text, step.job, index, "with", {"version": version, "args": line})
        added = documents_if_valid(text)[0]["jobs"][step.job]["steps"].items[index]
        text = actions.with_tag_noted(text, added, step.node)
    return text


def _with_entries(text: str, job: str, index: int, key: str, new: Mapping[str, object]) -> str:
    """In a step's mapping. A new one has a line for each entry, as YAML linters want."""
    place = ("jobs", job, "steps", index, key)
    step = documents_if_valid(text)[0]["jobs"][job]["steps"].items[index]
    if step[key].entries:
        for name, value in new.items():
            text = yaml_edit.set_value(text, (*place, name), value)
        return text
    if not new:
        return text
    if step[key] or step.is_flow:
        return yaml_edit.set_value(text, place, dict(new))
    indent = " " * (step.start - line_start(text, step.start))
    inner = indent + actions.input_indent(text, step)
    lines = [f"{inner}{name}: {actions.scalar(value)}\n" for name, value in new.items()]
    return insert_lines(text, line_end(text, step.end), f"{indent}{key}:\n{''.join(lines)}")


SERVICES = FileKind(_takes, _commands, _other_edits)
