"""The options that the repository hands to its own tasks, as in `tox -e format -- --check`.

They may decide whether a task checks or fixes, and they cannot be edited along with it.
"""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from ruffshift.callers.command import Command, Word
from ruffshift.callers.formats.fragments import NOWHERE, elsewhere
from ruffshift.callers.kinds import doc_layout
from ruffshift.callers.kinds.templates import Value
from ruffshift.callers.runs import as_tool_run
from ruffshift.config.reading import MAX_BYTES, text_of
from ruffshift.paths import name_of, parent
from ruffshift.workspace.tree import Tree

_MAY_CALL = re.compile(
    r"(\.(ya?ml|sh|bash|mk|just|toml)|(make|just|docker)file|tox\.ini|package\.json)$", re.I
)
_PYTHON_RUNS = (b"subprocess", b"os.system", b"import nox", b"import invoke", b"from invoke")
# What parts two words of a list in Python, with any variables between them.
_BETWEEN_STRINGS = re.compile(r"""["']\)?,\s*+(?>[\w.*]++,\s*+)*+f?["']""")
_ARGUMENTS = r"[ \t](?=([^\r\n;&|#]{0,1000}))"  # they may hold another call: `pdm run nox ...`
_RUNNERS = "make|MAKE|just|tox|nox|hatch|pdm|poe|task|pipenv|p?npm|yarn"
_CALL = re.compile(rf"\b({_RUNNERS})[)}}]*{_ARGUMENTS}")
_CHOOSES_SESSIONS = re.compile(r"(?:^| )(?:-[a-zA-Z]?[se]|--sessions?)[ =]?(.*)")


def to_make(tree: Tree) -> dict[str, list[Value]]:
    """By the name of the variable."""
    found: dict[str, list[Value]] = {}
    for words in _calls(tree.unedited).get("make", ()):
        for word in words:
            name, _, value = word.partition("=")
            found.setdefault(name, []).extend(as_values(value.split()))
    return found


def to_tox(tree: Tree, factors: Collection[str]) -> list[Value]:
    """What follows `--`, where an environment with all these factors is asked for by name."""
    found = []
    for words in _calls(tree.unedited).get("tox", ()):
        own, _, arguments = " ".join(words).partition(" -- ")
        names = ",".join(re.findall(r"(?:^| )-e ?(\S+)", own)).split(",")
        if factors and any(set(factors) <= set(name.split("-")) for name in names):
            found += as_values(arguments.split())
    return found


def to_nox(tree: Tree, session: str | None) -> list[Value]:
    """What follows `--`, where that session may run. None stands for any session."""
    found = []
    for words in _calls(tree.unedited).get("nox", ()):
        own, _, arguments = " ".join(["nox", *words]).partition(" -- ")
        chosen = _CHOOSES_SESSIONS.search(own)
        names = re.findall(r"([\w-]+?)(?:-\d[\d.]*)?(?![\w-])", chosen[1]) if chosen else []
        if session is None or not chosen or session in names:
            found += as_values(arguments.split())
    return found


def to_script(tree: Tree, path: str) -> list[Value]:
    name = name_of(path)
    call = re.compile(rf"""(?<![\w.-])([\w.-]*/)?{re.escape(name)}["']?{_ARGUMENTS}""")
    folders = ["/", "./", "../", f"{name_of(parent(path))}/"]
    if "." in name:  # a bare `lint` is more often the name of a task
        folders.append("")
    found = []
    for other, text in _texts(tree.unedited).items():
        if other != path and name in text:
            for folder, arguments in call.findall(text):
                if folder in folders or folder.isupper():  # as in `$HERE/`
                    found += as_values(_words(arguments))
    return found


def in_variable(tree: Tree, path: str, name: str) -> list[Value]:
    """What the files other than `path` set that environment variable to."""
    setting = re.compile(
        rf"""(?<![\w{{]){re.escape(name)}(?: *[:?]?= *|: +)(?:"([^"\n]*)|'([^'\n]*)|(\S+))"""
    )
    found = []
    for other, text in _texts(tree.unedited).items():
        if other != path and name in text:
            for value in dict.fromkeys(map("".join, setting.findall(text))):
                found += as_values(value.split())
    return found


