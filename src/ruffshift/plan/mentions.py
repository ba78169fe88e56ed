"""Finding what still calls or names the old tools, with a replacement to paste."""

import re
from collections.abc import Collection, Iterator

from ruffshift.legacy import TOOLS
from ruffshift.legacy.tool import Role, Tool
from ruffshift.model import Todo
from ruffshift.plan.hooks import check_id
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox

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

_INSTALLS = re.compile(r"\b(install|add|deps|\w*require\w*)\b")
_LONE_REQUIREMENT = re.compile(r"\W*[\w-]+(\[\w+\])?\s*([<>=~]=.*|[^\w.]*)")
_ONLY_CHECKS = re.compile(r"""--(check|diff)|[\s"']-[a-z]*[cd]\b""")
_EDITOR_SETTING = '"editor.defaultFormatter": "charliermarsh.ruff"'
_MAX_BYTES = 1_000_000


def find(sandbox: Sandbox, replaced: Collection[str], ruff: Ruff) -> list[Todo]:
    tools = {tool.name: tool for tool in TOOLS if tool.name in replaced}
    if not tools:
        return []
    names = "|".join(map(re.escape, tools))
    pattern = re.compile(rf"(?<![a-z\d])({names})(?![a-z\d]|:\s*(dis|en)able|-docs)", re.I)
    todos: list[Todo] = []
    for path in sandbox.paths:
        if _HISTORY.search(path) or not any(kind.search(path) for kind in (_RUNS, _EDITOR, _PROSE)):
            continue
        content = sandbox.read(path) or b""
        lowered = content.lower()
        if len(content) < _MAX_BYTES and any(name.encode() in lowered for name in tools):
            for row, line in enumerate(content.decode(errors="replace").split("\n"), 1):
                if found := pattern.search(line):
                    todos += _judge(path, row, line, found, tools[found[1].lower()], ruff)
    return todos


def _judge(
    path: str, row: int, line: str, found: re.Match[str], tool: Tool, ruff: Ruff
) -> Iterator[Todo]:
    name, is_prose = tool.name, _PROSE.search(path)
    before, after = line[: found.start()], line[found.end() :]
    # In TOML, comments and keys are mostly ruff's own, which names its rules after the old tools.
    is_ruffs = path.endswith(".toml") and ("#" in before or re.match(r"[\].]|-\w", after))
    if (
        is_ruffs
        or _NOT_THE_TOOL.search(before)
        or (name == "black" and _is_a_colour(before, after))
    ):
        return
    is_a_word = _OPENS_A_WORD.search(before) and re.match(r"""$|[\s"'`,)]""", after)
    is_listed = _LONE_REQUIREMENT.fullmatch(line) and not path.endswith((".sh", "Makefile"))
    if _EDITOR.search(path):
        yield Todo(path, row, f"sets up {name} in an editor", _EDITOR_SETTING)
    elif _HOOK_ID.search(before):
        hook = "ruff-format" if tool.role is Role.FORMAT else check_id(ruff)
        yield Todo(path, row, f"names the {name} hook", hook, urgent=not is_prose)
    elif is_prose or _LABEL.search(before):
        yield Todo(path, row, f"mentions {name}", _command(tool, line))
    elif is_listed or _INSTALLS.search(line):
        yield Todo(path, row, f"still installs {name}", f"ruff=={ruff.version}")
    else:
        runs = bool(is_a_word or "uses:" in before)
        verb = "still runs" if runs else "mentions"
        yield Todo(path, row, f"{verb} {name}", _command(tool, line), urgent=runs)


def _is_a_colour(before: str, after: str) -> bool:
    starts_a_sentence = re.match(r"[\s-](?!src|test)[a-z]+ [a-z]+ [a-z]+", after)
    has_arguments = re.match(r"\W*(--|==|>=)|\s+\.(\s|$)", after)
    on_topic = re.search(r"format|lint|isort|flake8|code.?style|pre-commit", before + after, re.I)
    return not (
        has_arguments or on_topic or (_OPENS_A_COMMAND.search(before) and not starts_a_sentence)
    )


def _command(tool: Tool, line: str) -> str:
    only_checks = _ONLY_CHECKS.search(line)
    if tool.role is Role.FORMAT:
        return "ruff format --check ." if only_checks else "ruff format ."
    fixes = not only_checks and tool.name not in ("flake8", "pydocstyle")
    return "ruff check --fix ." if fixes else "ruff check ."
