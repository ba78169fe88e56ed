"""Makefiles."""

import re
from collections.abc import Iterator, Sequence

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command, Fragment
from ruffshift.callers.formats.fragments import elsewhere
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import make_installs, make_syntax, make_targets, passed, variables
from ruffshift.callers.kinds.includes import Includes
from ruffshift.callers.kinds.make_recipes import Recipes
from ruffshift.callers.kinds.make_syntax import Assignment, Include, RecipeLine, Statement
from ruffshift.callers.kinds.scripts import project_directory
from ruffshift.callers.kinds.templates import skipping_new_hooks
from ruffshift.callers.packages import package_changes
from ruffshift.callers.shell import Script
from ruffshift.paths import name_of, parent
from ruffshift.text import Edit, apply_edits
from ruffshift.workspace.tree import Tree

_NAME = re.compile(r"(gnu)?makefile(\.(?!md$|rst$|txt$|py$|pl$)\w+)?|.+\.(mk|mak|make)", re.I)
_DEFAULT_NAMES = ("Makefile", "makefile", "GNUmakefile")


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
                found += recipes.named_by_target(statement)
                if not has_one_shell:
                    found += recipes.of_line(statement)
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


def _other_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    statements = list(make_syntax.statements(Fragment.of(text)))
    recipes, _ = next(_readings(tree, path, text, statements))
    lines = [each for each in statements if isinstance(each, RecipeLine)]
    packages = package_changes.decide(tree.unedited, changes)
    edits = list(dict.fromkeys(make_installs.edits(text, lines, recipes, packages)))
    for statement in statements:
        if isinstance(statement, Assignment) and statement.name == "SKIP":
            edits += skipping_new_hooks(text, statement.value, changes.hook_ids)
    moved = set(packages.removed).intersection(packages.now_run_ruff)
    new = make_targets.renamed(apply_edits(text, edits), moved)
    return [] if new == text else [(0, len(text), new)]


MAKEFILES = FileKind(_takes, _commands, _other_edits, tidied=variables.MAKE.tidied)
