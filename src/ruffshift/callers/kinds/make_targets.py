"""Such rules as `venv/bin/black:`, whose target is the program that they install."""

import re
from collections.abc import Collection, Iterator

from ruffshift.text import Edit, apply_edits

_RULE = re.compile(r"(?m)^([^\s#][^\n:=#]*+):(?!=)([^\n#=]*+)(?:#.*)?$\n?((?>\t.*\n?)*+)(\r?\n)?")
_PROGRAM = re.compile(r"[ \t]?(?<![^\s:=])([^\s:=]*/)(\w+)(?![^\s:])")
_VARIABLE = re.compile(r"(?m)^(\w+) *[:?]?= *(\S+/ruff)\s*$")
_INSTALL = re.compile(r"\binstall( +-\S+)* +\W?(\w+)\S*( +-\S+)*\s*$")


def renamed(text: str, removed_tools: Collection[str]) -> str:
    """That file would never be made again, so the recipe would run each time."""
    programs = set()
    for rule in _RULE.finditer(text):
        if re.search(r"\b(install|sync)\b", rule[3]):
            targets = _PROGRAM.finditer(text, *rule.span(1))
            programs |= {found.groups() for found in targets if found[2] in removed_tools}
    renames = [
        (*each.span(2), "ruff") for each in _PROGRAM.finditer(text) if each.groups() in programs
    ]
    new = apply_edits(text, renames)
    return apply_edits(new, _repeats(new, removed_tools))


def _repeats(text: str, removed_tools: Collection[str]) -> Iterator[Edit]:
    """Make warns of a second recipe for one target."""
    variables = {f"$({name})": value for name, value in _VARIABLE.findall(text)}
    recipes: dict[str, list[str]] = {}
    for rule in _RULE.finditer(text):
        target = variables.get(rule[1].strip(), rule[1].strip())
        lines = rule[3].splitlines()
        if target in recipes:
            own = [_INSTALL.search(line) for line in lines if line not in recipes[target]]
            if lines and all(install and install[2] in removed_tools for install in own):
                yield *rule.span(), ""
                continue
        elif target.endswith("/ruff") and lines:
            recipes[target] = lines
        for side in (1, 2):
            seen = set()
            for found in _PROGRAM.finditer(text, *rule.span(side)):
                if found[2] == "ruff" and found[1] in seen:
                    yield *found.span(), ""
                elif found[2] == "ruff":
                    seen.add(found[1])
