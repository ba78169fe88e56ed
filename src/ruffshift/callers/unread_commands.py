"""Runs and installs that no kind of file has read. They are found line by line, and only listed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ruffshift.callers import files, rewrite_file, runs, shell
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import UNKNOWN, Command, Fragment
from ruffshift.callers.kinds import python
from ruffshift.callers.kinds.tasks import without_task_calls
from ruffshift.callers.kinds.workflows import is_workflow
from ruffshift.callers.known_paths import KnownPaths
from ruffshift.callers.packages import installs
from ruffshift.callers.plain_commands import has_only_paths, is_unmistakable
from ruffshift.callers.runs import ToolRun
from ruffshift.config.reading import text_of
from ruffshift.config.requirements import package_name
from ruffshift.model import Todo
from ruffshift.text import BOM, apply_edits
from ruffshift.workspace.tree import Tree

_MAX_LINE = 4000
_LINE = re.compile(r"(?:[^\n]*[\\^`]\r?\n(?=[ \t]))*[^\n]*\n?")  # with its continuations
_COMMENT = re.compile(r"(?i)^\s*(@?rem |::|;|/?\*|<!--).*|(^|\s)(#|// ).*")
_STRING = re.compile(r"""("{3}|'{3}|["'`])((?>\\.|(?!\1)[^\\\n])*+)\1""")
_LIST_OF_STRINGS = re.compile(r"""\[\s*(?:["'][^"'\n]*["'][\s,]*){2,}""")
_KEY = re.compile(r"""\s*(?:- +)?["']?([\w.*/:{},-]+)["']?\s*(?::(?!\S)|[:?+]?=(?!=))\s*""")
_LEAD = re.compile(r"""(?i)\s*(?:- +|[@&+-]+ *|call +|run +(?=\w))?""")
_CASE_LABEL = re.compile(r"""^\s*["']?[\w*-]+["']?(?: *\| *["']?[\w*-]+["']?)* *\)(?!\S)""")
_WORD_BEFORE = re.compile(r"""([\w.*-]+)[\s"':=(\[]*$""")

_SCRIPT = re.compile(r"(?i)\.(bat|cmd|ps1|(ba|z|k|c|fi)?sh|nu)$|(^|/)\.(husky|githooks)/")
_HAS_TARGETS = re.compile(r"(?i)(make|just)file[\w.]*$|\.(mk|mak|make|just)$")
_RUNS = re.compile(
    r"(?i)(\w+[_-])?(run|scripts?|cmds?|commands?(_pre|_post)?|sh|bat|bash|shell|pwsh|powershell"
    r"|entry(point)?|exec\w*|spawn\w*|system)|.*\*.*\.py\w?"
)
_LABEL = re.compile(
    r"(?i)(\w+[._-]|display)?(name|description|desc|title|label|help|message|msg|summary|comment|body"
    r"|echo|print\w*|log|warn\w*|error|info|stage|doc|detail|if|text|\w*colou?r"
    r"|composite|sequence|ref|needs|depends(_?on)?)"
)
# Other programs that run a tool for the project, with NAME for the tool's name.
_THROUGH_ANOTHER_PROGRAM = (
    r"(?:py\.?test|addopts)\b.*[\s\"'=]--NAME(?![\w-])",
    r"^\s*[\"']?--NAME[\"']?,?\s*$",
    r"pants\.backend\.python\.lint\.NAME\b",
    r"VALIDATE_PYTHON_NAME\W+true",
    r"\buses:\s*[\"']?[\w-]+/(?:[\w.]+-)*NAME(?:-[\w.]+)*@",
    r"(?:(?:requirement|entry_point)\([\"']|@py\w*//|@pip\w*//)NAME[\"':]",  # Bazel
)
_SKIP = re.compile(r"""\bSKIP["'\]]*\s*[:=,]\s*["']?([\w,-]+)""")


class _Piece(NamedTuple):
    """A part of a line that may be shell."""

    text: str
    is_run: bool  # its place says so, so that a bare name counts
    is_whole: bool = True  # a replacement for it would be complete


class _Item(NamedTuple):
    """What a line does, and what to put in its place if that is known."""

    text: str
    paste: str | None = None
    tools: tuple[str, ...] = ()


def _still_runs(tools: Iterable[str], paste: str | None = None, remark: str = "") -> _Item:
    names = tuple(dict.fromkeys(tools))
    return _Item(f"still runs {' and '.join(names)}{remark}", paste, names)


def find(
    tree: Tree,
    path: str,
    text: str,
    name: re.Pattern[str],
    changes: CallerChanges,
    paths: KnownPaths,
) -> list[Todo]:
    is_python = python.PYTHON_CODE.takes(tree, path)
    # No edit of ours changes that, and the text as it came is parsed already.
    is_read = is_python and python.is_fully_read(path, text_of(tree.unedited.read, path))
    if is_read and "SKIP" not in text:
        return []
    rest = _without_read_words(tree, path, text)
    todos = []
    row = 1
    keys: list[tuple[int, str]] = []  # those that the line stands under, with their indents
    for whole, unread in zip(_LINE.findall(text), _lines_like(text, rest), strict=True):
        line = _COMMENT.sub("", whole[:_MAX_LINE]).rstrip()
        if line.strip():
            indent = len(line) - len(line.lstrip(" \t-"))
            keys = [key for key in keys if key[0] < indent]
        if name.search(_COMMENT.sub("", unread[:_MAX_LINE])):
            item = _skipped_hook(line, changes)
            if is_workflow(path):
                item = item or _switched_on(line, name, [key for _, key in keys])
            # Under `workflows`, CircleCI only gives values to the parameters of jobs.
            is_a_value = path.startswith(".circleci/") and keys[:1] == [(0, "workflows")]
            if not (is_read or (is_a_value and " " not in line.partition(":")[2].strip())):
                pieces = _pieces(path, line, keys[-1][1] if keys else "")
                item = item or _by_pattern(line, name)
                item = item or _first_item(tree, path, pieces, name, changes, paths)
            if item:
                todos.append(Todo(path, row, item.text, item.paste, True, item.tools))
        if opening := _KEY.match(line) or re.match(r"\s*(sh|bat|powershell|pwsh)\b", line):
            keys.append((indent, opening[1]))
        row += whole.count("\n")
    return todos


def _lines_like(text: str, other: str) -> Iterator[str]:
    for line in _LINE.finditer(text):
        yield other[line.start() : line.end()]


def _without_read_words(tree: Tree, path: str, text: str) -> str:
    """The core has judged those. A quoted command line for another program is not one of them."""
    characters = list(text)
    file = files.CallerFile(path, files.kinds_of(tree, path))
    for command in files.all_commands(tree, file, text):
        is_shown = command.is_example or command.only_prints
        spans = [word.span for word in command.words if is_shown or " " not in word.value]
        spans += [word.reference for word in command.words if word.reference]
        if command.replace_with or command.refusal():
            spans.append(command.span)
        for start, end in spans:
            if not re.match(r"--\w+$", text[start:end]):  # such as pytest's --flake8
                characters[start:end] = " " * (end - start)
    return "".join(characters)


def _skipped_hook(line: str, changes: CallerChanges) -> _Item | None:
    found = _SKIP.search(line)
    if found is None or changes.hook_ids.skip_value(found[1]) == found[1]:
        return None
    return _Item("skips a hook that is gone", changes.hook_ids.skip_value(found[1]) or None)


def _switched_on(line: str, name: re.Pattern[str], outer_keys: Sequence[str]) -> _Item | None:
    """By an input of a shared workflow or an action, such as `black: true`."""
    switch = re.fullmatch(r"(?i)\s*(?:(?:run|use|enable|with)[-_]?)?(\w+): *[\"']?true\W*", line)
    if switch and name.fullmatch(switch[1]) and outer_keys[-1:] == ["with"]:
        return _still_runs([switch[1].lower()])
    return None


def _by_pattern(line: str, name: re.Pattern[str]) -> _Item | None:
    tools = []
    for tool in dict.fromkeys(map(str.lower, name.findall(line))):
        patterns = [each.replace("NAME", tool) for each in _THROUGH_ANOTHER_PROGRAM]
        if any(re.search(pattern, line, re.I) for pattern in patterns):
            tools.append(tool)
    return _still_runs(tools) if tools else None


def _pieces(path: str, line: str, outer_key: str) -> Iterator[_Piece]:
    joined = re.sub(r"\s*[\\^`]\r?\n\s*", " ", line)
    joined = _CASE_LABEL.sub("", joined)
    key = _KEY.match(joined)
    is_recipe = bool(_HAS_TARGETS.search(path)) and joined.startswith("\t")
    is_script = bool(_SCRIPT.search(path))
    if key and _HAS_TARGETS.search(path) and "=" not in key[0] and not is_recipe:
        return  # a target, and those that it needs
    own_key = key[1] if key else outer_key
    if _LABEL.fullmatch(own_key) and not _RUNS.fullmatch(outer_key):
        return
    is_run = bool(_RUNS.fullmatch(own_key) or (outer_key == "scripts" and key))
    rest = joined[key.end() :] if key else joined
    lead = _LEAD.match(rest)
    rest = rest[lead.end() if lead else 0 :]
    # The arguments of a `command` are often listed apart from it.
    is_whole = not re.fullmatch(r"(?i)cmd|command|entry(point)?", own_key) or " " in rest
    if not rest.startswith(("'", '"', "[")):
        yield _Piece(rest, is_run or ((is_script or is_recipe) and not key), is_whole)
    for listed in _LIST_OF_STRINGS.finditer(rest):
        yield _Piece(re.sub(r"[\[,]", " ", listed[0]), is_run=False, is_whole=False)
    for string in _STRING.finditer(rest):
        before = _WORD_BEFORE.search(rest[max(string.start() - 80, 0) : string.start()])
        word = before[1] if before else ""
        if _LABEL.fullmatch(word) or re.match(r"(?i)(echo|printf|write-\w+)\b", rest):
            continue
        if string[1] == "`" and not rest.endswith(("(", "$"), 0, string.start()):
            continue  # JavaScript passes such a string to a function, where prose only quotes
        is_alone = not re.match(r"\s*(\+|,\s*[\[\"'])", rest[string.end() :])
        is_value = is_run and not rest[: string.start()].strip("[ ")
        code = re.sub(r"\\([\"'])", r"\1", string[2])
        yield _Piece(code, is_value or bool(_RUNS.fullmatch(word)), is_whole and is_alone)


def _first_item(
    tree: Tree,
    path: str,
    pieces: Iterator[_Piece],
    name: re.Pattern[str],
    changes: CallerChanges,
    paths: KnownPaths,
) -> _Item | None:
    for piece in pieces:
        if not name.search(piece.text):
            continue
        fragment = Fragment.of(piece.text).sub(
            r"%+~?\w+%?|\$\(\w+\)|\{\{[^{}]*\}\}|\$env:\w+", "${_}"
        )
        fragment = fragment.sub(r"\\(?=\w)", "/")  # as in paths on Windows
        if not piece.is_run:  # in a sentence, backticks only quote
            fragment = fragment.sub(r"`[^`]*`", "${_}")
        commands = without_task_calls(tree, shell.commands(shell.Script(path, fragment)))
        found = [
            run for run in map(runs.as_tool_run, commands) if run and name.match(run.tool.name)
        ]
        found = [run for run in found if _is_real(run, piece, tree)]
        found = [runs.with_settings(run, None, paths) for run in found]
        others = [command for command in commands if runs.as_tool_run(command) is None]
        if not piece.is_run:  # in a sentence, any word may stand before a tool's name
            others = [command for command in others if _names_a_program(command)]
        commands = [*(run.command for run in found), *others]
        if item := _item(piece, commands, found, name, changes, paths):
            return item
    return None


def _is_real(run: ToolRun, piece: _Piece, tree: Tree) -> bool:
    if run.asks_about_itself and not piece.is_run:
        return False
    return has_only_paths(run, tree) and (piece.is_run or is_unmistakable(run, tree))


def _names_a_program(command: Command) -> bool:
    is_known = (
        command.values[0] in ("docker", "podman", "pre-commit") or UNKNOWN in command.values[0]
    )
    return is_known or "/" in command.values[0] or installs.is_install(command)


def _item(
    piece: _Piece,
    commands: Sequence[Command],
    found: Sequence[ToolRun],
    name: re.Pattern[str],
    changes: CallerChanges,
    paths: KnownPaths,
) -> _Item | None:
    result = rewrite_file.rewrite_runs(piece.text, commands, found, changes, paths)
    tools = [run.tool.name for run in found]
    left = [todo for todo in result.left if name.match(todo.tools[0])]
    if left:
        return _Item(left[0].text, None, (*tools, *(todo.tools[0] for todo in left)))
    edits, _ = rewrite_file.rewrite_others(piece.text, commands, changes)
    edits += result.edits
    if not edits:
        return _installed(commands, name, changes)
    paste: str | None = apply_edits(piece.text, edits).removeprefix(BOM).strip()
    if not piece.is_whole:
        paste = None
    if not found:
        return _Item(f"still names {name.findall(piece.text)[0].lower()}", paste)
    if any(map(_has_own_settings, found)):
        return _still_runs(tools, remark=", with options that are not in ruff's config")
    return _still_runs(tools, paste)


def _installed(
    commands: Sequence[Command], name: re.Pattern[str], changes: CallerChanges
) -> _Item | None:
    for command in filter(installs.is_install, commands):
        for package in map(package_name, command.values):
            if name.fullmatch(package):
                return _Item(f"still installs {package}", f"ruff=={changes.ruff.version}")
    return None


def _has_own_settings(run: ToolRun) -> bool:
    names = [word.lstrip("-").partition("=")[0] for word in run.settings]
    return any(name not in run.tool.config_options for name in names)
