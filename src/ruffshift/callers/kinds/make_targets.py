"""Such rules as `venv/bin/black:`, whose target is the program that they install."""

import re
from collections.abc import Collection, Iterator

from ruffshift.text import Edit

_RULE = re.compile(r"(?m)^([^\s#][^\n:=#]*+):(?!=)([^\n#=]*+)(?:#.*)?$\n?((?:\t.*\n?)*+)(\r?\n)?")
_PROGRAM = re.compile(r"[ \t]*+(?<![^\s:])([^\s:]*/)(\w+)(?![^\s:])")
_INSTALLS = re.compile(r"\b(install|sync)\b")


def edits(text: str, removed_tools: Collection[str]) -> Iterator[Edit]:
    """The file would never be made again, so the recipe would run each time."""
    rules = list(_RULE.finditer(text))
    renamed: set[str] = set()
    has_ruff = {found[1] for found in _programs(text, rules, 1) if found[2] == "ruff"}
    recipe_lines: set[str] = set()
    kept = []
    for rule in rules:
        targets = list(_PROGRAM.finditer(text, *rule.span(1)))
        old = [target for target in targets if target[2] in removed_tools]
        if not (old and _INSTALLS.search(rule[3])):
            kept.append(rule)
            continue
        folder, name = old[0].groups()
        own_lines = set(rule[3].replace(name, "ruff").splitlines())
        if folder not in has_ruff:
            has_ruff.add(folder)
            recipe_lines |= own_lines
            kept.append(rule)
            yield from _in_recipe(text, rule, folder + name)
        elif len(rule[1].split()) == 1 and _only_installs(own_lines - recipe_lines):
            yield *rule.span(), ""  # make allows one recipe for a target
        else:
            kept.append(rule)
            continue
        renamed.update(target[0].strip() for target in old)
    for rule in kept:
        for side in (1, 2):
            yield from _as_ruff(list(_programs(text, [rule], side)), renamed)


def _programs(text: str, rules: list[re.Match[str]], side: int) -> Iterator[re.Match[str]]:
    for rule in rules:
        yield from _PROGRAM.finditer(text, *rule.span(side))


def _only_installs(lines: Collection[str]) -> bool:
    return all(re.search(r"\binstall( +-\S+)* +\W?ruff\S*( +-\S+)*\s*$", line) for line in lines)


def _in_recipe(text: str, rule: re.Match[str], program: str) -> Iterator[Edit]:
    """As in `touch venv/bin/black`."""
    for found in _PROGRAM.finditer(text, *rule.span(3)):
        if found[0].strip() == program:
            yield *found.span(2), "ruff"


def _as_ruff(programs: list[re.Match[str]], renamed: Collection[str]) -> Iterator[Edit]:
    has_ruff = {found[1] for found in programs if found[2] == "ruff"}
    for found in programs:
        if found[0].strip() not in renamed:
            continue
        if found[1] in has_ruff:
            yield *found.span(), ""
        else:
            has_ruff.add(found[1])
            yield *found.span(2), "ruff"
