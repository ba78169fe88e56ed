"""Commands in contributor docs, and style badges."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ruffshift.callers import shell
from ruffshift.callers.command import Command, Fragment
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import badges, doc_layout
from ruffshift.callers.kinds.doc_layout import Line
from ruffshift.callers.kinds.scripts import project_directory
from ruffshift.callers.plain_commands import has_only_paths
from ruffshift.callers.runs import as_tool_run
from ruffshift.source.source import Span
from ruffshift.text import line_end, newline_of
from ruffshift.workspace.tree import Tree

_SHELLS = re.compile(
    r"(ba|z|fi)?sh(ell)?(-?(session|script))?|console|powershell|pwsh|bat(ch)?|cmd"
)
_MAY_BE_SHELL = ("", "text", "txt", "none", "plaintext", "terminal", "commandline")
_PROMPT = re.compile(r"[ \t]*(?:\([\w.-]+\) ?)?(?:[\w.@:~/-]*\$|[%>\u276f]|PS>) +")
_INLINE_CODE = re.compile(r"(?<![`:])(``?)([^`]{1,500})\1(?![`_])")
_PLACEHOLDER = r"<[\w./*-][\w ./*-]{0,80}>|\[[\w ./*-]{1,80}\]"


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    directory = project_directory(tree, path)
    lines = [line for line in doc_layout.lines(path, text) if line.is_for_contributors]
    found = []
    for _, group in groupby(lines, lambda line: line.block):
        block = list(group)
        if block[0].block is None:
            scripts = _inline_scripts(path, text, directory, block)
        else:
            scripts = _block_scripts(path, text, directory, block)
        is_shell = _SHELLS.fullmatch(block[0].language)
        for script in scripts:
            found += [each for each in shell.commands(script) if is_shell or _is_whole(each, tree)]
    return found


def _block_scripts(
    path: str, text: str, directory: str, block: Sequence[Line]
) -> Iterator[shell.Script]:
    """One for each line, since output and prose may stand between them."""
    if not (_SHELLS.fullmatch(block[0].language) or block[0].language in _MAY_BE_SHELL):
        return
    has_prompts = any(_PROMPT.match(text, *line.span) for line in block)
    for start, end in _with_continuations(text, block):
        prompt = _PROMPT.match(text, start, end)
        if has_prompts and not prompt:
            continue
        margin = prompt[0] if prompt else text[start:end].removesuffix(text[start:end].lstrip())
        yield shell.Script(
            path=path,
            fragment=_fragment(text, start + len(margin), end),
            directory=directory,
            line_break=newline_of(text) + margin,
            stops_on_error=True,
            block=block[0].block,
            removal=_removal(text, start, end),
            is_example=True,
        )


def _removal(text: str, start: int, end: int) -> Span | None:
    """A line stays if a comment introduces it."""
    above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
    if above.lstrip().startswith("#"):
        return None
    return Span(start, line_end(text, end))


def _with_continuations(text: str, block: Sequence[Line]) -> Iterator[Span]:
    start = None
    for line in block:
        if start is None:
            start = line.span.start
        if not text.endswith("\\", *line.span):
            yield Span(start, line.span.end)
            start = None


def _inline_scripts(
    path: str, text: str, directory: str, prose: Sequence[Line]
) -> Iterator[shell.Script]:
    for paragraph in _paragraphs(text, prose):
        for code in _INLINE_CODE.finditer(text, *paragraph):
            prompt = _PROMPT.match(text, *code.span(2))
            fragment = _fragment(text, prompt.end() if prompt else code.start(2), code.end(2))
            if len(fragment.text.split()) > 1:  # one word is a name
                fragment = fragment.sub(r"\s*\n\s*", " ")
                yield shell.Script(path, fragment, directory, is_example=True)


def _paragraphs(text: str, prose: Sequence[Line]) -> list[Span]:
    found: list[Span] = []
    for start, end in (line.span for line in prose if text[slice(*line.span)].strip()):
        if found and text[found[-1].end : start] in ("\n", "\r\n"):
            start = found.pop().start
        found.append(Span(start, end))
    return found


def _fragment(text: str, start: int, end: int) -> Fragment:
    return Fragment.of(text, start, end).sub(_PLACEHOLDER, "${_}")


def _is_whole(command: Command, tree: Tree) -> bool:
    """Where nothing says that it is shell, it may be a sentence, a name or an option's name."""
    run = as_tool_run(command)
    if run is None:
        return True
    if not has_only_paths(run, tree):
        return False
    is_in_a_block = command.block is not None
    has_paths = bool(run.arguments.values(None)) or run.gets_more_paths
    return has_paths or run.index > 0 or (is_in_a_block and run.tool.only_reports)


DOCS = FileKind(lambda tree, path: doc_layout.is_page(path), _commands, badges.edits)
