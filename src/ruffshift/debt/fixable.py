"""The conditions under which `unignore` changes a file, which `status` goes by too."""

from collections.abc import Iterable, Mapping

from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox

GENERATED = "it is generated"
UNFORMATTED = "too long, and only a file in `ruff format`'s style is rewritten"


def formatted_among(sandbox: Sandbox, ruff: Ruff, paths: Iterable[str]) -> set[str]:
    """A file that is not in the formatter's style does not get it as a side effect."""
    contents = {path: sandbox.snapshot(path) for path in paths}
    ruff.format(sandbox.root, contents)
    formatted = set()
    for path, content in contents.items():
        config = sandbox.configs.governing(path)
        if sandbox.read(path) != content:
            sandbox.write(path, content)
        elif config and not config.excludes(path, "format"):
            formatted.add(path)
    return formatted


def added_rules(
    before: Mapping[str, int], after: Mapping[str, int], parked: Mapping[str, int]
) -> list[str]:
    """The rules whose count in one file a fix would take past what is allowed."""
    return [code for code in after if after[code] > max(before.get(code, 0), parked.get(code, 0))]
