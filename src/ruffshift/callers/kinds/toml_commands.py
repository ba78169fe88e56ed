"""A command that is written as a TOML array, with one string for each word."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice, product

from ruffshift.callers.command import UNKNOWN, Command, Fragment, Word
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.callers.kinds.templates import MAX_VALUES, Templates, Value
from ruffshift.callers.shell import Script

_RUNS_SHELL = (["bash", "-c"], ["sh", "-c"])

AsShell = Callable[[TomlValue], Fragment | list[Value]]
"""A string with its references filled in. For a table that takes arguments, those it is given."""


def array_command(
    text: str, script: Script, array: TomlValue, templates: Templates, as_shell: AsShell
) -> list[Command]:
    """`script` says where it runs. Its `line_break` is what stands between two such arrays."""
    if not array.items:
        return []
    if array.items[-1].quote and [item.text for item in array.items[-3:-1]] in _RUNS_SHELL:
        inner = Script(script.path, array.items[-1].fragment, script.directory, script.job)
        return templates.commands(replace(inner, may_fail=script.may_fail))
    choices = []
    for item, word in zip(array.items, _words(text, array, first_stays=True), strict=True):
        choices.append(_expansions(text, item, word, templates, as_shell))
    quotes = [item.quote[0] for item in array.items if item.quote]
    found = []
    for chosen in islice(product(*choices), MAX_VALUES):
        words = [word for part in chosen for word in part]
        command = Command(
            script.path,
            array.span,
            words,
            script.directory,
            script.job,
            script.block,
            script.removal,
            joiner=script.line_break,
            may_fail=script.may_fail,
            quote=quotes[0] if quotes else '"',
            separator=array.separator(text),
        )
        if words:
            found += templates.checked(command)
    return found


def _words(text: str, array: TomlValue, first_stays: bool) -> list[Word]:
    """A word goes with a comma beside it, and leaves every comment."""
    words = []
    for index, item in enumerate(array.items):
        removal = array.item_removal(text, index, first_stays)
        is_fixed = removal is None and len(array.items) > 1
        words.append(Word(item.text, item.span, removal or item.span, is_fixed=is_fixed))
    return words


def _expansions(
    text: str, item: TomlValue, word: Word, templates: Templates, as_shell: AsShell
) -> list[list[Word]]:
    if item.quote and "{" not in word.value:
        return [[word]]
    filled = as_shell(item)
    if isinstance(filled, list):
        default = _words(text, item.get("default"), first_stays=False)
        templates.as_default(default)
        found = [[each._replace(reference=item.span) for each in default]]
        for value in filled:
            found += templates.words(value[0])
        return found
    if not item.quote:
        return [[word._replace(value=UNKNOWN)]]
    found = []
    for words in templates.words(filled):
        if len(words) == 1 and not words[0].value.startswith("-"):
            found.append([word._replace(value=words[0].value)])
        else:  # an edit would add a second word to one string, or leave an empty one
            found.append([each._replace(is_fixed=True) for each in words])
    return found
