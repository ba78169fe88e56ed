"""Reading a command that installs packages: which program does it, and what it is given."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ruffshift.callers.command import UNKNOWN, Command, Word
from ruffshift.config.requirements import guess_package_name


class Installer(Enum):
    PIP = auto()
    CONDA = auto()
    PROJECT = auto()  # it installs the project's own dependencies too
    TOOL = auto()  # each program gets an environment of its own
    INJECT = auto()  # into the environment of the program that is named first
    SYSTEM = auto()  # its versions are not ours to choose


_INSTALLERS = {
    r"(uv )?pip[\d.]* (install|sync)|pip-sync": Installer.PIP,
    r"(conda|mamba|micromamba) (install|create|env (create|update))": Installer.CONDA,
    r"(uv|poetry|pdm|rye|pixi) (add|sync|install)|pipenv (install|sync)": Installer.PROJECT,
    r"(pipx|uv tool) install": Installer.TOOL,
    r"pipx inject": Installer.INJECT,
    r"(apt|apt-get|brew|dnf|yum|zypper|choco|snap) install|apk add": Installer.SYSTEM,
}
_PROGRAMS = re.compile(
    r"pip[\d.]*|pip-sync|pipx|pipenv|uv|poetry|pdm|rye|pixi|conda|(micro)?mamba"
    r"|apt(-get)?|brew|dnf|yum|zypper|choco|snap|apk"
)
_NAMES_A_FILE = ("-r", "--requirement", "--requirements", "--file", "--with-requirements")
_TAKES_A_VALUE = re.compile(
    r"-[cCefGinprt]|--(requirements?|file|with(-requirements|out)?|(only-)?group|extra|optional"
    r"|constraints?|overrides?|editable|target|prefix|root|src|name|channel|source|platform"
    r"|python(-version)?|(extra-)?index(-url)?|find-links|(no|only)-binary|upgrade-(strategy|package)"
    r"|cache-dir|log|proxy|retries|timeout|trusted-host|cert|progress-bar|root-user-action"
    r"|config-settings?|use-(feature|deprecated)|pip-args|suffix|project|directory|package)"
)
_SWITCHES = {Installer.TOOL: ("-f", "-e", "--editable"), Installer.INJECT: ("-f", "-e")}
_CHOOSES_AN_ENVIRONMENT = ("-t", "--target", "--prefix", "-p", "--python", "-n", "--name")


class Package(NamedTuple):
    word: Word
    option: Word | None = None  # as in `--with flake8-bugbear`

    @property
    def name(self) -> str:
        """A word that starts with a variable, or is a folder, names none."""
        value = self.word.value.rpartition("::")[2]
        if pinned := re.fullmatch(rf"([\w-]*[^\W_]){UNKNOWN}", value):  # as in `black$VERSION`
            value = pinned[1]
        if "://" not in value and re.match(rf"[\w-]*(\.*[/\\]|{UNKNOWN})", value):
            return ""
        return guess_package_name(value)


class Install(NamedTuple):
    command: Command
    installer: Installer
    arguments_start: int  # the index of the word after `install`
    packages: Sequence[Package]
    lines: Sequence[str]  # all that it installs, as a requirements file would say it
    environment: object  # the same for two that install to the same place


@lru_cache(maxsize=4096)
def as_install(command: Command) -> Install | None:
    values = command.values
    for index, program in enumerate(command.programs[: command.program_index + 1]):
        # As in `$PIP install`, where what installs is not known.
        if values[index] == UNKNOWN and values[index + 1 : index + 2] == ["install"]:
            program = "pip"
        if _PROGRAMS.fullmatch(program) and (found := _installer(program, values, index + 1)):
            return _read(command, *found)
    return None


def _installer(program: str, values: Sequence[str], index: int) -> tuple[Installer, int] | None:
    """And where its arguments start."""
    words = [program]
    while len(words) <= 3:
        for pattern, installer in _INSTALLERS.items():
            if re.fullmatch(pattern, " ".join(words)):
                return installer, index
        while index < len(values) and values[index].startswith("-"):
            index += 2 if _TAKES_A_VALUE.fullmatch(values[index]) else 1
        words += values[index : index + 1] or [""]
        index += 1
    return None


def _read(command: Command, installer: Installer, start: int) -> Install:
    before = command.values[:start]
    environment = [value.rpartition("/")[0] for value in before if "/" in value]
    environment += [value for value in before if re.fullmatch(r"(pip|python)\d\.\d+", value)]
    names_files = before[-1].endswith("sync")
    packages = []
    lines = []
    words = iter(command.words[start:])
    for word in words:
        if not word.value.startswith("-"):
            if names_files:
                lines.append(f"-r {word.value}")
            elif word.value:
                packages.append(Package(word))
            continue
        option, _, value = word.value.partition("=")
        if joined := re.fullmatch(r"-[Uqv]*([re])(.*)", word.value):
            option, value = f"-{joined[1]}", joined[2]
        takes_one = _TAKES_A_VALUE.fullmatch(option) and option not in _SWITCHES.get(installer, ())
        if takes_one and not value and (following := next(words, None)):
            value = following.value
            if option == "--with" and installer is Installer.TOOL:
                packages.append(Package(following, word))
        if option in _NAMES_A_FILE or (option == "-f" and installer is Installer.CONDA):
            lines.append(f"-r {value}")
        elif option in ("-e", "--editable", "--group") and installer is Installer.PIP:
            lines.append(f"{option} {value}")
        elif option in _CHOOSES_AN_ENVIRONMENT:
            environment.append(value)
    lines += [package.word.value for package in packages]
    return Install(command, installer, start, packages, lines, (installer, *environment))
