"""Tools that ruff does not replace, and what the migration will trip in them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ruffshift.callers.hooks.precommit import excluded_hook_files, tool_of
from ruffshift.callers.kinds.workflows import is_workflow
from ruffshift.config.precommit import Hook, HookFile
from ruffshift.config.reading import text_of
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.config.tool_settings import settings_of
from ruffshift.legacy.settings import Outcome, Setting, approximated, carried
from ruffshift.model import Todo
from ruffshift.paths import name_of, parent
from ruffshift.readers import pylint
from ruffshift.reformat.proof import History
from ruffshift.ruff import release
from ruffshift.text import row_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_DOCFORMATTER_WIDTHS = {"wrap-summaries": 79, "wrap-descriptions": 72}
_TOML_FORMATTER = re.compile(r"pyproject-fmt|toml-sort(-fix)?|taplo(-format)?|pretty-format-toml")
_RUNS_LINT = re.compile(r"\bruff\b|pre-commit|\bprek\b")
_OUTSIDE_WORKFLOW = re.compile(
    r"""(?im)^ +uses: *["']?([\w.-]+/[\w.-]+)/\.github/workflows/[\w.-]*?"""
    r"(?:lint|style|format|valid|quality|static|check|(?<![a-z])ci\b)[\w.-]*@"
)


def make_hooks_agree(tree: Tree, hook_file: HookFile) -> Iterator[Setting]:
    for hook in hook_file.hooks:
        if hook.id == "mixed-line-ending":
            outcome = carried(None, "it stays: the formatter keeps each file's line ends")
        elif hook.id == "docformatter":
            outcome = _adjust_docformatter(tree, hook_file, hook)
        else:
            continue
        yield Setting(hook.id, "hook", "kept", hook_file.path, outcome)


def _adjust_docformatter(tree: Tree, hook_file: HookFile, hook: Hook) -> Outcome:
    """Without --black, it removes the space that ruff puts before a docstring's opening quote."""
    if release(hook_file.version(hook) or "1.7.0") < release("1.7.0"):
        note = "it stays; before 1.7 it fights ruff over a docstring that opens with a quote"
        return approximated(note)
    arguments = " ".join(hook.arguments())
    config = {found.name: found.value.lower() for found in settings_of(tree.read, "docformatter")}
    if "--black" not in arguments and config.get("black") != "true":
        words = [*hook.args, "--black"]
        if "args" not in hook.settings and not hook.is_local:
            words.insert(0, "-i")  # its default, which any `args` replaces
        for name, width in _DOCFORMATTER_WIDTHS.items():  # --black would change these
            if name not in arguments and name not in config:
                words.append(f"--{name}={width}")
        hook_file.set_arguments(hook, words)
        return approximated("it stays, with --black so that it agrees with the formatter")
    return carried(None, "it stays, and agrees with the formatter")


def pylint_conflicts(
    tree: Tree, hook_files: Sequence[HookFile], histories: Mapping[str, History]
) -> Iterator[Todo]:
    config = tree.configs.for_directory("")
    assert config is not None
    settings = pylint.settings(tree)
    allows_any_length = pylint.allows_any_length(settings)
    for path, name, value, find_row in settings:
        if name == "max-line-length" and allows_any_length:
            continue
        if name == "indent-string" and not _was_indented_with(value, histories):
            continue  # it rejected the old style too
        if wanted := _pylint_value(name, value, config):
            advice = f"pylint's {name} rejects the new style"
            yield Todo(path, find_row(), advice, f"{name} = {wanted}", urgent=True)
    has_width = any(setting.name == "max-line-length" for setting in settings)
    if has_width or allows_any_length or config.width <= pylint.DEFAULT_WIDTH or not hook_files:
        return
    if any("pylint" in (hook.id, hook.program) for hook in hook_files[0].hooks):
        advice = f"pylint allows {pylint.DEFAULT_WIDTH} columns by default"
        paste = f"max-line-length = {config.width}"
        yield Todo(hook_files[0].path, None, advice, paste, urgent=True)


def _was_indented_with(indent: str, histories: Mapping[str, History]) -> bool:
    spelled = re.escape(indent.replace("\\t", "\t"))
    block = re.compile(rf"(?m)^(def|class) .*:\r?\n{spelled}\S")
    return any(block.search(history.original) for history in histories.values())


def _pylint_value(name: str, value: str, config: RuffConfig) -> str | None:
    """What the setting must become, if its value rejects the new style."""
    indent = " " * config.get("indent-width", 4)
    if config.get("format.indent-style") == "tab":
        indent = "\\t"
    if name == "max-line-length" and value.isdigit() and int(value) < config.width:
        return str(config.width)
    if name == "indent-string" and value != indent:
        return f'"{indent}"'
    mixes_quotes = config.get("format.quote-style") == "preserve"
    if name == "check-quote-consistency" and mixes_quotes and value.lower() in ("y", "yes", "true"):
        return "false"
    return None


def toml_formatters(sandbox: Sandbox, hook_files: Sequence[HookFile]) -> Iterator[Todo]:
    """Each lays out the new lines in its own way, and fails once when it does."""
    for hook_file in hook_files[:1]:
        for hook in hook_file.hooks:
            if not _TOML_FORMATTER.fullmatch(hook.id) or hook.settings.get("stages") == ["manual"]:
                continue
            paths = list(filter(hook_file.path_filter(hook), _edited_toml(sandbox)))
            if hook.id == "pyproject-fmt":
                paths = [path for path in paths if _has_ruffs_settings(sandbox, path)]
            if paths:
                advice = f"the {hook.id} hook may lay out the new lines in its own way; run it"
                is_urgent = "taplo" not in hook.id  # which often agrees
                yield Todo(paths[0], None, advice, f"pre-commit run {hook.id} -a", is_urgent)


def _edited_toml(sandbox: Sandbox) -> Iterator[str]:
    for path in sandbox.written:
        content = path.endswith(".toml") and sandbox.read(path)
        if content and content != sandbox.original.read(path):
            yield path


def _has_ruffs_settings(tree: Tree, path: str) -> bool:
    config = tree.configs.for_directory(parent(path))
    return name_of(path) == "pyproject.toml" and config is not None and config.path == path


def outside_workflows(tree: Tree) -> Iterator[Todo]:
    """A workflow from another repository may run the old tools, if none of this one's does."""
    texts = {path: text_of(tree.read, path) for path in tree.paths if is_workflow(path)}
    if any(_RUNS_LINT.search(text) for text in texts.values()):
        return
    for path, text in sorted(texts.items()):
        for found in _OUTSIDE_WORKFLOW.finditer(text):
            advice = f"calls a workflow of {found[1]}; if that runs an old tool, it needs ruff now"
            yield Todo(path, row_of(text, found.start(1)), advice)


def excluded_hooks(tree: Tree) -> Iterator[Todo]:
    for hook_file in excluded_hook_files(tree):
        if any(map(tool_of, hook_file.hooks)):
            why = "stays on the old tools, since the root's hooks exclude its folder"
            yield Todo(hook_file.path, None, why)
