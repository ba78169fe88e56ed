"""Finding what still calls or names the old tools, with a replacement to paste."""

import re
from collections.abc import Collection

from ruffshift.callers.precommit_edit import check_id
from ruffshift.legacy import TOOL_NAMED
from ruffshift.legacy.tool import Role, Tool
from ruffshift.model import Todo
from ruffshift.ruff import Ruff
from ruffshift.workspace.tree import Tree

_RUNS = re.compile(
    r"\.(sh|bash|zsh|bat|cmd|ps1|mk|ya?ml|toml|cfg|ini)$"
    r"|(^|/)(GNUmakefile|Makefile|[Jj]ustfile|Jenkinsfile|Dockerfile[\w.-]*|package\.json)$"
    r"|(^|/)(noxfile|tasks|dodo|setup)\.py$"
    r"|(^|/)(scripts?|bin|tools|\.githooks)/[^./]+$"
)
_EDITOR = re.compile(
    r"(^|/)\.(vscode|devcontainer|idea|vim|zed)/|\.code-workspace$|devcontainer\.json$"
)
_PROSE = re.compile(r"\.(md|rst)$|(^|/)(CONTRIBUTING|HACKING|README|MANIFEST\.in)$", re.I)
_HISTORY = re.compile(r"(change(s|log)|history|news|release|whatsnew).*\.(md|rst)$|-lock\.", re.I)

# What stands before a tool's name.
_NOT_THE_TOOL = re.compile(r"ruff|profile")  # as in `tool.ruff.lint.isort` and `profile = black`
_HOOK_ID = re.compile(r"pre-commit run\b|SKIP[=:]")
_LABEL = re.compile(r"^\W*(name|description|echo|id)\b|^\[|#")
_OPENS_A_WORD = re.compile(r"""(^|[\s"'`(=:@/\[])$""")
_OPENS_A_COMMAND = re.compile(
    r"(psf/|ambv/|`|-m |run |install .*|^\s*[-@$]?\s*|run: |=\s*|run\(\W)$"
)

_CLOSES_A_WORD = re.compile(r"""$|[\s"'`,)]""")
_INSTALLS = re.compile(r"\b(install|add|deps|\w*require\w*)\b")
_LONE_REQUIREMENT = re.compile(r"\W*[\w-]+(\[\w+\])?\s*([<>=~]=.*|[^\w.]*)")
_ONLY_CHECKS = re.compile(r"""--(check|diff)|[\s"']-[a-z]*[cd]\b""")
_EDITOR_SETTING = '"editor.defaultFormatter": "charliermarsh.ruff"'
_MAX_BYTES = 1_000_000


def find(tree: Tree, tools: Collection[str], ruff: Ruff) -> list[Todo]:
    if not tools:
        return []
    names = "|".join(map(re.escape, tools))
    pattern = re.compile(rf"(?<![a-z\d])({names})(?![a-z\d]|:\s*(dis|en)able|-docs)", re.I)
    todos = []
    for path in filter(_is_worth_reading, tree.paths):
        content = tree.read(path) or b""
        lowered = content.lower()
        if len(content) >= _MAX_BYTES or not any(name.encode() in lowered for name in tools):
            continue
        for row, line in enumerate(content.decode(errors="replace").split("\n"), 1):
            found = pattern.search(line)
            if found and _means_the_tool(path, found):
                todos.append(_advice(path, row, found, ruff))
    return todos


def _is_worth_reading(path: str) -> bool:
    is_relevant = _RUNS.search(path) or _EDITOR.search(path) or _PROSE.search(path)
    return bool(is_relevant) and not _HISTORY.search(path)


def _means_the_tool(path: str, found: re.Match[str]) -> bool:
    before = found.string[: found.start()]
    after = found.string[found.end() :]
    # In TOML, comments and keys are mostly ruff's own, which names its rules after the old tools.
    if path.endswith(".toml") and ("#" in before or re.match(r"[\].]|-\w", after)):
        return False
    if _NOT_THE_TOOL.search(before):
        return False
    return found[1].lower() != "black" or not _is_a_colour(before, after)


def _is_a_colour(before: str, after: str) -> bool:
    has_arguments = re.match(r"\W*(--|==|>=)|\s+\.(\s|$)", after)
    on_topic = re.search(r"format|lint|isort|flake8|code.?style|pre-commit", before + after, re.I)
    if has_arguments or on_topic:
        return False
    starts_a_sentence = re.match(r"[\s-](?!src|test)[a-z]+ [a-z]+ [a-z]+", after)
    return bool(starts_a_sentence) or not _OPENS_A_COMMAND.search(before)


def _advice(path: str, row: int, found: re.Match[str], ruff: Ruff) -> Todo:
    name = found[1].lower()
    tool = TOOL_NAMED[name]
    line = found.string
    before = line[: found.start()]
    is_prose = _PROSE.search(path)
    if _EDITOR.search(path):
        return Todo(path, row, f"sets up {name} in an editor", _EDITOR_SETTING)
    if _HOOK_ID.search(before):
        hook = "ruff-format" if tool.role is Role.FORMAT else check_id(ruff)
        return Todo(path, row, f"names the {name} hook", hook, urgent=not is_prose)
    if not is_prose and not _LABEL.search(before):
        is_listed = _LONE_REQUIREMENT.fullmatch(line) and not path.endswith((".sh", "Makefile"))
        if is_listed or _INSTALLS.search(line):
            return Todo(path, row, f"still installs {name}", f"ruff=={ruff.version}")
        is_a_word = _OPENS_A_WORD.search(before) and _CLOSES_A_WORD.match(line, found.end())
        if is_a_word or "uses:" in before:
            return Todo(path, row, f"still runs {name}", _command(tool, line), urgent=True)
    return Todo(path, row, f"mentions {name}", _command(tool, line))


def _command(tool: Tool, line: str) -> str:
    only_checks = tool.only_reports or _ONLY_CHECKS.search(line)
    if tool.role is Role.FORMAT:
        return "ruff format --check ." if only_checks else "ruff format ."
    return "ruff check ." if only_checks else "ruff check --fix ."
