"""The old tools' configs that something which stays still names, and that must stay too."""

import re
from collections.abc import Collection, Iterator

from ruffshift.callers.hooks.precommit import all_hook_files, excluded_hook_files, tool_of
from ruffshift.callers.names import WRAPPERS
from ruffshift.callers.ownership import is_someone_elses, tested_tools
from ruffshift.config.reading import text_of
from ruffshift.paths import name_of, parent, within
from ruffshift.text import row_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_ONLY_TELLS = re.compile(
    r"\.(md|rst|txt|adoc|html|ipynb|lock|patch|diff|pot?|svg|csv|tsv|jsonl|log)$|(^|/)\.\w*ignore$"
    r"|(^|/)(CODEOWNERS|MANIFEST\.in|\.gitattributes|\.editorconfig|\.git-blame-ignore-revs|dep5"
    r"|REUSE\.toml)$"
    r"|(^|/)(CHANGE|NEWS|HISTORY|README|CONTRIBUTING|HACKING)\w*$"
    r"|^\.github/(?!workflows/|actions/|scripts/)"
)
# What stands before the name, on a line that does not fail if the file is missing.
_HARMLESS = re.compile(
    r"(^|\s)(#|//)|^\s*;|^(?!\W*if:).*hashFiles|\b(echo|printf?)\b"
    r"|^\W*((global-|recursive-)?exclude|prune|ignore|paths|files|changes|key|name|skip)\b"
)
# A file that is only one item of a list: a filter of paths, or files to leave out.
_ITEM = re.compile(r"""(- +)?["']?[!^*\\\w./-]*["']?[,|]?""")
_LISTS_HARMLESSLY = re.compile(
    r"^\W*[\w-]*(ignore|exclude|paths|changes|files|filters|skip)[\w-]*\W*[:=]", re.I
)
_LONGEST_LINE = 300  # characters
_LONGEST_LIST = 4000


class ConfigUsers:
    """It reads the sandbox as it is when first asked, so the callers must be rewritten by then."""

    def __init__(self, sandbox: Sandbox, names: Collection[str]) -> None:
        """`names` are those of the config files, less their folders."""
        self._sandbox = sandbox
        self._hook_files = all_hook_files(sandbox)
        self._excluded_hook_files = excluded_hook_files(sandbox)
        self._texts = {}
        needles = [name.encode() for name in names]
        for path in sandbox.paths if needles else ():
            if not _may_need_a_config(sandbox.original, path):
                continue
            content = sandbox.original.read(path) or b""
            if any(needle in content for needle in needles) and not is_someone_elses(sandbox, path):
                self._texts[path] = text_of(sandbox.read, path)

    def of_tool(self, tool: str, config: str) -> str | None:
        """What reads the tool's config without naming it."""
        for hook_file in self._hook_files:
            for hook in hook_file.hooks:
                if hook.id == f"nbqa-{tool}" or tool in WRAPPERS.get(hook.id, ()):
                    return f"the {hook.id} hook reads it"
        for hook_file in self._excluded_hook_files:
            still_run = [each.name for each in map(tool_of, hook_file.hooks) if each]
            if tool in still_run and within(config, parent(hook_file.path)):
                return f"{hook_file.path} still runs {tool}"
        if tool in tested_tools(self._sandbox.original):
            return f"the tests run {tool}"
        return None

    def of_file(self, config: str, beside: str = "") -> str | None:
        """What names the file. With `beside`, only a line that has that word too counts."""
        for path, text in self._texts.items():
            if path == config:
                continue
            for offset in _mentions(path, text, config):
                if beside in (_before(text, offset) + _after(text, offset)).lower():
                    return f"{path}:{row_of(text, offset)} names it"
        return None


def _may_need_a_config(tree: Tree, path: str) -> bool:
    if _ONLY_TELLS.search(path):
        return False
    suffix = name_of(path).lstrip(".").partition(".")[2]
    return suffix in ("", "in") or "text" in tree.tags(path)


def _mentions(path: str, text: str, config: str) -> Iterator[int]:
    name = re.escape(name_of(config))
    for found in re.finditer(rf"{name}(?![\w-]|\.\w)", text):
        start = found.start()
        before = _before(text, start)
        if re.match(r"[\w.\])-]", before[-1:]) or _HARMLESS.search(before):
            continue
        is_that_one = within(path, parent(config)) or text.endswith(config, 0, found.end())
        if is_that_one and not _is_in_harmless_list(path, text, start):
            yield start


def _before(text: str, offset: int) -> str:
    """On its line, which in a generated file can be very long."""
    return text[max(0, offset - _LONGEST_LINE) : offset].rpartition("\n")[2]


def _after(text: str, offset: int) -> str:
    return text[offset : offset + _LONGEST_LINE].partition("\n")[0]


def _is_in_harmless_list(path: str, text: str, offset: int) -> bool:
    if path.endswith(".py"):
        return False
    end = offset + len(_after(text, offset))
    for line in reversed(text[max(0, end - _LONGEST_LIST) : end].splitlines()):
        line = line.strip()[:_LONGEST_LINE]
        if not _ITEM.fullmatch(line) and not line.startswith("#"):
            return bool(_LISTS_HARMLESSLY.search(line))
    return False
