"""What a command allows the pipeline to do."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ruffshift.config.ruff_config import selects
from ruffshift.model import Finding
from ruffshift.reformat.checkers import Checkers
from ruffshift.reformat.harm import Guard
from ruffshift.reformat.import_guard import SortGuard

# Their safe fixes touch only white space, comments and spelling. The proof holds them to that.
_KEEP_THE_TREE = (
    *("COM812", "COM819", "D201", "D202", "D204", "D211", "E1", "E2", "E3", "E502", "E703"),
    *("ISC001", "Q", "RUF100", "RUF101", "UP009", "UP025", "UP034", "UP039", "W2", "W3", "W605"),
)

Rewriter = Callable[[Mapping[str, Collection[int]]], Sequence[tuple[str, bool]]]
"""Given the over-long rows by path: each file's new text, and whether its tree is the same."""

Risk = Callable[[Finding, bytes], str | None]
"""Given a finding and the content of its file: why its fix is left for a person, if it is."""


def keeps_the_tree(finding: Finding) -> bool:
    return any(selects(selector, finding.code) for selector in _KEEP_THE_TREE)


def _always(_: object) -> bool:
    return True


def _never(_: object) -> bool:
    return False


@dataclass(frozen=True)
class Policy:
    """What a command allows. Ruff's config still decides which files each step sees."""

    fixes: Callable[[Finding], bool] = keeps_the_tree
    deletes_imports: Callable[[Finding], bool] = _never
    unsafe: bool = False
    sorts: Callable[[str], bool] = _always
    sorts_in_doubt: Callable[[str], bool] = _never  # even if modules then load in another order
    formats: Callable[[str], bool] = _always
    format_every_file: bool = True  # lay out every file, not only those that get a fix
    drop_pragmas: bool = False
    shorten: Rewriter | None = None
    readers: Sequence[Guard] | None = None  # in place of `reader_guards` for the sandbox
    risk: Risk | None = None  # likewise, of its `FixRisks`
    sort_guard: SortGuard | None = None  # likewise, in place of its `ImportGuard`
    checkers: Checkers | None = None  # and of its `Checkers`
    on_settled: Callable[[Mapping[str, str]], object] | None = None  # given likely results
    left_alone: Mapping[str, str] = field(default_factory=dict)  # only checked; to the reason
