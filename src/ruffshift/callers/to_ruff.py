"""The edits that turn one run of an old tool into a run of ruff that means the same."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ruffshift.callers.changes import CallerChanges, RuffNeeds
from ruffshift.callers.command import Command, Word
from ruffshift.callers.runs import ToolRun
from ruffshift.legacy.tool import Mode
from ruffshift.text import Edit


class CannotRewriteError(Exception):
    """Says why."""


class RuffCommand(NamedTuple):
    step: Sequence[str]  # what follows `ruff`, and is the same in every mode
    added: Sequence[str]  # options that no word of the old command stands for
    translated: dict[int, list[str]]  # by position: what each of the old options becomes

    def arguments(self, run: ToolRun) -> list[str]:
        words = [*self.step, *self.added]
        for position, value in enumerate(run.arguments.words):
            words += self.translated.get(position, [value])
        return words


def ruff_commands(run: ToolRun, changes: CallerChanges) -> list[RuffCommand]:
    command_line = run.tool.command_line
    assert command_line is not None
    if run.asks_about_itself:
        asked = {position: [word] for position, word in run.questions.items()}
        return [RuffCommand([], [], asked)]
    translated: dict[int, list[str]] = {}
    for name, _, positions in run.arguments.parsed:
        if name is None:
            continue
        for position in positions:
            translated.setdefault(position, [])
        if name in command_line.switches:
            translated[positions.start] += command_line.switches[name].split()
    needs = changes.needs.get(run.key, RuffNeeds())
    added = list(needs.rule_options)
    if run.takes_excluded:
        added.append("--no-force-exclude")
    if run.mode is Mode.FIX:
        added += command_line.to_fix.split()
    elif run.check_switch is not None and command_line.to_fix == "--fix":
        added.append("--fix")
        translated[run.check_switch].append("--no-fix")  # the later of the two wins
    elif command_line.step.startswith("check") and changes.fixes_by_default:
        added.append("--no-fix")
    found = [RuffCommand(command_line.step.split(), added, translated)]
    if needs.checks_format and changes.formats:
        found.append(
            RuffCommand(["format"], ["--check"], {position: [] for position in translated})
        )
    return found


def edits(text: str, run: ToolRun, changes: CallerChanges) -> list[Edit]:
    """A tool that stays for what ruff lacks keeps its command, and ruff's follows it."""
    command = run.command
    new = ruff_commands(run, changes)
    stays = run.tool.name in changes.kept_tools
    overriding = changes.dropped_arguments.get(run.tool.name, ())
    if command.replace_with:
        lines = [["ruff", *each.arguments(run)] for each in new]
        if not stays:
            return command.replace_with(lines, changes.ruff.version)
        added = command.replace_with([command.values, *lines], changes.ruff.version)
        return without_options(run, overriding) + added
    if stays and run.asks_about_itself:
        return []
    if stays:
        result = without_options(run, overriding)
    else:
        result = _in_place(text, run, new.pop(0), changes)
    if new and (command.joiner is None or run.gets_more_paths):
        raise CannotRewriteError("a second command must follow it, and cannot be added there")
    for each in new:
        end = command.span.end
        result.append((end, end, f"{command.joiner}{_written_out(text, run, each, changes)}"))
    if reason := command.refusal(result):
        raise CannotRewriteError(reason)
    return result


def without_variables(text: str, run: ToolRun, planned: Sequence[Edit]) -> list[Edit]:
    """The same edits, but where they empty a variable of values, the command ceases to name it."""
    command = run.command
    result = list(planned)
    for start, end in filter(None, dict.fromkeys(word.reference for word in command.words)):
        words = [word for word in command.words if word.reference == (start, end)]
        if any(word.value.startswith("-") for word in words):
            continue  # a caller may set it to other options, such as one that only checks
        removals = [(*word.removal, "") for word in words]
        is_in_line = command.span.start < start and end <= command.span.end
        is_spaced = command.separator == " " and re.fullmatch(r"\S ", text[start - 2 : start])
        if is_in_line and is_spaced and all(edit in result for edit in removals):
            result = [edit for edit in result if edit not in removals]
            result.append((start - 1, end, ""))
    return result


