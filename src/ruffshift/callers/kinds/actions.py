"""The GitHub actions that run an old tool, each as its command line, and ruff's in their place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ruffshift.callers import shell
from ruffshift.callers.command import UNKNOWN, Command, Word
from ruffshift.callers.formats import yaml_scalars
from ruffshift.callers.formats.fragments import whole
from ruffshift.callers.kinds.ci_jobs import CiFile, wrapped_tool
from ruffshift.callers.runs import as_tool_run, tool_named
from ruffshift.callers.to_ruff import CannotRewriteError
from ruffshift.config.yaml_edit import flow
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.paths import join
from ruffshift.source.source import Span
from ruffshift.text import Edit, apply_edits, line_end, line_start, newline_of

_RUFF_ACTION = "astral-sh/ruff-action"
_RUFF_ACTIONS = (_RUFF_ACTION, "chartboost/ruff-action")
_RUFF_ACTION_TAG = "v4.1.0"
_RUFF_ACTION_COMMIT = "278981a28ce3188b1e39527901f38254bf3aac89"  # for those who pin by commit


class _Input(NamedTuple):
    """One part of an action's command line. Without names, it is always the default."""

    names: str = ""  # the first that is given counts
    default: str = ""
    option: str = ""  # that the value is given to; without `=`, any value switches it on
    is_paths: bool = False


_BLACK = (
    _Input(default="black"),
    _Input("options", "--check --diff"),
    _Input("src", ".", is_paths=True),
)
_ISORT = (
    _Input(default="isort"),
    _Input("configuration", "--check-only --diff"),
    _Input("sort-paths sortpaths", ".", is_paths=True),
)
_PRE_COMMIT = (_Input(default="pre-commit run"), _Input("extra_args extra-args", "--all-files"))
_ACTIONS: Mapping[str, Sequence[_Input]] = {
    "psf/black": _BLACK,
    "lgeiger/black-action": (_Input(default="black"), _Input("args", UNKNOWN)),
    "isort/isort-action": _ISORT,
    "jamescurtin/isort-action": _ISORT,
    "py-actions/flake8": (
        _Input(default="flake8"),
        _Input("ignore", option="--ignore="),
        _Input("exclude", option="--exclude="),
        _Input("max-line-length", option="--max-line-length="),
        _Input("args"),
        _Input("path", ".", is_paths=True),
    ),
    "truebrain/actions-flake8": (
        _Input(default="flake8"),
        _Input("ignore", option="--ignore="),
        _Input("max_line_length", option="--max-line-length="),
        _Input("only_warn", option="--exit-zero"),
        _Input("path", is_paths=True),
        _Input("extra_arguments"),
    ),
    "alexandermelde/yapf-action": (_Input(default="yapf --diff --recursive ."), _Input("args")),
    "pre-commit/action": _PRE_COMMIT,
    "j178/prek-action": _PRE_COMMIT,
    "tox-dev/action-pre-commit-uv": _PRE_COMMIT,
}


def commands(file: CiFile, step: Node) -> list[Command]:
    name = _name(step)
    inputs = {key.lower(): value for key, value in step["with"].entries.items()}
    parts = _ACTIONS.get(name)
    if parts is None:
        return _unknown_wrappers(file, step, inputs)
    if name == "psf/black" and "black_args" in inputs:
        parts = (_BLACK[0], _Input("black_args"))
    words = []
    obstacle = ""
    for part in parts:
        own = _words(file, step, inputs, part)
        if not part.is_paths and any(UNKNOWN in word.value for word in own):
            obstacle = "its arguments are not written out"
        words += own
    if step["id"] and f"steps.{step['id'].value}.outputs" in file.text:
        obstacle = "a later step reads its outputs"
    command = Command(file.path, _span(step["uses"]), words).refused(obstacle)
    if parts is _PRE_COMMIT:
        return [command]
    if "working_directory" in inputs:
        command = replace(command, directory=file.directories(inputs["working_directory"], {})[0])
        if "$" in inputs["working_directory"].value:
            command = command.refused("it is not clear where it runs")
    if "plugins" in inputs:
        command = replace(command, packages=inputs["plugins"].value.split())
    return [replace(command, replace_with=partial(_replacement, file.text, step, command))]


