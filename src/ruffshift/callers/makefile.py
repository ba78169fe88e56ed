"""Makefiles."""

import re
from collections.abc import Iterator, Sequence

from ruffshift.callers import make_syntax, passed
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command, Fragment
from ruffshift.callers.includes import Includes
from ruffshift.callers.kind import FileKind
from ruffshift.callers.make_recipes import Recipes
from ruffshift.callers.make_syntax import Assignment, Include, RecipeLine, Statement
from ruffshift.callers.runs import as_tool_run
from ruffshift.callers.scripts import project_directory
from ruffshift.callers.shell import Script
from ruffshift.callers.templates import elsewhere
from ruffshift.config.requirements import package_name
from ruffshift.paths import name_of, parent
from ruffshift.text import Edit, newline_of
from ruffshift.workspace.tree import Tree

_NAME = re.compile(r"(gnu)?makefile(\.(?!md$|rst$|txt$|py$|pl$)\w+)?|.+\.(mk|mak|make)", re.I)
_DEFAULT_NAMES = ("Makefile", "makefile", "GNUmakefile")
_PROVIDES_A_PROGRAM = re.compile(r"\b(install|which|command -v|type|hash|import)\b")


def _takes(tree: Tree, path: str) -> bool:
    return bool(_NAME.fullmatch(name_of(path)))


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    statements = list(make_syntax.statements(Fragment.of(text)))
    lines = [each for each in statements if isinstance(each, RecipeLine)]
    found: list[Command] = []
    for recipes, has_one_shell in _readings(tree, path, text, statements):
        if has_one_shell:
            found += recipes.in_one_shell(lines)
        for statement in statements:
            if isinstance(statement, Assignment):
                found += recipes.in_shell_functions(statement.value)
            elif isinstance(statement, RecipeLine):
                found += recipes.in_shell_functions(statement.fragment)
                found += [] if has_one_shell else recipes.of_line(statement)
    return found


def _readings(
    tree: Tree, path: str, text: str, own: Sequence[Statement]
) -> Iterator[tuple[Recipes, bool]]:
    """One for each makefile that make may start with, and whether that says `.ONESHELL`."""
    makefiles = [other for other in tree.paths if _takes(tree, other)]
    includes = Includes(tree, sorted(makefiles), make_syntax.included_names)

    def with_includes(current: str, seen: set[str]) -> Iterator[Statement]:
        seen.add(current)
        statements = own
        if current != path:
            statements = list(make_syntax.statements(elsewhere(includes.text(current))))
        for statement in statements:
            yield statement
            for name in statement.names if isinstance(statement, Include) else ():
                for other in includes.resolve(current, name):
                    if other not in seen:
                        yield from with_includes(other, seen)

    for top in includes.starting_points(path):
        directory = parent(top)
        if name_of(top) not in _DEFAULT_NAMES:
            directory = project_directory(tree, top)
        script = Script(path, Fragment.of(text), directory, block=top)
        definitions = make_syntax.definitions(with_includes(top, set()))
        recipes = Recipes(script, definitions, passed.to_make(tree))
        others = "\n".join(includes.text(each) for each in includes.read_with(top) if each != path)
        recipes.fix(dict.fromkeys(re.findall(r"\$[({](?:call +)?([\w.-]+)", others)))
        yield recipes, bool(re.search(r"(?m)^\ufeff?\.ONESHELL *:", f"{text}\n{others}"))


def _macro_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    """For such lines as `$(call check_install, black)`, which look for a tool or install it."""
    if "call" not in text:
        return []
    statements = list(make_syntax.statements(Fragment.of(text)))
    recipes, _ = next(_readings(tree, path, text, statements))
    edits = []
    has_ruff: set[object] = set()
    for line in statements:
        if not isinstance(line, RecipeLine):
            continue
        call = recipes.macro_call(line.fragment)
        if call is None or not _PROVIDES_A_PROGRAM.search(call[0].text):
            continue
        if any(map(as_tool_run, recipes.of_line(line))):
            continue
        body, arguments = call
        renames, keeps_its_own = _renames(arguments, changes)
        is_for_one = all(len(argument.text.split()) == 1 for argument in arguments)
        is_repeated = (line.block, body) in has_ruff
        is_plugin = any(package_name(each.text) in changes.plugins for each in arguments)
        is_needless = (renames and is_repeated) or (is_plugin and "flake8" in changes.removed_tools)
        if line.removal and is_for_one and is_needless and not keeps_its_own:
            edits.append((*line.removal, ""))
        elif not keeps_its_own:
            edits += renames
        elif line.removal and not is_repeated:
            edits.append(_copy_above(text, line, renames))
        if renames:
            has_ruff.add((line.block, body))
    return edits


def _renames(arguments: Sequence[Fragment], changes: CallerChanges) -> tuple[list[Edit], bool]:
    """And whether a tool that they name is still needed."""
    renames = []
    stays = False
    for argument in arguments:
        for word in re.finditer(r"[^\s\"']+", argument.text):
            name = package_name(word[0])
            if name not in changes.removed_tools and name not in changes.now_run_ruff:
                continue
            stays |= name not in changes.removed_tools
            # A bare name may be imported or looked for too, where a version would be wrong.
            new = "ruff" if word[0] == name else f"ruff=={changes.ruff.version}"
            renames.append((*argument.span(*word.span()), new))
    return renames, stays


def _copy_above(text: str, line: RecipeLine, renames: Sequence[Edit]) -> Edit:
    assert line.removal is not None
    start, end = line.removal
    copy = text[start:end].rstrip("\r\n")
    for word_start, word_end, new in reversed(renames):
        copy = copy[: word_start - start] + new + copy[word_end - start :]
    return start, start, copy + newline_of(text)


MAKEFILES = FileKind(_takes, _commands, _macro_edits)