def without_options(run: ToolRun, names: Collection[str]) -> list[Edit]:
    result = []
    for name, _, positions in run.arguments.parsed:
        if name in names:
            for position in positions:
                word = run.command.words[run.index + 1 + position]
                if not run.command.refusal(changed=[word]):
                    result.append((*word.removal, ""))
    return result


def _in_place(text: str, run: ToolRun, new: RuffCommand, changes: CallerChanges) -> list[Edit]:
    command = run.command
    program = command.words[run.index]
    following = command.words[run.index + 1 :]
    changed = {}
    for position, words in new.translated.items():
        if words != [following[position].value]:
            changed[following[position]] = words
    if reason := command.refusal(changed=[program, *changed]):
        raise CannotRewriteError(reason)
    result = [(*program.span, _as_ruff(text, run, changes))]
    # A variable that holds only the program's name may be quoted, or be the name of a file.
    step_end = program.span.end
    if program.reference and not (following and following[0].reference == program.reference):
        step_end = program.reference.end
    result += _insertion(command, step_end, new.step)
    # Another use of the variable may be in another mode.
    result += _insertion(command, program.place.end, new.added)
    for word, words in changed.items():
        if words:
            result.append((*word.span, command.spelled(words)))
        elif word.reference and re.fullmatch(r'"\$\{?\w+\}?"', text[slice(*word.reference)]):
            raise CannotRewriteError("an option must go, and would leave an empty argument")
        else:
            result.append((*word.removal, ""))
    return result + _gaps_left_in_front(text, following, result)


def _gaps_left_in_front(text: str, words: Sequence[Word], edits: Sequence[Edit]) -> list[Edit]:
    """Where the first few words of a variable go, so do the spaces before the one that stays."""
    gaps = []
    gone_to = None  # from the start of a definition
    for word in words:
        is_first = word.removal.start == word.span.start
        follows = word.removal.start == gone_to
        gone_to = None
        if (*word.removal, "") in edits:
            if word.reference and (is_first or follows):
                gone_to = word.span.end
        elif follows and re.fullmatch(" +", text[word.removal.start : word.span.start]):
            gaps.append((word.removal.start, word.span.start, ""))
    return gaps


def _insertion(command: Command, at: int, words: Sequence[str]) -> list[Edit]:
    if not words:
        return []
    return [(at, at, command.separator + command.spelled(words))]


def _as_ruff(text: str, run: ToolRun, changes: CallerChanges) -> str:
    """The program's word as it is written, with ruff's name for the tool's."""
    program = run.command.words[run.index]
    launcher = run.command.programs[: run.index]
    if any(name.startswith(run.tool.name) for name in launcher):
        raise CannotRewriteError("its launcher installs it too")
    ruff = "ruff"
    if "uvx" in launcher or launcher[-3:] == ["uv", "tool", "run"]:
        ruff = f"ruff@{changes.ruff.version}"
    elif "pipx" in launcher:
        ruff = f"ruff=={changes.ruff.version}"
    return renamed(text, program, run.tool.name, run.tool.other_names, ruff)


def renamed(text: str, word: Word, name: str, other_names: Sequence[str], new: str) -> str:
    names = "|".join(map(re.escape, [*other_names, name]))
    written = text[word.span.start : word.span.end]
    found = re.search(rf"""(?:{names})(?:[@=]=?\d[\w.]*)?(?=(?:\.exe)?\\?["']*$)""", written)
    if found is None:
        raise CannotRewriteError("its name is put together from parts")
    return written[: found.start()] + new + written[found.end() :]


def _written_out(text: str, run: ToolRun, new: RuffCommand, changes: CallerChanges) -> str:
    """A copy of the command that runs `new`. A variable stays if none of its words change."""
    command = run.command
    changed = {run.index: _as_ruff(text, run, changes)}
    changed[run.index] += command.separator + command.spelled([*new.step, *new.added])
    for position, words in new.translated.items():
        changed[run.index + 1 + position] = command.spelled(words)
    opened = {command.words[index].reference for index in changed}
    parts: dict[object, str] = {}
    for index, word in enumerate(command.words):
        span = word.span
        if word.reference and word.reference not in opened:
            span = word.reference
        parts[span] = changed.get(index, text[span.start : span.end])
    first = command.words[0].place
    last = command.words[-1].place
    joined = command.separator.join(filter(None, parts.values()))
    return text[command.span.start : first.start] + joined + text[last.end : command.span.end]