def to_task(tree: Tree, runner: str, name: str) -> list[Value]:
    found = []
    for words in _calls(tree.unedited).get(runner, ()):
        names = [word.rpartition(":")[2] for word in words]
        if name in names:
            found += as_values(words[names.index(name) + 1 :])
    return found


def is_named_elsewhere(tree: Tree, path: str, variable: str) -> bool:
    """Whether another file may read or set a variable of that file."""
    if path.endswith(".py"):
        module = name_of(path.removesuffix(".py").removesuffix("/__init__")).encode()
        imports_it = re.compile(rb"(?m)^\s*(import|from) .*\b%b\b" % re.escape(module))
        for other in tree.paths:
            content = tree.read(other) if other.endswith(".py") and other != path else None
            if content and variable.encode() in content and imports_it.search(content):
                return True
        return False
    word = re.compile(rf"(?<![\w-]){re.escape(variable)}(?![\w-])")
    pages = {page: text_of(tree.read, page) for page in filter(doc_layout.is_page, tree.paths)}
    for other, text in (_texts(tree) | pages).items():
        are_workflows = parent(other) == parent(path) == ".github/workflows"
        if other != path and not are_workflows and variable in text and word.search(text):
            return True
    return False


def as_values(arguments: Sequence[str]) -> list[Value]:
    """None for paths alone, which mean the same to every tool."""
    words = [word for word in arguments if word != "--"]
    if not any(word.startswith("-") for word in words):
        return []
    return [[elsewhere(shlex.join(words))]]


def as_words(values: Iterable[Value]) -> list[list[Word]]:
    """Each different list once."""
    found = []
    for text in dict.fromkeys(value[0].text for value in values):
        found.append([Word(word, NOWHERE, NOWHERE, is_fixed=True) for word in shlex.split(text)])
    return found


def with_other_runs(plain: Sequence[Command], given: Iterable[Command]) -> list[Command]:
    """`plain`, and the runs of a tool that read otherwise once the arguments are `given`."""
    known = {(command.span, *command.values) for command in plain}
    others = [each for each in given if (each.span, *each.values) not in known]
    others = list(filter(as_tool_run, others))
    varying = {command.span for command in others}
    found = []
    for command in (*plain, *others):
        if command.span in varying:  # that one reading of it is needless does not let it go
            command = replace(command, block=None, removal=None)
        found.append(command)
    return found


@lru_cache(maxsize=1)
def _texts(tree: Tree) -> dict[str, str]:
    """Of the files that may call a task, without their comment lines."""
    found = {}
    for path in tree.paths:
        name = name_of(path)
        is_python = name.endswith(".py") and _may_run_programs(tree.read(path) or b"")
        if is_python or _MAY_CALL.search(name) or ("." not in name and tree.shebang(path)):
            text = text_of(tree.read, path)[:MAX_BYTES]
            if is_python or "." not in name:
                text = _BETWEEN_STRINGS.sub(" ", text)
            # Each regex starts with plain text, which is far quicker in a large file of data.
            text = re.sub(r"\n[ \t]*#.*", "\n", f"\n{text}")
            found[path] = re.sub(r"\\\r?\n", " ", text)
    return found


def _may_run_programs(content: bytes) -> bool:
    return any(sign in content for sign in _PYTHON_RUNS)


@lru_cache(maxsize=1)
def _calls(tree: Tree) -> dict[str, list[list[str]]]:
    """By the program that is called."""
    lines: dict[tuple[str, str], None] = {}
    for text in _texts(tree).values():
        lines.update(dict.fromkeys(_CALL.findall(text)))
    found: dict[str, list[list[str]]] = {}
    for program, arguments in lines:
        found.setdefault(program.lower(), []).append(_words(arguments))
    return found


def _words(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError:  # the call stands in a quoted string, which ends here
        return re.split("[\"']", arguments)[0].split()
