"""Commands that name a hook: `pre-commit run ID`, and the variable SKIP."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruffshift.callers.command import UNKNOWN, Command, Word
from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.kinds import matrix
from ruffshift.callers.names import HOOK_RUNNERS
from ruffshift.model import Todo
from ruffshift.text import Edit, row_of

_SWITCHES = re.compile(
    r"-[avq]+|--(all-files|verbose|quiet|show-diff-on-failure|fail-fast|last-commit|dry-run)|.*=.*"
)
_SKIP = re.compile(r"""SKIP=["']?(.*?)["']*$""", re.S)


class _Renaming(NamedTuple):
    command: Command
    word: Word
    new: str | None  # what to write, if that is known
    edits: Sequence[Edit] | None  # None if the file cannot take it
    new_line: tuple[object, ...] | None = None  # the same for commands that now do the same


def rewrite(text: str, commands: Sequence[Command], ids: HookIds) -> tuple[list[Edit], list[Todo]]:
    """Of two commands in one block that now run the same hook, the later one stays."""
    edits: list[Edit] = []
    todos = []
    renamings = _renamings(text, commands, ids)
    last = {each.new_line: each for each in renamings if each.edits is not None}
    for renaming in renamings:
        command, word, new, planned, new_line = renaming
        if planned is None:
            row = row_of(text, word.span.start if word.reference else command.span.start)
            fails = not (command.is_example or word.value.startswith("SKIP="))
            advice = "names a hook whose job ruff's hooks now do"
            todos.append(Todo(command.path, row, advice, new, urgent=fails))
        elif command.removal and new_line and last[new_line] is not renaming:
            edits.append((*command.removal, ""))
        else:
            edits += planned
    return edits, todos


def ids_run(commands: Sequence[Command]) -> list[str]:
    words = [_hook_named(each) for each in commands if not each.only_prints]
    return [word.value for word in words if word]


def _renamings(text: str, commands: Sequence[Command], ids: HookIds) -> list[_Renaming]:
    found: list[_Renaming] = []
    for command in commands:
        if not command.only_prints:
            found += _of_skip(text, command, ids)
            found += _of_run(text, command, ids)
    # Each value of a variable gives a command, and all of those share their words.
    wanted: dict[object, set[str | None]] = {}
    for renaming in found:
        wanted.setdefault(renaming.word.span, set()).add(renaming.new)
    checked = []
    for renaming in found:
        if len(wanted[renaming.word.span]) > 1:
            renaming = renaming._replace(new=None, edits=None)
        elif renaming.edits and renaming.command.refusal(renaming.edits, [renaming.word]):
            renaming = renaming._replace(edits=None)
        checked.append(renaming)
    return checked


def _of_run(text: str, command: Command, ids: HookIds) -> Iterator[_Renaming]:
    word = _hook_named(command)
    if word is None:
        return
    new = ids.to_run(word.value)
    if new is None:
        yield _Renaming(command, word, None, None)
        return
    start, end = word.span
    written = text[start:end]
    if new == [word.value]:
        yield _Renaming(command, word, word.value, [], _line(command, word, word.value))
        return

    def spelled(hook_id: str) -> str:
        if word.value in written:
            return written.replace(word.value, hook_id)
        return command.spelled([hook_id])

    planned = [(start, end, spelled(new[0]))]
    if len(new) == 1:
        if picked := matrix.picking(text, word, new[0]):
            planned = [picked]
        yield _Renaming(command, word, new[0], planned, _line(command, word, new[0]))
        return
    # `pre-commit run` takes one id.
    if command.joiner is None or word.reference:
        yield _Renaming(command, word, f"a run of each: {', '.join(new)}", None)
        return
    for hook_id in new[1:]:
        copy = text[command.span.start : start] + spelled(hook_id) + text[end : command.span.end]
        planned.append((command.span.end, command.span.end, command.joiner + copy))
    yield _Renaming(command, word, " ".join(new), planned)


def _line(command: Command, word: Word, hook_id: str) -> tuple[object, ...] | None:
    if command.block is None or any(each.reference for each in command.words):
        return None
    others = [each.value for each in command.words if each is not word]
    if UNKNOWN in "".join(others):
        return None
    return command.block, command.directory, hook_id, *others


def _hook_named(command: Command) -> Word | None:
    values = command.values
    for index, program in enumerate(command.programs):
        if program in HOOK_RUNNERS and values[index + 1 : index + 2] == ["run"]:
            return _first_plain_word(command.words[index + 2 :])
    return None


def _first_plain_word(words: Sequence[Word]) -> Word | None:
    option = ""  # that is waiting for its value
    for word in words:
        if word.value.startswith("-"):
            option = "" if _SWITCHES.fullmatch(word.value) else word.value
        elif not option:
            return word
        elif option != "--files":  # which takes any number
            option = ""
    return None


def _of_skip(text: str, command: Command, ids: HookIds) -> Iterator[_Renaming]:
    for word in command.words:
        if not word.value.startswith("SKIP="):
            continue
        value = word.value.removeprefix("SKIP=")
        new = ids.skip_value(value, command.is_example)
        if new == value:
            continue
        written = _SKIP.search(text, *word.span)
        new_written = written and ids.skip_value(written[1], command.is_example)
        if written is None or new_written is None or new_written == written[1]:
            yield _Renaming(command, word, f"SKIP={new}", None)
        elif not new_written and word is command.words[0] and len(command.words) > 1:
            yield _Renaming(command, word, "", [(*word.removal, "")])
        else:
            yield _Renaming(command, word, new_written, [(*written.span(1), new_written)])
