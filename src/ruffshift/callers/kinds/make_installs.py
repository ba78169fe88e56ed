"""Such recipe lines as `$(call check_install, black)`, which look for a tool or install it."""

import re
from collections.abc import Iterator, Sequence

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats.fragments import NOWHERE, whole
from ruffshift.callers.kinds import make_syntax
from ruffshift.callers.kinds.make_recipes import Recipes
from ruffshift.callers.kinds.make_syntax import RecipeLine
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.callers.runs import as_tool_run
from ruffshift.config.requirements import package_name
from ruffshift.text import Edit, apply_edits, newline_of

_PROVIDES_A_PROGRAM = re.compile(r"\b(install|which|command -v|type|hash|import)\b")
_PARAMETER = re.compile(r"(\binstall\b)|[;&|\n\"']\s|[;&|\n]|\$[({]?(\d)[)}]?")


def edits(
    text: str, lines: Sequence[RecipeLine], recipes: Recipes, packages: PackageChanges
) -> Iterator[Edit]:
    has_ruff: set[object] = set()
    removed_tools = {name for name in packages.removed if name in packages.unneeded}
    removed_plugins = set(packages.removed) - removed_tools
    for line in lines:
        call = recipes.macro_call(line.fragment)
        if call is None or not _PROVIDES_A_PROGRAM.search(call[0].text):
            continue
        if any(map(as_tool_run, recipes.of_line(line))):
            continue
        body, arguments = call
        words = " ".join(argument.text for argument in arguments).split()
        names = {package_name(word.strip("\"'")) for word in words}
        tools = names & {*removed_tools, *packages.now_run_ruff}
        stays = not tools.issubset(removed_tools)
        is_plugin = not names.isdisjoint(removed_plugins)
        is_repeated = (line.block, body) in has_ruff
        is_needless = is_plugin or (tools and is_repeated and not stays)
        if is_needless and line.removal and len(words) == len(arguments):
            yield *line.removal, ""
        elif tools and not stays:
            yield from _for_ruff(line, recipes, tools, packages.version)
        elif tools and line.removal and not is_repeated:
            start, end = line.removal
            for_ruff = _for_ruff(line, recipes, tools, packages.version)
            in_line = [edit for edit in for_ruff if start <= edit[0] < end]
            yield from (edit for edit in for_ruff if edit not in in_line)
            copy = apply_edits(text[:end], in_line)[start:].rstrip("\r\n")
            yield start, start, copy + newline_of(text)
        if tools:
            has_ruff.add((line.block, body))


def _for_ruff(line: RecipeLine, recipes: Recipes, tools: set[str], version: str) -> list[Edit]:
    """An install needs ruff's version, and a name that is imported or looked for cannot have it."""
    call = recipes.macro_call(line.fragment)
    assert call is not None
    body, arguments = call
    pinned = f"ruff=={version}"
    uses = list(_parameters(body.text))
    found = []
    for number, argument in enumerate(arguments, 1):
        own = [(use, is_installed) for use, is_installed in uses if int(use[2]) == number]
        installs = [use for use, is_installed in own if is_installed]
        renames = _renames(
            argument.text, tools, pinned if installs and len(installs) == len(own) else "ruff"
        )
        found += [(*argument.span(start, end), new) for start, end, new in renames]
        if renames and 0 < len(installs) < len(own):
            end = whole(arguments[-1]).end
            gap = " " if argument.text.startswith(" ") else ""
            package = apply_edits(argument.text, _renames(argument.text, tools, pinned)).strip()
            found.append((end, end, f",{gap}{package}"))
            taking = _taking_a_package(line, recipes, body, installs, len(arguments) + 1)
            if taking is None and "\n" not in body.text:
                return [_written_out(line, body, arguments, tools, pinned)]
            found += taking or []
    return found


def _taking_a_package(
    line: RecipeLine, recipes: Recipes, body: Fragment, installs: list[re.Match[str]], number: int
) -> list[Edit] | None:
    """The call goes to a twin that has that parameter. Without one, the macro gets it.

    None if the macro is in another file, or has another use for it.
    """
    twin = apply_edits(body.text, [(*use.span(2), str(number)) for use in installs])
    name = re.search(r"call\s+([^\s,]+)", line.fragment.text)
    if name and (twin_name := recipes.macro_named(twin)):
        return [(*line.fragment.span(*name.span(1)), twin_name)]
    is_taken = any(int(use[2]) == number for use, _ in _parameters(body.text))
    if is_taken or whole(body) == NOWHERE:
        return None
    return [(*body.span(*use.span()), f"$(or $({number}),{use[0]})") for use in installs]


def _written_out(
    line: RecipeLine, body: Fragment, arguments: Sequence[Fragment], tools: set[str], pinned: str
) -> Edit:
    given = {number: argument.text.strip() for number, argument in enumerate(arguments, 1)}
    filled = []
    for use, is_installed in _parameters(body.text):
        argument = given.get(int(use[2]), "")
        renames = _renames(argument, tools, pinned if is_installed else "ruff")
        filled.append((*use.span(), apply_edits(argument, renames)))
    start, end, _ = next(make_syntax.references(line.fragment))
    return *whole(line.fragment.part(start, end)), apply_edits(body.text, filled)


def _parameters(body: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each `$(1)` and the like, and whether it names something to install."""
    is_in_install = False
    for match in _PARAMETER.finditer(body):
        if match[2]:
            yield match, is_in_install
        else:
            is_in_install = bool(match[1])


def _renames(argument: str, tools: set[str], new: str) -> list[Edit]:
    words = re.finditer(r"[^\s\"']+", argument)
    return [(*word.span(), new) for word in words if package_name(word[0]) in tools]
