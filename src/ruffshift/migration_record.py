"""The trailers by which a migration's commits can be known, and made again on another base.

Anyone can write a commit message, so a record holds only data, and is checked as it is read.
"""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ruffshift.model import LINE_LENGTHS, UserError

CONFIG, REFORMAT, BLAME = STEPS = ("config", "reformat", "blame-ignore")
RECORD_TRAILER = "Ruffshift-options"
_STEP_TRAILER = "Ruffshift-step"
_VALUE = r"[^\r\n]*(?:(?<=,)\r?\n[ \t]+[^\r\n]*)*"  # after a comma, it may go on in the next line
# A squash leaves them in the middle of its message, perhaps indented.
_RECORD = re.compile(rf"^[ \t]*{RECORD_TRAILER}:({_VALUE})", re.M)
_STEP = re.compile(rf"^[ \t]*{_STEP_TRAILER}: ({'|'.join(STEPS)}) (\w+)", re.M)
_TRAILER = re.compile(r"\w+(?:-\w+)+: \S|\(cherry picked from ")
_OUR_TRAILER = re.compile(
    rf"^([ \t]*(?:{RECORD_TRAILER}|{_STEP_TRAILER}|Reformatted-with):{_VALUE})\r?\n?", re.M
)
_WIDTH = 72  # what checks of commit messages allow


class Record(NamedTuple):
    """`--verify` is left out on purpose: no command may come from a commit."""

    base: str = ""  # the commit that it was worked out on
    ruff: str | None = None  # the version that it ran
    mends: bool = False  # no old tool was replaced
    quotes: Mapping[str, str] = {}  # by the directory of each config
    held: Sequence[str] = ()  # the files that `--bisect` left alone
    hook: str | None = None  # URL@REV, with no credential
    line_length: int | None = None
    quote_style: str | None = None
    select: str | None = None
    extend_select: str | None = None
    ruff_version: str | None = None
    keep: Sequence[str] = ()
    only: Sequence[str] = ()  # with the earlier stages' directories
    drop_pragmas: bool = False


def _matching(pattern: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value, re.A))


_is_text = _matching(r"[^\0]*")
_is_version = _matching(r"v?\d{1,9}\.\d{1,9}\.\d{1,9}")
_is_quote_style = _matching("single|double|preserve")


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


_CHECKS: dict[str, Callable[[Any], bool]] = {
    "base": _matching("[0-9a-f]{12,64}"),
    "ruff": _is_version,
    "mends": lambda value: value is True,
    "quotes": lambda value: isinstance(value, dict) and all(map(_is_quote_style, value.values())),
    "held": _is_list,
    "hook": _matching(r"[!-~]+"),
    "line_length": lambda value: isinstance(value, int) and value in LINE_LENGTHS,
    "quote_style": _is_quote_style,
    "select": _matching(r"[\w\s,-]*"),
    "extend_select": _matching(r"[\w\s,-]*"),
    "ruff_version": _is_version,
    "keep": _is_list,
    "only": _is_list,
    "drop_pragmas": lambda value: value is True,
}


def has_record(message: str) -> bool:
    return bool(_RECORD.search(message))


def read_record(message: str, commit: str) -> Record:
    """The last one, if several stages were squashed."""
    try:
        data = json.loads(_RECORD.findall(message)[-1])
    except (ValueError, RecursionError):
        data = None
    cause = "is not a JSON object"
    if isinstance(data, dict):
        bad = [name for name in data if name not in _CHECKS or not _CHECKS[name](data[name])]
        if not bad:
            return Record(**data)
        cause = f"has an option or a value that this ruffshift does not take: {bad[0][:40]!r}"
    raise UserError(
        f"the {RECORD_TRAILER} line of commit {commit[:7]} {cause}",
        "If a newer ruffshift wrote it, upgrade. If not, correct it with `git rebase -i`.",
    )


def step_of(message: str) -> str | None:
    found = _STEP.search(message)
    return found[1] if found else None


def is_squash(message: str) -> bool:
    return len(_STEP.findall(message)) > 1


def stamped(
    message: str, step: str, tree: str, record: Record | None, last: Sequence[str] = ()
) -> str:
    """`message` with our trailers, and then those in `last`."""
    prose, ours, others = split(message)
    if record:
        given = {name: value for name, value in record._asdict().items() if value}
        ours.append(_folded(given))
    ours.append(f"{_STEP_TRAILER}: {step} {_digest(prose, tree)}")
    return joined(prose, [*ours, *others, *last])


def _folded(options: Mapping[str, Any]) -> str:
    """Git takes an indented line for the rest of the trailer above it."""
    first, *others = json.dumps(options, separators=(",\n", ": ")).split("\n")
    lines = [f"{RECORD_TRAILER}: {first}"]
    for part in others:
        if len(f"{lines[-1]} {part}") > _WIDTH:
            lines.append("")
        lines[-1] += f" {part}"
    return "\n".join(lines)


def is_as_made(message: str, tree: str) -> bool:
    """Whether a commit still has the files and the words that ruffshift gave it."""
    digests = [digest for _, digest in _STEP.findall(message)]
    return digests == [_digest(split(message).prose, tree)]


def _digest(prose: str, tree: str) -> str:
    words = " ".join([tree, *prose.split()])
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]


class Message(NamedTuple):
    prose: str
    our_trailers: list[str]
    other_trailers: list[str]  # such as `Signed-off-by`


def split(message: str) -> Message:
    ours = _OUR_TRAILER.findall(message)
    lines = _OUR_TRAILER.sub("", message).splitlines()
    others: list[str] = []
    while len(lines) > 1 and (not lines[-1].strip() or _TRAILER.match(lines[-1])):
        if line := lines.pop().strip():
            others.append(line)
    return Message("\n".join(lines) + "\n", ours, others[::-1])


def joined(prose: str, trailers: Sequence[str]) -> str:
    return "\n".join([prose.rstrip(), "", *trailers, ""])
