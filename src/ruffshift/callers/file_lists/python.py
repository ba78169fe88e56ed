"""Which files a Python script puts in the list that it hands to a tool."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from operator import is_not

import libcst as cst

from ruffshift.callers.command import UNKNOWN, FileList, NameFilter, Word
from ruffshift.callers.file_lists.python_conditions import CertainValues, Conditions, plain_path
from ruffshift.callers.formats.fragments import NOWHERE
from ruffshift.callers.kinds.python_module import (
    PythonModule,
    called_name,
    keyword,
    positional,
    receiver,
)
from ruffshift.callers.kinds.python_values import TooIntricateError
from ruffshift.paths import join

_KEEP_THEIR_ITEMS = ("sorted", "set", "list", "tuple")
_TRACKED_FILES = [Word(value, NOWHERE, NOWHERE) for value in ("git", "ls-files")]


def file_list(module: PythonModule, node: cst.BaseExpression) -> FileList | None:
    """For a list of files, or for the variable of a loop over one."""
    with suppress(TooIntricateError, RecursionError):
        return _Reader(module).of_item(node)
    return None


def of_zulint(module: PythonModule, linter: cst.Call) -> FileList | None:
    """Its linters get what `list_files` gave."""
    owner = module.text(receiver(linter))
    for call in module.calls:
        if module.text(call.func) == f"{owner}.list_files" and keyword(call, "exclude"):
            with suppress(TooIntricateError, RecursionError):
                paths = Conditions(module, CertainValues(module)).strings(
                    keyword(call, "exclude"), {}
                )
                stems = [re.escape(path.removeprefix("./").rstrip("/")) for path in paths]
                filters = [NameFilter(f"^{stem}(?:/|$)", False) for stem in stems]
                return FileList(_TRACKED_FILES, filters)
    return None


class _Reader:
    def __init__(self, module: PythonModule) -> None:
        self._module = module
        self._values = CertainValues(module)
        self._conditions = Conditions(module, self._values)

    def of_item(self, node: cst.BaseExpression) -> FileList | None:
        name = plain_path(node)
        if isinstance(name, cst.Name):
            for loop in self._module.ancestors(node):
                if isinstance(loop, cst.For) and self._module.text(loop.target) == name.value:
                    if self._module.is_assigned_in(name.value, loop.body):
                        return None
                    filters = list(self._on_the_way_to(node, loop, name.value))
                    return _filtered(self._of_list(loop.iter), filters)
        return self._of_list(node)

    def _of_list(self, node: cst.BaseExpression) -> FileList | None:
        choices = self._values.choices(node)
        if len(choices) != 1 or len(choices[0]) != 1:
            return None
        listing = choices[0][0].node
        if isinstance(listing, cst.ListComp | cst.SetComp | cst.GeneratorExp):
            return self._of_comprehension(listing.elt, listing.for_in)
        if not isinstance(listing, cst.Call):
            return None
        if returned := self._module.returned_by(listing):
            return self._of_list(returned[1])
        name, arguments = called_name(listing), positional(listing)
        only_spells = name == "map" and self._module.text(listing).startswith("map(str,")
        if (name in _KEEP_THEIR_ITEMS or only_spells) and arguments:
            return self._of_list(arguments[-1].value)
        if name in ("glob", "iglob", "rglob") and arguments:
            return self._of_glob(listing, arguments[0].value)
        return None

    def _of_comprehension(self, item: cst.BaseExpression, loop: cst.CompFor) -> FileList | None:
        subject = self._module.text(loop.target)
        if loop.inner_for_in or self._module.text(plain_path(item)) != subject:
            return None
        filters = []
        for condition in loop.ifs:
            filters += self._conditions.filters(condition.test, True, subject, {})
        return _filtered(self._of_list(loop.iter), filters)

    def _of_glob(self, call: cst.Call, pattern: cst.BaseExpression) -> FileList | None:
        patterns = self._values.strings(pattern)
        owner = receiver(call)
        if called_name(call) == "rglob":
            patterns = [f"**/{each}" for each in patterns]
        if owner and self._module.text(owner) != "glob":
            folders = self._values.strings(owner)
            patterns = [join(folder, each) for folder in folders for each in patterns]
        if any(UNKNOWN in each for each in patterns) or keyword(call, "root_dir"):
            return None
        return FileList.of_words([Word(each, NOWHERE, NOWHERE) for each in patterns])

    def _on_the_way_to(self, use: cst.CSTNode, loop: cst.For, subject: str) -> Iterator[NameFilter]:
        """From each `if` around `use`, and each `if ...: continue` before it."""
        inner = use
        for outer in self._module.ancestors(use):
            if outer is loop:
                return
            if isinstance(outer, cst.If) and inner is not outer.test:
                yield from self._conditions.filters(outer.test, inner is outer.body, subject, {})
            if isinstance(outer, cst.IndentedBlock):
                for earlier in takewhile(partial(is_not, inner), outer.body):
                    if isinstance(earlier, cst.If) and _ends_in_continue(earlier.body):
                        yield from self._conditions.filters(earlier.test, False, subject, {})
            inner = outer


def _ends_in_continue(block: cst.BaseSuite) -> bool:
    last: cst.CSTNode = block.body[-1]
    if isinstance(last, cst.SimpleStatementLine):
        last = last.body[-1]
    return isinstance(last, cst.Continue)


def _filtered(listed: FileList | None, filters: list[NameFilter]) -> FileList | None:
    if not filters:
        return listed
    listed = listed or FileList()
    return replace(listed, filters=[*listed.filters, *filters])
