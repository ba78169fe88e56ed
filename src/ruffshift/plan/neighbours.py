"""Tools that stay, and what the new style will trip in them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ruffshift.config.precommit import Hook, HookFile
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.tool import Outcome, Setting, approximated, carried
from ruffshift.model import Todo
from ruffshift.paths import join
from ruffshift.reformat.proof import History
from ruffshift.ruff import release
from ruffshift.source.source import Source
from ruffshift.text import row_of
from ruffshift.workspace.sandbox import Sandbox

_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_PYLINT_FILES = (".pylintrc", "pylintrc", *_SHARED_FILES)
_PYLINT_WIDTH = 100
_DOCFORMATTER_WIDTHS = {"wrap-summaries": 79, "wrap-descriptions": 72}
_UNSPACED_COMMENT = re.compile(r"(?<![\w/])#[A-Za-z][\w:-]{3,}")


def make_hooks_agree(sandbox: Sandbox, hook_file: HookFile) -> Iterator[Setting]:
    for hook in hook_file.hooks:
        if hook.id == "mixed-line-ending":
            row = carried(None, "it stays: the formatter keeps each file's line ends")
        elif hook.id == "docformatter":
            row = _adjust_docformatter(sandbox, hook_file, hook)
        else:
            continue
        yield Setting(hook.id, "hook", "kept", hook_file.path, row)


def _adjust_docformatter(sandbox: Sandbox, hook_file: HookFile, hook: Hook) -> Outcome:
    """Without --black, it removes the space that ruff puts before a docstring's opening quote."""
    if release(hook_file.version(hook) or "1.7.0") < release("1.7.0"):
        return approximated(
            "it stays; before 1.7 it fights ruff over a docstring that opens with a quote"
        )
    words = [str(word) for word in hook.settings.get("args", [] if hook.is_local else ["-i"])]
    configs = ((sandbox.read(path) or b"").decode(errors="replace") for path in _SHARED_FILES)
    own = " ".join([*hook.arguments(), *(text.partition("docformatter]")[2] for text in configs)])
    if not re.search(r"--black|black\s*=\s*true", own, re.I):
        # --black also changes its default widths.
        widths = [f"--{name}={n}" for name, n in _DOCFORMATTER_WIDTHS.items() if name not in own]
        hook_file.set_arguments(hook, [*words, "--black", *widths])
    return approximated("it stays, with --black so that it agrees with the formatter")


def pylint_conflicts(
    sandbox: Sandbox, config: RuffConfig, hook_files: Sequence[HookFile]
) -> Iterator[Todo]:
    width = config.width
    seen_width = False
    for path in _PYLINT_FILES:
        text = (sandbox.read(path) or b"").decode(errors="replace")
        own = re.compile(
            r"^\[(?:tool\.)?pylint[^\n]*(?:\n(?!\[)[^\n]*)*" if "rc" not in path else r"(?s).+",
            re.M,
        )
        for section in own.finditer(text):
            settings = re.compile(r"""^([\w-]+)\s*[=:][ \t]*([^\r\n#]*)""", re.M)
            for setting in settings.finditer(text, *section.span()):
                name, value = setting[1].replace("_", "-"), setting[2].strip()
                seen_width |= name == "max-line-length"
                if fix := _pylint_fix(name, value, config):
                    row = row_of(text, setting.start())
                    yield Todo(path, row, f"pylint's {name} rejects the new style", fix, True)
    for hook_file in hook_files[:1]:
        hooked = any("pylint" in (hook.id, hook.program) for hook in hook_file.hooks)
        if hooked and not seen_width and width > _PYLINT_WIDTH:
            advice = f"pylint allows {_PYLINT_WIDTH} columns by default"
            yield Todo(hook_file.path, None, advice, f"max-line-length = {width}", True)


def _pylint_fix(name: str, value: str, config: RuffConfig) -> str | None:
    indent = config.get("indent-width", 4)
    if (
        name == "max-line-length"
        and value.strip("\"'").isdigit()
        and int(value.strip("\"'")) < config.width
    ):
        return f"{name} = {config.width}"
    tabs = config.get("format.indent-style") == "tab"
    unit = "\\t" if tabs else " " * indent
    if name == "indent-string" and value.strip("\"'") != unit:
        return f'{name} = "{unit}"'
    if name == "check-quote-consistency" and value.lower() in ("y", "yes", "true"):
        return f"{name} = false" if config.get("format.quote-style") == "preserve" else None
    return None


def respelled_markers(
    sandbox: Sandbox, hook_files: Sequence[HookFile], histories: Mapping[str, History]
) -> Iterator[Todo]:
    """Local hooks that look for a comment such as `#keep`, which is now `# keep`."""
    for hook_file in hook_files[:1]:
        for hook in (hook for hook in hook_file.hooks if hook.is_local):
            words = [*str(hook.settings.get("entry", "")).split(), *hook.arguments()]
            texts = {hook_file.path: " ".join(words)}
            for path in {join("", word) for word in words}.intersection(sandbox.original.paths):
                texts[path] = (sandbox.read(path) or b"").decode(errors="replace")
            for path, text in texts.items():
                for marker in dict.fromkeys(_UNSPACED_COMMENT.findall(text)):
                    if any(_was_respelled(marker, history) for history in histories.values()):
                        row = row_of(sandbox.text(path), sandbox.text(path).find(marker))
                        spaced = f"# {marker[1:]}"
                        advice = f"the {hook.id} hook looks for {marker}, which is now {spaced}"
                        yield Todo(path, row, advice, spaced, urgent=True)


def _was_respelled(marker: str, history: History) -> bool:
    if marker.encode() not in history.content or history.original.count(
        marker
    ) <= history.final.count(marker):
        return False
    source = Source(history.original)
    return any(source[comment].startswith(marker) for comment in source.comments)
