"""The commands in Dockerfiles."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ruffshift.callers import shell
from ruffshift.callers.command import Command, Fragment, Word
from ruffshift.callers.formats import json_commands
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import variables
from ruffshift.callers.kinds.scripts import project_directory
from ruffshift.callers.names import RUNS_RUFF
from ruffshift.callers.packages import old_pythons
from ruffshift.config import globs, jsonc
from ruffshift.config.reading import text_of
from ruffshift.legacy import TOOLS
from ruffshift.model import Todo
from ruffshift.paths import ancestors, join, name_of
from ruffshift.text import line_end, line_start, newline_of, row_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_NAME = re.compile(r"(.*[._-])?(docker|container)file([._-].*)?", re.I)
_OTHER_FILES = (".py", ".md", ".rst", ".txt", ".yml", ".yaml", ".json", ".sh", "ignore")
# Docker passes over the comments and blank lines that follow a continued line.
_CONTINUATION = r"\\[ \t]*\r?\n(?>[ \t]*(?:#.*)?\r?\n)*+"
_INSTRUCTION = re.compile(
    rf"[ \t]*(?:onbuild +)?([a-z]+)(?>[ \t]|{_CONTINUATION})++"
    rf"(?>--\S+(?>[ \t]|{_CONTINUATION})++)*+((?>{_CONTINUATION}|[^\r\n])*+)",
    re.I,
)
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?["']?([A-Za-z_]\w*)["']?""")
_ASSIGNMENT = re.compile(r"""\b(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*))|\A(\w+) +(.*)""")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_PATH = re.compile(r"""[^\s",\[\]\\]+""")


class _Instruction(NamedTuple):
    name: str
    start: int  # of its arguments
    end: int
    document: Fragment | None  # the first here-document after it


def _takes(tree: Tree, path: str) -> bool:
    return bool(_NAME.fullmatch(name_of(path))) and not path.endswith(_OTHER_FILES)


def _instructions(text: str) -> Iterator[_Instruction]:
    lines = {line.strip() for line in text.split("\n")}
    position = line_start(text, 0)
    while position < len(text):
        found = _INSTRUCTION.match(text, position)
        position = line_end(text, found.end() if found else position)
        if not found:
            continue
        documents = []
        for mark in _HERE_DOCUMENT.findall(found[2]):
            if mark not in lines:  # as in `$((1<<N))`
                continue
            last_line = re.compile(rf"(?m)^\t*{mark}\r?$").search(text, position)
            if last_line is None:
                return
            documents.append(Fragment.of(text, position, last_line.start()))
            position = line_end(text, last_line.end())
        yield _Instruction(found[1].upper(), *found.span(2), next(iter(documents), None))


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    if re.match(r"\W*escape *= *`", text):  # a Windows image, whose lines continue otherwise
        return []
    directory = project_directory(tree, path)
    variables: dict[str, Sequence[Sequence[Word]]] = {}
    image = ""
    found = []
    for name, start, end, document in _instructions(text):
        line = Fragment.of(text, start, end).sub(_CONTINUATION, " ")
        if name == "FROM":
            image = line.text
        if name in ("ARG", "ENV"):
            for assignment in _ASSIGNMENT.finditer(line.text):
                value = line.part(*assignment.span(assignment.lastindex or 0))
                variables[assignment[1] or assignment[5]] = shell.words(value, variables)
        if name not in ("RUN", "CMD", "ENTRYPOINT"):
            continue
        script = shell.Script(path, line, directory, variables=variables)
        if document and re.fullmatch(r"(?:\S*sh(?: -\w+)* )?<<\S+(?: \S*sh)?\s*", line.text):
            script = replace(script, fragment=document, line_break=newline_of(text))
            if re.match(r"#!(?!.*sh\b)", document.text):
                continue
        commands = _exec_form(script, text, start, end) or shell.commands(script)
        if name == "ENTRYPOINT":
            reason = "it is given more arguments when the container starts"
            commands = [command.refused(reason) for command in commands]
        found += old_pythons.refused(commands, [image])
    return found


def _exec_form(script: shell.Script, text: str, start: int, end: int) -> list[Command]:
    strings = jsonc.parse(text, start, end).children
    if not strings:
        return []
    if len(strings) == 3 and strings[0].string.endswith("sh") and strings[1].string.endswith("c"):
        return shell.commands(replace(script, fragment=json_commands.fragment(text, strings[2])))
    return [json_commands.of_words(script.path, strings, script.directory)]


def layout(text: str, stage: str) -> tuple[str, list[tuple[str, str]]]:
    """The working directory, and each path that is copied, with where it goes.

    That is at the end of `stage`, or else of the file.
    """
    current = None
    working_dir = "/"
    copies = []
    values: dict[str, str] = {}
    for name, start, end, _ in _instructions(text):
        line = _VARIABLE.sub(lambda found: values.get(found[1], found[0]), text[start:end])
        words = _PATH.findall(line)
        if name == "FROM":
            if current == stage:
                break
            current = words[-1] if words else None
        elif name in ("ARG", "ENV"):
            for found in _ASSIGNMENT.finditer(line):
                values[found[1] or found[5]] = found[found.lastindex or 0]
        elif name == "WORKDIR" and words:
            working_dir = posixpath.join(working_dir, words[0])
        elif name in ("COPY", "ADD") and words:
            copies += [(source, posixpath.join(working_dir, words[-1])) for source in words[:-1]]
    return working_dir, copies[::-1]  # a later one lies over an earlier


def uncopied_configs(sandbox: Sandbox, now_run_ruff: Collection[str]) -> list[Todo]:
    """An image that is given an old tool's config, and now runs ruff without ruff's."""
    own_files: set[str] = set()
    for tool in TOOLS:
        if tool.name in now_run_ruff:
            own_files.update(place.file for place in tool.places if tool.name in place.file)
    todos = []
    for path in sorted(path for path in sandbox.paths if _takes(sandbox, path)):
        text = text_of(sandbox.read, path)
        if path in sandbox.written and RUNS_RUFF.search(text):
            names = {place.file for tool in TOOLS for place in tool.places}
        else:  # a file of the tool's alone shows that commands from outside run it there
            names = own_files
        if names:
            todos += _uncopied_config(sandbox, path, text, names)
    return todos


def _uncopied_config(
    sandbox: Sandbox, path: str, text: str, old_names: Collection[str]
) -> list[Todo]:
    sources: dict[str, int] = {}  # to their offsets
    for name, start, end, _ in _instructions(text):
        if name in ("COPY", "ADD"):
            words = _PATH.findall(text, start, end)
            sources |= dict.fromkeys(words[:-1], start)
    for source, offset in sources.items():
        if name_of(source) not in old_names:
            continue
        # The build's context is not written here. It is taken to be where the source is found.
        contexts = [d for d in ancestors(path) if join(d, source) in sandbox.original.paths]
        if not contexts:
            continue
        context = contexts[0]
        config = sandbox.configs.governing(join(context, source))
        copied = globs.tree_matcher(f"./{join(context, each) or '*'}" for each in sources)
        if config and not copied(config.path):
            advice = f"copies {source} but not {config.path}, which has ruff's settings: copy it"
            return [Todo(path, row_of(text, offset), advice, urgent=True)]
    return []


DOCKERFILES = FileKind(_takes, _commands, tidied=variables.DOCKERFILE.tidied)
