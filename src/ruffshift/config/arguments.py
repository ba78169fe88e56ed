"""Command lines: which programs a line of shell runs, and what their arguments say."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

# Words that stand before the real program, and those of their options that take a value.
_LAUNCHERS = (
    r"env|(?:python|pypy)[\d.]*|py|uvx?|poetry|pdm|pipenv|pipx|hatch|rye|pixi|(?:micro)?mamba|conda"
    r"|run|tool|exec|time|sudo|nice|timeout|xargs|parallel|\d+[smh]?"
)
_LAUNCHER_OPTIONS = (
    *("--group", "--only-group", "--extra", "--with", "--from", "--spec", "--package", "--python"),
    *("--project", "--directory", "--environment", "--name", "-e", "-p", "-C", "-n", "-I", "-W"),
)


_COMPOSE = r"(sudo |(?!COMPOSE_FILE)\w+=\S* )*(\S*/)?(docker|podman)[- ]compose "
_COMPOSE_OPTIONS = (
    *("-f", "--file", "-p", "--project-name", "--profile", "--env-file", "--project-directory"),
    *("-e", "--env", "-u", "--user", "-w", "--workdir", "-v", "--volume", "--name", "--publish"),
    *("-l", "--label", "--index", "--pull", "--progress", "--ansi", "--cap-add", "--cap-drop"),
)


class ComposeRun(NamedTuple):
    """The start of `docker compose run SERVICE COMMAND`, or of the same with `exec`."""

    service: str
    files: Sequence[str]
    working_dir: str
    end: int  # the index of the command's first word


def compose_run(words: Sequence[str]) -> ComposeRun | None:
    program = re.match(_COMPOSE, " ".join(word.replace(" ", "") for word in words))
    if program is None:
        return None
    index = program[0].count(" ")
    options: dict[str, list[str]] = {}
    plain: list[str] = []
    while index < len(words) and len(plain) < 2:
        name, equals, value = words[index].partition("=")
        if not name.startswith("-"):
            plain.append(words[index])
        elif not equals and name in _COMPOSE_OPTIONS:
            index += 1
            value = "".join(words[index : index + 1])
        options.setdefault(name, []).append(value)
        index += 1
    if len(plain) < 2 or plain[0] not in ("run", "exec") or "--entrypoint" in options:
        return None
    files = [*options.get("-f", []), *options.get("--file", [])]
    working_dirs = [*options.get("-w", []), *options.get("--workdir", [])]
    return ComposeRun(plain[1], files, "".join(working_dirs[-1:]), index)


def program_name(word: str) -> str:
    """Less its folder and its version."""
    return re.sub(r"^.*[/\\]|[@=]=?\d.*|\.exe$", "", word)


def program_index(words: Sequence[str], is_launcher: Callable[[str], bool] | None = None) -> int:
    """Where the real program is named, past such words as `poetry run` and `python -m`."""
    index = 0
    if words and words[0] == "find" and "-exec" in words:
        index = words.index("-exec") + 1
    elif in_container := compose_run(words):
        index = in_container.end
    while index < len(words):
        word = words[index]
        is_known = re.fullmatch(_LAUNCHERS, program_name(word)) or re.match(r"-|\w+=(?!=)", word)
        if word in _LAUNCHER_OPTIONS:
            index += 2
        elif is_known or (is_launcher and is_launcher(word)):
            index += 1
        else:
            break
    return index


def commands(line: str) -> list[list[str]]:
    """What a hook's `entry` runs, each from the program's own name on."""
    try:
        words = shlex.split(line)
    except ValueError:
        return []
    words = words[program_index(words) :]
    if not words:
        return []
    program = program_name(words[0])
    if program in ("bash", "sh") and len(words) > 2 and re.fullmatch(r"-\w*c", words[1]):
        return _commands_of_script(words[2])
    return [[program, *words[1:]]]


def _commands_of_script(script: str) -> list[list[str]]:
    without_parameters = re.sub(r'"?\$[@*\d]"?', "", script)
    found = []
    for part in re.split(r"[;&|\n]", without_parameters):
        found += commands(part)
    return found


class Argument(NamedTuple):
    name: str | None  # None for a path
    value: Any  # True for a switch
    positions: range  # of its words


class Arguments:
    """The words after a program's name.

    `switches` are the options that take no value. `aliases` gives the long name of a short one.
    """

    def __init__(
        self, words: Sequence[str], switches: Collection[str], aliases: Mapping[str, str]
    ) -> None:
        self.words = tuple(words)
        self._switches = switches
        self._aliases = aliases
        parsed: list[Argument] = []
        position = 0
        while position < len(words) and words[position] != "--":
            parsed += self._parse_at(position)
            position = parsed[-1].positions.stop
        for later in range(position + 1, len(words)):  # `--` ends the options
            parsed.append(Argument(None, words[later], range(later, later + 1)))
        self.parsed = tuple(parsed)

    def _parse_at(self, position: int) -> list[Argument]:
        word = self.words[position]
        one_word = range(position, position + 1)
        if not word.startswith("-"):
            return [Argument(None, word, one_word)]

        letters = re.split("[= ]", word)[0][1:]
        if letters not in self._aliases and letters[:1] in self._aliases:
            first = self._aliases[letters[0]]
            if first not in self._switches:  # as in -l100
                return [Argument(first, word[2:], one_word)]
            # Several switches in one word, as in -ir.
            return [Argument(self._aliases.get(c, c), True, one_word) for c in letters]

        if "=" not in word:  # people also write `--profile black` as one item of a list
            word = word.replace(" ", "=", 1)
        spelling, equals, value = word.partition("=")
        name = spelling.lstrip("-").replace("-", "_")
        name = self._aliases.get(name, name.lower())
        if equals:
            return [Argument(name, value, one_word)]
        following = self.words[position + 1 : position + 2]
        if name in self._switches or not following or following[0].startswith("-"):
            return [Argument(name, True, one_word)]
        return [Argument(name, following[0], range(position, position + 2))]

    def has(self, *names: str) -> bool:
        return any(argument.name in names for argument in self.parsed)

    def values(self, *names: str | None) -> list[Any]:
        return [argument.value for argument in self.parsed if argument.name in names]

    def as_settings(self) -> dict[str, Any]:
        """An option that is given several times has a list of values."""
        settings = {}
        for name, value, _ in self.parsed:
            if name:
                settings[name] = value
                if len(self.values(name)) > 1:
                    settings[name] = self.values(name)
        return settings

    def only(self, names: Collection[str]) -> list[str]:
        """The words of these options, as they were written."""
        return [self.words[position] for position in sorted(self._positions(names))]

    def without(self, names: Collection[str]) -> list[str]:
        dropped = self._positions(names)
        return [word for position, word in enumerate(self.words) if position not in dropped]

    def _positions(self, names: Collection[str]) -> set[int]:
        positions: set[int] = set()
        for argument in self.parsed:
            if argument.name in names:
                positions.update(argument.positions)
        return positions
