"""The names that a string's doctest examples take from their module."""

import re

_EXAMPLE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.M)


def names_in_examples(string: str) -> set[str]:
    names: set[str] = set()
    if ">>>" not in string:
        return names
    for example in _EXAMPLE.findall(string):
        if not example.startswith(("import ", "from ")):
            names.update(re.findall(r"(?<![\w.])\w+", example))
    return names
