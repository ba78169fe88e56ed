"""What a command line of grep, sed, awk or perl searches for, as Python's regexes."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ruffshift.config.arguments import Arguments

GREPS = ("grep", "egrep", "fgrep")
_SLASHED = re.compile(r"(?:^|[\s;{(!~&|])m?/((?>[^/\\]|\\.)++)/")
_SUBSTITUTION = re.compile(r"(?:^|[\s;{/\d])s([/|#@,!:])((?>(?!\1)[^\\]|\\.)++)\1")
_SWITCHES = set("EFGHILPRZachilnopqrsvwxz")
_LONG_NAMES = {
    "extended-regexp": "E",
    "fixed-strings": "F",
    "perl-regexp": "P",
    "regexp": "e",
    "file": "f",
    "ignore-case": "i",
    "invert-match": "v",
    "word-regexp": "w",
    "line-regexp": "x",
}


class Search(NamedTuple):
    expressions: list[str]
    arguments: Arguments  # by their short names


def search_of(program: str, words: Sequence[str], prepared: Callable[[str], str] = str) -> Search:
    """`words` follow the program's name. Each of its scripts is first passed to `prepared`."""
    switches = set() if program.endswith("awk") else _SWITCHES
    aliases = {letter: letter for letter in (*_SWITCHES, *"efmABC")}
    arguments = Arguments([short for word in words for short in _short(word)], switches, aliases)
    given = [value for value in arguments.values("e") if isinstance(value, str)]
    expressions = []
    for script in map(prepared, given or arguments.values(None)[:1]):
        expressions += _in_script(program, script, arguments)
    if program in GREPS and arguments.has("i"):
        expressions = [f"(?i){expression}" for expression in expressions]
    return Search(expressions, arguments)


def _in_script(program: str, script: str, arguments: Arguments) -> list[str]:
    if program == "fgrep" or (program == "grep" and arguments.has("F")):
        return [re.escape(script)]
    found = [script]
    if program not in GREPS:
        found = _SLASHED.findall(script) + [each for _, each in _SUBSTITUTION.findall(script)]
    is_basic = program in ("grep", "sed", "gsed") and not arguments.has("E", "P")
    if is_basic and not (program.endswith("sed") and arguments.has("r")):
        found = list(map(from_basic, found))
    return [expression.replace(r"\<", r"\b").replace(r"\>", r"\b") for expression in found]


def _short(word: str) -> list[str]:
    if re.fullmatch(r"-[A-Za-z]+e", word) and _SWITCHES.issuperset(word[1:-1]):
        return [word[:-1], "-e"]  # which takes the next word
    name, _, value = word.removeprefix("--").partition("=")
    if word.startswith("--") and name in _LONG_NAMES:
        return [f"-{_LONG_NAMES[name]}{value}"]
    if word.startswith("--") and not value:
        return ["-s"]  # a switch that makes no difference here
    return [word]


def from_basic(expression: str, always_special: str = "") -> str:
    """In a basic regex, most of these characters are special only after a backslash."""
    swapped = [mark for mark in "(){}|+?" if mark not in always_special]
    return re.sub(r"\\.|[(){}|+?]", partial(_swap_escape, swapped), expression)


def _swap_escape(swapped: Sequence[str], piece: re.Match[str]) -> str:
    if piece[0][-1] not in swapped:
        return piece[0]
    if len(piece[0]) == 1:
        return f"\\{piece[0]}"
    return piece[0][1]
