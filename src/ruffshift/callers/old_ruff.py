"""The commands that run ruff already, some in forms that only old versions took."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from ruffshift.callers.command import UNKNOWN, Command, Word
from ruffshift.legacy.invocation import ruff_arguments
from ruffshift.model import Todo, UserError
from ruffshift.ruff import Ruff
from ruffshift.text import Edit, row_of

_STEPS = [
    "check",
    "format",
    "rule",
    "config",
    "linter",
    "clean",
    "server",
    "analyze",
    "version",
    "help",
]
_REMOVED_SWITCHES = ("--show-source", "--no-show-source", "--update-check", "--no-update-check")
_NOW_STEPS = {"--explain": "rule", "--clean": "clean"}
_ASKS_ABOUT_ITSELF = ("--version", "-V", "--help", "-h")
_NAMES_FILES = re.compile(r"file|path|src|source|dir|package|module|target|[/.]", re.I)
_PINNED_PROGRAM = re.compile(r"ruff(?:@|==)(\d[\d.]*)")


def step_of(words: Sequence[str]) -> str | None:
    """The subcommand among the words after `ruff`. Only a few options may stand before it."""
    for previous, word in zip(["", *words], words, strict=False):
        if not word.startswith("-") and previous not in ("--config", "--color"):
            return word if word in _STEPS else None
    return None


def mended(words: Sequence[str]) -> dict[int, list[str]]:
    """What each word of a removed form becomes, by position."""
    new: dict[int, list[str]] = {}
    names_a_format = any(re.match(r"--(output-)?format\b", word) for word in words)
    for index, word in enumerate(words):
        flag, equals, value = word.partition("=")
        if word == "--no-show-source" and not names_a_format:
            new[index] = ["--output-format=concise"]
        elif word in _REMOVED_SWITCHES:
            new[index] = []
        elif flag in ("--format", "--output-format"):
            spelled = f"--output-format{equals}{'concise' if value == 'text' else value}"
            if spelled != word:
                new[index] = [spelled]
            if not equals and list(words[index + 1 : index + 2]) == ["text"]:
                new[index + 1] = ["concise"]
    return new


def mended_words(words: Sequence[str]) -> list[str]:
    new = mended(words)
    result = []
    for index, word in enumerate(words):
        result += new.get(index, [word])
    return result


def rewrite(text: str, commands: Sequence[Command], ruff: Ruff) -> tuple[list[Edit], list[Todo]]:
    edits = []
    todos = []
    version = ruff.version
    for command, program, words in _ruff_commands(commands):
        row = row_of(text, command.span.start)
        urgent = not command.is_example
        own = _edits_of(text, command, program, words)
        edits += own or []
        if own is None:
            values = mended_words([word.value for word in words])
            if _lacks_a_step(text, command, words):
                values.insert(0, "check")
            paste = " ".join(["ruff", *values]).replace(UNKNOWN, "...")
            advice = f"runs ruff in a form that {version} no longer takes"
            todos.append(Todo(command.path, row, advice, paste, urgent))
        # As in `uvx ruff@0.1.9`, which would now refuse the config.
        pin = _PINNED_PROGRAM.search(text, *program.span)
        if pin and not command.refusal(changed=[program]):
            edits.append((*pin.span(1), version))
        for refused in _refused_options(words, ruff):
            todos.append(Todo(command.path, row, f"ruff {version} refuses {refused}", None, urgent))
    return list(dict.fromkeys(edits)), todos


def command_lines(text: str, commands: Sequence[Command]) -> Iterator[tuple[str, list[str]]]:
    """Where each runs, and its words from the step on."""
    for command, _, words in _ruff_commands(commands):
        values = mended_words([word.value for word in words])
        step = step_of(values)
        if step:
            values.remove(step)
        elif _lacks_a_step(text, command, words):
            step = "check"
        if step and not (command.is_example or command.is_for_users):
            yield command.directory, [step, *values]


def _ruff_commands(commands: Sequence[Command]) -> Iterator[tuple[Command, Word, Sequence[Word]]]:
    """Each with the word that names ruff, and those after it."""
    for command in commands:
        if command.program == "ruff" and not command.replace_with:
            program, *words = command.words[command.program_index :]
            yield command, program, words


def _edits_of(
    text: str, command: Command, program: Word, words: Sequence[Word]
) -> list[Edit] | None:
    """None if it needs some that the file cannot take."""
    values = [word.value for word in words]
    new = mended(values)
    result = []
    changed = []
    if values and values[0] in _NOW_STEPS:
        new = {0: [_NOW_STEPS[values[0]]]}
    elif _lacks_a_step(text, command, words):
        # A variable that holds only the program's name may have other uses.
        end = program.span.end
        if program.reference and not (words and words[0].reference == program.reference):
            end = program.reference.end
        else:
            changed.append(program)
        result.append((end, end, command.separator + command.spelled(["check"])))
    for index, replacement in new.items():
        word = words[index]
        written = text[word.span.start : word.span.end]
        changed.append(word)
        if not replacement:
            result.append((*word.removal, ""))
        elif word.value in written:
            result.append((*word.span, written.replace(word.value, replacement[0])))
        elif written.lstrip("\"'").startswith("--format="):  # its value is a variable
            result.append((*word.span, written.replace("--format", "--output-format", 1)))
        else:
            return None
    if result and command.refusal(result, changed):
        return None
    return result


def _lacks_a_step(text: str, command: Command, words: Sequence[Word]) -> bool:
    """Old versions took a bare `ruff` for `ruff check`."""
    values = [word.value for word in words]
    if not values:
        return "xargs" in command.programs
    if values[0] in _ASKS_ABOUT_ITSELF or values[0] in _NOW_STEPS:
        return False
    if step_of(values) or re.match(r"v?\d+\.\d|[<>=~]", values[0]):  # a version is no path
        return False
    if values[0].startswith(UNKNOWN):  # it may hold the step
        written = text[words[0].span.start : words[0].span.end]
        return bool(_NAMES_FILES.search(written))
    return True


def _refused_options(words: Sequence[Word], ruff: Ruff) -> Iterator[str]:
    arguments = ruff_arguments(mended_words([word.value for word in words]))
    step = step_of(arguments.words) or "check"
    if step not in ("check", "format"):
        return
    for name, value, positions in arguments.parsed:
        flag = arguments.words[positions.start].partition("=")[0]
        if not re.fullmatch(r"--[a-z][a-z-]*", flag) or flag in (*_ASKS_ABOUT_ITSELF, *_NOW_STEPS):
            continue
        if not _has_flag(ruff, step, flag):
            yield flag
        elif name in ("select", "extend_select") and re.fullmatch(r"[A-Z\d,]+", str(value)):
            try:
                ruff.isolated_rules(f"--select={value}")
            except UserError:
                yield f"a rule in {flag} {value}"


@cache
def _has_flag(ruff: Ruff, step: str, flag: str) -> bool:
    return ruff.has_flag(step, flag)
