"""What a guard tells the pipeline: a place that the formatter must leave as it is."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Harm(NamedTuple):
    """The formatter changed something that a tool or the program reads."""

    offset: int | None  # in the text before; None if the whole file must stay
    reason: str  # completes "kept its layout: ..."


class KeptLayout(NamedTuple):
    path: str
    row: int  # before the reformat
    reason: str


Guard = Callable[[str, str, str], Iterable[Harm]]
"""Given a path and its text before and after the formatter, what was harmed.

The text before holds none of the `fmt:` markers that its harms have added; the text after does. A
guard is also asked about each lint fix and rewrite, which a harm refuses. A harm in a notebook or
in Markdown leaves the whole file alone.

Every changed file passes through each guard, so a guard starts with a quick test of the text.
"""
