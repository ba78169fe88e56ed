"""A workflow's matrix. Its values are part of the job's name, which branch protection may need."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ruffshift.callers.command import Command, Word
from ruffshift.callers.names import HOOK_RUNNERS
from ruffshift.callers.packages.install_command import as_install
from ruffshift.callers.packages.installs import fetches_its_program
from ruffshift.callers.runs import ToolRun, as_tool_run, tool_named
from ruffshift.callers.to_ruff import CannotRewriteError
from ruffshift.config.yaml_nodes import Node
from ruffshift.source.source import Span
from ruffshift.text import Edit

_REFERENCE = re.compile(r"(?<=\s)\$\{\{ *(matrix\.[\w.-]+) *\}\}(?!\S)")
_IN_THE_NAME = "it comes from the matrix, whose values are part of the job's name"


def values(job: Node) -> dict[str, list[Node]]:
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


def keeping_names(text: str, job: Node, commands: Sequence[Command]) -> list[Command]:
    """A value that is only a tool's name stays, and the step picks ruff for it."""
    matrix = values(job)
    # GitHub adds them all to a name that picks none.
    picked = re.findall(r"matrix\.[\w.-]+", job["name"].value) or list(matrix)
    in_name = [node for name in picked for node in matrix.get(name, [])]
    names = [node for nodes in matrix.values() for node in nodes if tool_named(node.value)]
    installs = list(filter(as_install, commands))
    found = []
    for command in commands:
        run = as_tool_run(command)
        changes_the_name = any(_is_in(w, in_name) and _would_change(w) for w in command.words)
        if run and _is_in(command.words[run.index], names) and not fetches_its_program(command):
            command = _picked_in_step(text, run, installs)
        elif changes_the_name and command.program not in HOOK_RUNNERS:  # see `picking`
            command = command.refused(_IN_THE_NAME)
        found.append(command)
    return found


def picking(text: str, word: Word, new: str) -> Edit | None:
    """If the word is all of a value of the matrix, what makes its step take `new` for it."""
    reference = _REFERENCE.match(text, word.reference.start) if word.reference else None
    if reference is None or not re.fullmatch(r"[\w.-]+", text[slice(*word.span)].strip("\"'")):
        return None
    at = reference.start(1)
    return at, at, f"{reference[1]} == '{word.value}' && '{new}' || "


def _is_in(word: Word, nodes: Sequence[Node]) -> bool:
    return bool(word.reference) and any(node.start <= word.span.start < node.end for node in nodes)


def _would_change(word: Word) -> bool:
    return word.value.startswith("-") or bool(tool_named(word.value))


def _picked_in_step(text: str, run: ToolRun, installs: Sequence[Command]) -> Command:
    command = run.command
    program = command.words[run.index]
    uses = [word for each in (command, *installs) for word in each.words]
    places = []
    for word in uses:
        if word.reference and word.span == program.span:
            reference = _REFERENCE.match(text, word.reference.start)
            if reference is None:
                return command.refused(_IN_THE_NAME)
            places.append(Span(*reference.span(1)))
    # Other values share the step's text, and none of their words change.
    words = [word._replace(reference=None) for word in command.words]
    replace_with = partial(_choices, text, run, places)
    return replace(command, span=program.span, words=words, block=None, replace_with=replace_with)


def _choices(
    text: str, old: ToolRun, places: Sequence[Span], lines: Sequence[Sequence[str]], version: str
) -> list[Edit]:
    """The first place runs the tool, and the others install it."""
    name, *shared = old.command.values[old.index :]
    own_words = len(lines[0]) - len(shared)
    if len(lines) > 1 or own_words < 2 or list(lines[0][own_words:]) != shared:
        raise CannotRewriteError(_IN_THE_NAME)
    edits = []
    new = " ".join(lines[0][:own_words])
    for start, end in places:
        edits.append((start, start, f"{text[start:end]} == '{name}' && '{new}' || "))
        new = f"ruff=={version}"
    return edits
