"""The old tools' configs that something which stays still names, and that must stay too."""

import re
from collections.abc import Collection, Iterator

from ruffshift.callers.ownership import is_someone_elses, tested_tools
from ruffshift.callers.precommit import all_hook_files
from ruffshift.paths import name_of, parent, within
from ruffshift.text import line_end, line_start, row_of
from ruffshift.workspace.sandbox import Sandbox

_ONLY_TELLS = re.compile(
    r"\.(md|rst|txt|adoc|html|ipynb|lock|patch|diff|pot?|svg)$|(^|/)\.\w*ignore$"
    r"|(^|/)(CODEOWNERS|\.gitattributes|\.editorconfig|\.git-blame-ignore-revs|dep5|REUSE\.toml)$"
    r"|(^|/)(CHANGE|NEWS|HISTORY|README|CONTRIBUTING|HACKING)\w*$"
    r"|^\.github/(?!workflows/|actions/|scripts/)"
)
# What stands before the name, on a line that does not fail if the file is missing.
_HARMLESS = re.compile(
    r"(^|\s)(#|//)|^\s*;|hashFiles|\b(echo|printf?)\b"
    r"|^\W*((global-|recursive-)?exclude|prune|ignore|paths|files|changes|key|name|skip)\b"
)
# A file that is only one item of a list: a filter of paths, or files to leave out.
_ITEM = re.compile(r"""\s*(- +)?["']?[!^*/\\]*[\w./-]*["']?[,|]?\s*""")
_LISTS_HARMLESSLY = re.compile(
    r"^\W*[\w-]*(ignore|exclude|paths|changes|files|filters|skip)[\w-]*\W*[:=]", re.I
)
_LONGEST_LIST = 4000  # characters
_RUN_THEM_INSIDE = {"darker": ("black", "isort"), "graylint": ("flake8",)}  # by a hook's id


class ConfigUsers:
    """It reads the sandbox as it is when first asked, so the callers must be rewritten by then."""

    def __init__(self, sandbox: Sandbox, names: Collection[str]) -> None:
        """`names` are those of the config files, less their folders."""
        self._sandbox = sandbox
        self._texts = {}
        needles = [name.encode() for name in names]
        for path in sandbox.paths if needles else ():
            if _ONLY_TELLS.search(path) or "binary" in sandbox.original.tags(path):
                continue
            content = sandbox.original.read(path) or b""
            if any(needle in content for needle in needles) and not is_someone_elses(sandbox, path):
                self._texts[path] = (sandbox.read(path) or b"").decode(errors="replace")

    def of_tool(self, tool: str) -> str | None:
        """What reads the tool's config without naming it."""
        for hook_file in all_hook_files(self._sandbox):
            for hook in hook_file.hooks:
                if hook.id == f"nbqa-{tool}" or tool in _RUN_THEM_INSIDE.get(hook.id, ()):
                    return f"the {hook.id} hook reads it"
        if tool in tested_tools(self._sandbox.original):
            return f"the tests run {tool}"
        return None

    def of_file(self, config: str, beside: str = "") -> str | None:
        """What names the file. With `beside`, only a line that has that word too counts."""
        for path, text in self._texts.items():
            if path == config:
                continue
            for offset in _mentions(path, text, config):
                line = text[line_start(text, offset) : line_end(text, offset)]
                if beside in line.lower():
                    return f"{path}:{row_of(text, offset)} names it"
        return None


def _mentions(path: str, text: str, config: str) -> Iterator[int]:
    name = re.escape(name_of(config))
    for found in re.finditer(rf"{name}(?![\w-]|\.\w)", text):
        start = found.start()
        before = text[max(line_start(text, start), start - _LONGEST_LIST) : start]
        if re.match(r"[\w.\])-]", before[-1:]) or _HARMLESS.search(before):
            continue
        is_that_one = within(path, parent(config)) or text.endswith(config, 0, found.end())
        if is_that_one and not _is_in_harmless_list(path, text, start):
            yield start


def _is_in_harmless_list(path: str, text: str, offset: int) -> bool:
    if path.endswith(".py"):
        return False
    end = line_end(text, offset)
    for line in reversed(text[max(0, end - _LONGEST_LIST) : end].splitlines()):
        if not _ITEM.fullmatch(line) and not line.lstrip().startswith("#"):
            return bool(_LISTS_HARMLESSLY.search(line))
    return False
