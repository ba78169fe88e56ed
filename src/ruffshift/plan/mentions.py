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
    r"\.(sh|bash|zsh|bat|cmd|ps1|mk|ya?ml|toml|cfg|ini)$|(^|/)(GNUmakefile|Makefile|justfile|Justfile"
    r"|Jenkinsfile|Dockerfile[\w.-]*|noxfile\.py|tasks\.py|dodo\.py|setup\.py|package\.json)$"
    r"|(^|/)(scripts?|bin|tools|\.githooks)/[^./]+$"
)
_EDITOR = re.compile(
    r"(^|/)\.(vscode|devcontainer|idea|vim|zed)/|\.code-workspace$|devcontainer\.json$"
)
_PROSE = re.compile(r"\.(md|rst)$|(^|/)(CONTRIBUTING|HACKING|README|MANIFEST\.in)$", re.I)
_HISTORY = re.compile(r"change(s|log)|history|news|release|whatsnew|\.lock$|-lock\.", re.I)
_INSTALLS = re.compile(
    r"\b(install|add|deps|\w*require\w*)\b|^\W*[\w-]+(\[\w+\])?\s*([<>=~]=.*|[^\w.]*)$"
)
_ONLY_CHECKS = re.compile(r"""--(check|diff)|[\s"']-[a-z]*[cd]\b""")
_MAX_BYTES = 1_000_000


def find(sandbox: Sandbox, replaced: Collection[str], ruff: Ruff) -> list[Todo]:
    """Those that will now fail come first."""
    tools = {tool.name: tool for tool in TOOLS if tool.name in replaced}
    if not tools:
        return []
    names = "|".join(map(re.escape, tools))
    pattern = re.compile(rf"(?<![a-z\d])({names})(?![a-z\d]|:\s*(dis|en)able|-docs)", re.I)
    todos: list[Todo] = []
    for path in sandbox.paths():
        if _HISTORY.search(path) or not any(kind.search(path) for kind in (_RUNS, _EDITOR, _PROSE)):
            continue
        content = sandbox.read(path) or b""
        lowered = content.lower()
        if len(content) < _MAX_BYTES and any(name.encode() in lowered for name in tools):
            for row, line in enumerate(content.decode(errors="replace").split("\n"), 1):
                if found := pattern.search(line):
                    todos += _judge(path, row, line, found, tools[found[1].lower()], ruff)
    return sorted(todos, key=lambda todo: not todo.urgent)


def _judge(
    path: str, row: int, line: str, found: re.Match[str], tool: Tool, ruff: Ruff
) -> Iterator[Todo]:
    name = tool.name
    before, after = line[: found.start()], line[found.end() :]
    if "ruff" in before or (
        re.search(rf"{name}(\]|\.|-\w| skipped| and .* skipped)", line) and path.endswith(".toml")
    ):
        return  # ruff's own sections and rule families are named after the old tools
    in_command = bool(
        re.search(r"""(^|[\s"'`(=:@/\[])$""", before) and re.match(r"""$|[\s"'`,)]""", after)
    )
    if "profile" in before or (name == "black" and not _is_the_formatter(before, after, line)):
        return
    if _EDITOR.search(path):
        yield Todo(
            path,
            row,
            f"sets up {name} in an editor",
            '"editor.defaultFormatter": "charliermarsh.ruff"',
        )
    elif re.search(r"pre-commit run\b|SKIP[=:]", before):
        hook = "ruff-format" if tool.role is Role.FORMAT else check_id(ruff)
        yield Todo(path, row, f"names the {name} hook", hook, urgent=not _PROSE.search(path))
    elif (
        _PROSE.search(path)
        or "#" in before
        or re.match(r"\W*(name|description|echo|id)\b|\[", before)
    ):
        if not path.endswith(".toml") or "#" not in before:
            yield Todo(path, row, f"mentions {name}", _command(tool, line))
    elif _INSTALLS.search(line) and (before.strip() or after.strip() or not path.endswith(".sh")):
        yield Todo(path, row, f"still installs {name}", f"ruff=={ruff.version}")
    elif in_command or "uses:" in before:
        yield Todo(path, row, f"still runs {name}", _command(tool, line), urgent=True)
    else:
        yield Todo(path, row, f"mentions {name}", _command(tool, line))


def _is_the_formatter(before: str, after: str, line: str) -> bool:
    """`black` is also a colour."""
    return bool(
        (
            re.search(
                r"(psf/|ambv/|`|-m |run |install .*|^\s*[-@$]?\s*|run: |=\s*|run\(\W)$", before
            )
            and not re.match(r"[\s-](?!src|test)[a-z]+ [a-z]+ [a-z]+", after)
        )
        or re.match(r"\W*(--|==|>=)|\s+\.(\s|$)", after)
        or re.search(r"format|lint|isort|flake8|code.?style|pre-commit", line, re.I)
    )


def _command(tool: Tool, line: str) -> str:
    only_checks = _ONLY_CHECKS.search(line)
    if tool.role is Role.FORMAT:
        return "ruff format --check ." if only_checks else "ruff format ."
    fixes = not only_checks and tool.name not in ("flake8", "pydocstyle")
    return "ruff check --fix ." if fixes else "ruff check ."