def pin(text: str, step: Node, version: str) -> list[Edit]:
    """Where ruff's action was held to a version, it gets the new one."""
    written = yaml_scalars.fragment(text, step["with"]["version"])
    is_ruffs = _name(step) in _RUFF_ACTIONS
    is_bounded = re.fullmatch(r"\d+\.\d+(\.[\dx*]+)?|[^$]*<.*", written.text)
    if not is_ruffs or not is_bounded or step["with"]["checksum"]:
        return []
    return [(*whole(written), version)]


def ruff_steps(text: str) -> list[Node]:
    """Those that use ruff's action already."""
    if "/ruff-action" not in text:
        return []
    return [node for node in documents_if_valid(text)[0].walk() if _name(node) in _RUFF_ACTIONS]


def ruff_action(beside: Node) -> str:
    """Pinned by commit if that step's action is."""
    is_pinned = re.search(r"@[\da-f]{40}$", beside["uses"].value)
    return f"{_RUFF_ACTION}@{_RUFF_ACTION_COMMIT if is_pinned else _RUFF_ACTION_TAG}"


def with_tag_noted(text: str, step: Node, beside: Node) -> str:
    """A new step's commit gets a comment with its tag, if the step beside it has one."""
    is_noted = re.compile(r"[ \t]+#\s*v?\d").match(text, beside["uses"].end)
    if not (is_noted and step["uses"].value.endswith(_RUFF_ACTION_COMMIT)) or step.is_flow:
        return text
    end = step["uses"].end
    return f"{text[:end]}{is_noted[0].partition('#')[0]}# {_RUFF_ACTION_TAG}{text[end:]}"


def _name(step: Node) -> str:
    return step["uses"].value.partition("@")[0].lower()


def _span(node: Node) -> Span:
    return Span(node.start, node.end)


def _unknown_wrappers(file: CiFile, step: Node, inputs: Mapping[str, Node]) -> list[Command]:
    """They stay and are listed. What looks like their arguments is read for its settings."""
    name = _name(step)
    tools = []
    if name == "wearerequired/lint-action":
        tools = _switched_on(inputs)
    elif re.search(r"/super-linter(/slim)?$", name):
        switches = _switched_on(step["env"].entries)
        tools = [switch.removeprefix("validate_python_") for switch in switches]
    elif re.search(r"/mega-?linter\b", name):
        tools = re.findall(r"python_(\w+)", step["env"]["ENABLE_LINTERS"].value.lower())
    elif not name.startswith("./"):
        tools = list(filter(None, [wrapped_tool(name)]))
    found = []
    for tool in filter(tool_named, tools):
        arguments = _Input(f"{tool}_args {tool}_flags args options")
        words = []
        for part in (_Input(default=f"{tool} {UNKNOWN}"), arguments):
            words += _words(file, step, inputs, part)
        obstacle = f"it goes through {name}, which may do more than ruff's action"
        found.append(Command(file.path, _span(step["uses"]), words).refused(obstacle))
    return found


def _switched_on(entries: Mapping[str, Node]) -> list[str]:
    return [key.lower() for key, node in entries.items() if node.value.lower() == "true"]


def _words(file: CiFile, step: Node, inputs: Mapping[str, Node], part: _Input) -> list[Word]:
    given = [inputs[name] for name in part.names.split() if name in inputs]
    if not given or given[0].value == "none":
        nowhere = Span(step["uses"].end, step["uses"].end)
        return [Word(value, nowhere, nowhere) for value in part.default.split()]
    # An input is one list of words, on however many lines.
    words = shell.words(file.fragment(given[0]).sub(r"\\?\n", " "), {})[0]
    if not (part.option and words):
        return words
    value = part.option
    if value.endswith("="):
        value += "".join(word.value for word in words)
    return [Word(value, _span(given[0]), _input_removal(step, given[0]))]


def _input_removal(step: Node, value: Node) -> Span:
    """With the last input, `with` goes too."""
    holder = step["with"]
    if len(holder.children) == 2:
        holder, value = step, holder
    siblings = holder.children
    if value not in siblings:
        return Span(value.end, value.end)
    index = siblings.index(value)
    if index > 1:
        return Span(siblings[index - 2].end, value.end)
    return Span(siblings[0].start, siblings[2].start)


