"""Reading a hook's command line as settings."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple


class Argument(NamedTuple):
    name: str | None  # None for a path
    value: Any
    words: range  # where it stands in the command line


def parse(
    words: Sequence[str], switches: Collection[str], aliases: Mapping[str, str]
) -> list[Argument]:
    found = []
    index = 0
    while index < len(words):
        start, word = index, words[index]
        index += 1
        if not word.startswith("-"):
            found.append(Argument(None, word, range(start, index)))
            continue
        # People also write `--profile black` as one list item.
        spelling, equals, value = word.replace(" ", "=", "=" not in word).partition("=")
        short = spelling[1:]
        if not short.startswith("-") and short not in aliases and short[:1] in aliases:
            if aliases[short[0]] in switches:  # a cluster, such as -ir
                found += [Argument(aliases.get(c, c), True, range(start, index)) for c in short]
                continue
            spelling, equals, value = short[0], "=", word[2:]  # as in -l100
        name = spelling.lstrip("-").replace("-", "_")
        name = aliases.get(name, name.lower())
        takes_next = name not in switches and index < len(words) and words[index][:1] != "-"
        if not equals and takes_next:
            equals, value = "=", words[index]
            index += 1
        found.append(Argument(name, value if equals else True, range(start, index)))
    return found


def settings(arguments: Sequence[Argument]) -> dict[str, Any]:
    """An option that is given several times has a list of values."""
    grouped: dict[str, list[Any]] = {}
    for argument in arguments:
        if argument.name:
            grouped.setdefault(argument.name, []).append(argument.value)
    return {name: values if values[1:] else values[0] for name, values in grouped.items()}


def without(
    words: Sequence[str], arguments: Sequence[Argument], names: Collection[str]
) -> list[str]:
    dropped = {
        index for argument in arguments if argument.name in names for index in argument.words
    }
    return [word for index, word in enumerate(words) if index not in dropped]
