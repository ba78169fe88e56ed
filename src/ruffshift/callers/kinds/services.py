"""Services that bring their own copies of the old tools: super-linter, MegaLinter and DeepSource.

They are switched off there. Their own ruff is of another version, so ruff's action takes over.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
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
from ruffshift.legacy import TOOL_NAMED, sections
from ruffshift.paths import join
from ruffshift.source.source import Span
from ruffshift.text import Edit, apply_edits, insert_lines, line_end, line_start, newline_of
from ruffshift.workspace.tree import Tree

_MEGALINTER_CONFIG = ".mega-linter.yml"
_DEEPSOURCE_CONFIG = ".deepsource.toml"
_ON_BY_DEFAULT = ("black", "flake8", "isort")
_DISABLED = "DISABLE_LINTERS"
_SUPER_LINTER = re.compile(r"(?i)/super-linter(/slim)?[@:]")
_HAS_PYINK = re.compile(r"\bv[78]\b")
_MEGALINTER = re.compile(r"(?i)/mega-?linter(/flavors/|-)?(python|cupcake)?[@:]")
# Those that only ever name a linter, and not one that they turn on.
_TURNS_NOTHING_ON = re.compile(r"DISABLE\w*|PYTHON_\w+")
_SWITCH = re.compile(r"VALIDATE_(?!ALL_CODEBASE)\w+|(EN|DIS)ABLE(_LINTERS)?")
_ENV_FILE = re.compile(r"""\bcat +["']?([\w./-]+)["']? *>> *\W*GITHUB_ENV""")
_ASSIGNMENT = re.compile(r"(?m)^(\w+)=(\S*)")


class _Run(NamedTuple):
    config: str  # the file's usual name
    config_option: str
    options: Sequence[str] = ()


_RUN_BY_SUPER_LINTER = {
    "black": _Run(".python-black", "--config", ["--check"]),
    "flake8": _Run(".flake8", "--config"),
    "isort": _Run(".isort.cfg", "--sp", ["--check"]),
}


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
        tools = _tools_run(tree, step, _ON_BY_DEFAULT)
        commands = [Command(path, span, [Word(tool, span, span)]) for tool in tools]
        if _is_unclear(step):
            reason = "it is on by default, and the settings are not written out"
            found += [replace(each, is_for_users=True).refused(reason) for each in commands]
        elif any(_own_config(tree, step, tool) for tool in tools):
            commands = [each for each in commands if _is_set_up(tree, step, each.program)]
            found += [_as_super_linter_runs(tree, step, each) for each in commands]
    return found


def _own_config(tree: Tree, step: _Step, tool: str) -> str | None:
    """The file that super-linter is given for a tool. Without one, it has settings of its own."""
    folder = step.settings.get("LINTER_RULES_PATH", ".github/linters").strip("/")
    path = join(folder, step.settings.get(_config_key(tool), _RUN_BY_SUPER_LINTER[tool].config))
    is_super_linter = _SUPER_LINTER.search(step.node["uses"].value)
    return path if is_super_linter and path in tree.paths else None


def _is_set_up(tree: Tree, step: _Step, name: str) -> bool:
    tool = TOOL_NAMED[name]
    at_root = sections.in_directory(tree, tool, tool.places, "")
    return bool(_own_config(tree, step, name)) or any(not each.place.shared for each in at_root)


def _as_super_linter_runs(tree: Tree, step: _Step, command: Command) -> Command:
    tool, span = command.program, command.span
    values = [tool, *_RUN_BY_SUPER_LINTER[tool].options]
    if config := _own_config(tree, step, tool):
        values += [_RUN_BY_SUPER_LINTER[tool].config_option, config]
    words = [*(Word(value, span, span) for value in values), _files_given(step, span)]
    may_fail = step.node["continue-on-error"].value == "true"
    may_fail |= _names(step.settings, "DISABLE_ERRORS") == ["TRUE"]
    # No word of it is in the file. `_other_edits` changes the step as a whole.
    return replace(command, words=words, may_fail=may_fail, replace_with=lambda *_: [])


def _files_given(step: _Step, span: Span) -> Word:
    filters = []
    for key, keeps in ("FILTER_REGEX_INCLUDE", True), ("FILTER_REGEX_EXCLUDE", False):
        expression = step.settings.get(key, "")
        if "${{" in expression:
            return Word(UNKNOWN, span, span, file_list=FileList())
        if expression:
            filters.append(NameFilter(expression.replace("/github/workspace", r"\."), keeps))
    if not filters:
        return Word(".", span, span)
    # It holds them against absolute paths. `find .` too has a slash before each name.
    finding = [Word(word, span, span) for word in ("find", ".", "-type", "f")]
    return Word(UNKNOWN, span, span, file_list=FileList(finding, filters))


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