def _replacement(
    text: str, step: Node, command: Command, lines: Sequence[Sequence[str]], version: str
) -> list[Edit]:
    """The step runs the first line, and each other line gets a copy of it."""
    own_keys = [key.value for key in step.children[::2]]
    shared = [*step["uses"].walk(), *step["with"].walk()]
    if "<<" in own_keys or any(node.event.anchor for node in shared if node):
        raise CannotRewriteError("it shares its inputs with another step")
    edits = []
    if lines[0][0] == "ruff":
        edits = _as_ruff_action(text, step, _inputs(text, command, lines[0], version))
    for line in lines[1:]:
        edits.append(_copy_after(text, step, _inputs(text, command, line, version)))
    return edits


def _inputs(text: str, command: Command, line: Sequence[str], version: str) -> dict[str, str]:
    """Ruff's action splits its inputs at spaces, and adds the whole checkout if `src` is unset."""
    run = as_tool_run(command)
    assert run is not None
    arguments = list(reversed(line[1:]))
    paths = []
    for name, value, positions in run.arguments.parsed:
        if name is not None:
            continue
        arguments.remove(value)
        written = text[slice(*command.words[run.index + 1 + positions.start].span)]
        if UNKNOWN in value and re.fullmatch(r"[\w./-]*\$\{\{[\w. -]+\}\}[\w./-]*", written):
            value = written
        elif re.search(rf"[\s{UNKNOWN}]", value):
            raise CannotRewriteError("ruff's action could not be given its paths")
        if command.directory:
            value = join(command.directory, value)
        paths.append(value)
    inputs = {"version": version, "args": " ".join(reversed(arguments))}
    source = " ".join(paths) or command.directory
    if source not in ("", "."):
        inputs["src"] = source
    return inputs


def _as_ruff_action(text: str, step: Node, inputs: Mapping[str, str]) -> list[Edit]:
    uses = step["uses"]
    name = yaml_scalars.fragment(text, uses)
    edits = [(*whole(name), ruff_action(step))]
    rest_of_line = re.compile(r"[^\r\n]*").match(text, uses.end)
    assert rest_of_line is not None
    if noted := re.match(r"\s+#[\s\w]*?[=@\s]?\b(v?\d+\.[\w.]+)\s*$", rest_of_line[0]):
        edits.append((uses.end + noted.start(1), uses.end + noted.end(1), _RUFF_ACTION_TAG))

    if step.is_flow:
        new, gap, at = f"with: {flow(dict(inputs))}", ", ", uses.end
    else:
        gap, at = newline_of(text) + " " * _column(text, step.children[0]), rest_of_line.end()
        new = "with:"
        for key, value in inputs.items():
            new += f"{gap}{input_indent(text, step)}{key}: {scalar(value)}"
    if not step["with"]:
        return [*edits, (at, at, gap + new)]
    key_node = step.children[step.children.index(step["with"]) - 1]
    end = step["with"].end
    if comment := re.compile(r"[ \t]+#[^\r\n]*").match(text, end):
        end = comment.end()  # it is about an input that is gone
    return [*edits, (key_node.start, end, new)]


def _copy_after(text: str, step: Node, inputs: Mapping[str, str]) -> Edit:
    """It runs under the same conditions. The name and the id stay with the first."""
    dash = text[line_start(text, step.start) : step.start]
    if step.is_flow or step.event.anchor or dash.strip() != "-":
        raise CannotRewriteError("a second step must follow it, and cannot be added there")
    edits = _as_ruff_action(text, step, inputs)
    keys = step.children[::2]
    end = len(text[: line_end(text, step.end)].rstrip("\r\n"))
    for key, following in zip(keys, [*(key.start for key in keys[1:]), end], strict=True):
        if key.value in ("name", "id"):
            edits.append((key.start, following, ""))
    moved = [(start - step.start, stop - step.start, new) for start, stop, new in edits]
    copy = apply_edits(text[step.start : end], moved).rstrip()
    return end, end, newline_of(text) + dash + copy


def _column(text: str, node: Node) -> int:
    return node.start - line_start(text, node.start)


def input_indent(text: str, step: Node) -> str:
    """How far its inputs are indented past its keys, or else another step's are."""
    inputs = step["with"]
    if inputs.is_flow or not inputs.children:
        other = re.search(r"(?m)^( +)with:\r?\n\1( +)\w", text)
        return other[2] if other else "  "
    return " " * (_column(text, inputs.children[0]) - _column(text, step.children[0]))


def scalar(value: object) -> str:
    is_plain = re.fullmatch(r"(check|format) [\w ,=-]+", str(value))
    return str(value) if is_plain else flow(value)
