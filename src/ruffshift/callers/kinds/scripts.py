"""Shell scripts."""

import re
from dataclasses import replace

from ruffshift.callers import shell
from ruffshift.callers.command import Command, Fragment
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import passed, variables
from ruffshift.callers.ownership import is_project
from ruffshift.callers.shell_syntax import ShellSyntax
from ruffshift.paths import ancestors, name_of
from ruffshift.text import newline_of
from ruffshift.workspace.tree import Tree, interpreter_tags


def _takes(tree: Tree, path: str) -> bool:
    if path.endswith((".sh", ".bash")):
        return True
    if "." in name_of(path).lstrip("."):
        return False
    shebang = tree.shebang(path)
    return bool(shebang) and "shell" in interpreter_tags(shebang)


def project_directory(tree: Tree, path: str) -> str:
    """Where a script is taken to run: at the top of the project that it belongs to."""
    for directory in ancestors(path):
        if is_project(tree, directory):
            return directory
    return ""


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    directory = project_directory(tree, path)
    script = shell.Script(path, Fragment.of(text), directory, line_break=newline_of(text))
    given: list[Command] = []
    for words in passed.as_words(passed.to_script(tree, path)):
        variables = {str(number): [[word]] for number, word in enumerate(words, 1)}
        variables["@"] = variables["*"] = [words]
        for number in range(1, len(words) + 1):
            variables[f"_from_{number}"] = [words[number - 1 :]]
        fragment = _with_only_its_own_arguments(text)
        fragment = fragment.sub(r"\$\{[@*]: ?(\d+)\}", r"${_from_\1}")
        given += shell.commands(replace(script, fragment=fragment, variables=variables))
    return passed.with_other_runs(shell.commands(script), given)


def _with_only_its_own_arguments(text: str) -> Fragment:
    """Inside a function, `$1` is the function's argument, and gets a name that nothing sets."""
    functions = ShellSyntax(text).functions_with_other_arguments()

    def renamed(name: re.Match[str]) -> str:
        is_inside = any(each.start_byte <= name.start() < each.end_byte for each in functions)
        return "_of_function" if is_inside else name[0]

    return Fragment.of(text).sub(r"(?:(?<=\$)|(?<=\$\{))[@*1-9]", renamed)


SHELL_SCRIPTS = FileKind(_takes, _commands, tidied=variables.SHELL.tidied)
