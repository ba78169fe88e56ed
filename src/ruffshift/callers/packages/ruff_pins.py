"""Where a repository pins ruff, and which version it installs if no hook names one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ruffshift.callers import files
from ruffshift.callers.formats import yaml_scalars
from ruffshift.callers.formats.fragments import whole
from ruffshift.callers.hooks import precommit
from ruffshift.callers.kinds import actions
from ruffshift.callers.kinds.docs import DOCS
from ruffshift.callers.names import names_in
from ruffshift.callers.packages import requirement_files
from ruffshift.callers.packages.requirement_list import Purpose, RequirementList
from ruffshift.config.pin import WrittenPin, exact, is_lock, may_install, written_pins
from ruffshift.config.reading import text_of
from ruffshift.config.yaml_nodes import Node
from ruffshift.legacy.settings import Setting, approximated
from ruffshift.obtain import installed
from ruffshift.paths import name_of
from ruffshift.ruff import Ruff, release
from ruffshift.source.source import Span
from ruffshift.text import row_of
from ruffshift.workspace.tree import Tree

_DIGEST = re.compile(r"[\w.-]*@sha256:")


class RuffPin(NamedTuple):
    version: str
    path: str
    is_exact: bool  # otherwise a range allows it, and not the newest


class HeldPin(NamedTuple):
    path: str
    row: int | None
    written: WrittenPin
    why_it_stays: str = ""  # when the others move


@lru_cache(maxsize=1)
def find(tree: Tree) -> RuffPin | None:
    """None if it gets the newest. `tree` must not change."""
    for path, wanted in _requirements(tree):
        if version := exact(wanted):
            return RuffPin(version, path, is_exact=True)
        newest = installed().version
        version = _newest_allowed(wanted, newest)
        if version not in (None, newest):
            return RuffPin(str(version), path, is_exact=False)
    return None


def version_jump(tree: Tree, ruff: Ruff) -> list[Setting]:
    """The report's title names the version of ruff's hook. This is for any other pin."""
    pin = find(tree)
    if pin is None or pin.version == ruff.version or tree.pin(unknown_ok=True):
        return []
    outcome = approximated(f"it is now {ruff.version}, whose rules and layout differ")
    return [Setting("ruff", "version", pin.version, pin.path, outcome)]


def every_pin(tree: Tree, with_examples: bool = False) -> list[HeldPin]:
    """All but the hooks' revs and `required-version`. `tree` must not change.

    The examples are the commands in docs, and in Python programs of any other name.
    """
    lists = requirement_files.every_list(tree)
    listing = {listed.path for listed in lists}
    staying = {**_tried_side_by_side(lists), **_shipped(tree, lists)}
    pins = []
    for path in sorted(tree.paths, key=_depth):
        is_set_up = path in listing or _is_set_up(tree, path)
        may_hold_one = is_set_up or (with_examples and files.kinds_of(tree, path))
        if not may_hold_one or tree.is_link(path) or "ruff" not in names_in(tree, path):
            continue
        text = text_of(tree.read, path)
        written = _pins_in(path, text)
        if not written or precommit.is_left_alone(tree, path):
            continue
        if not is_set_up:
            written = _in_commands(tree, path, text, written)
        for pin in written:
            row = row_of(text, pin.start)
            reasons = [why for (at, span), why in staying.items() if at == path and _has(span, pin)]
            if _has_a_checksum(text, pin):
                reasons.append("its checksum must change with it")
            pins.append(HeldPin(path, row, pin, "".join(reasons[:1])))
    return pins


def _is_set_up(tree: Tree, path: str) -> bool:
    """A text file, or one with no suffix, may as well be a log or a changelog."""
    if not may_install(path):
        return False
    if path.endswith((".txt", ".in")) or "." not in name_of(path):
        return any(kind is not DOCS for kind in files.kinds_of(tree, path))
    return True


def _pins_in(path: str, text: str) -> list[WrittenPin]:
    by_end = {pin.end: pin for pin in written_pins(path, text)}
    for step in actions.ruff_steps(text):
        pin = _version_of(text, step)
        if re.match(r"[<>=~^ ]*\d", pin.wanted):
            by_end.setdefault(pin.end, pin)
    return sorted(by_end.values(), key=lambda pin: pin.start)


def _version_of(text: str, step: Node) -> WrittenPin:
    fragment = yaml_scalars.fragment(text, step["with"]["version"])
    if fragment.text.startswith("v"):
        fragment = fragment.part(1, len(fragment.text))
    return WrittenPin(fragment.text, *whole(fragment))


def _has_a_checksum(text: str, pin: WrittenPin) -> bool:
    """Ruff's action can be given one, and an image can be named with its digest."""
    steps = [step for step in actions.ruff_steps(text) if step["with"]["checksum"]]
    if any(_version_of(text, step).end == pin.end for step in steps):
        return True
    return bool(_DIGEST.match(text, pin.end))


def _in_commands(tree: Tree, path: str, text: str, pins: Sequence[WrittenPin]) -> list[WrittenPin]:
    file = files.CallerFile(path, files.kinds_of(tree, path))
    spans = []
    for command in files.all_commands(tree, file, text):
        if not (command.is_for_users or command.only_prints):
            spans += [word.span for word in command.words]
    return [pin for pin in pins if any(_has(span, pin) for span in spans)]


def _has(span: Span, pin: WrittenPin) -> bool:
    return span.start <= pin.start < span.end


def _shipped(tree: Tree, lists: Sequence[RequirementList]) -> dict[tuple[str, Span], str]:
    """Without a hook, such a requirement is also how the team gets its ruff, and so it moves."""
    shipped = {}
    for listed in lists:
        for item in listed.items:
            if item.name == "ruff" and listed.purpose is Purpose.RUN_TIME:
                shipped[listed.path, item.span] = "the package's users get it too"
    if shipped and any(each.ruff_hooks for each in precommit.all_hook_files(tree)):
        return shipped
    return {}


def _tried_side_by_side(lists: Sequence[RequirementList]) -> dict[tuple[str, Span], str]:
    """A file that asks for one version under one condition, and another under the next."""
    by_path = defaultdict(list)
    for listed in lists:
        for item in listed.items:
            if item.name == "ruff" and (item.condition or item.marker):
                by_path[listed.path].append(item)
    found = {}
    for path, items in by_path.items():
        if len({item.text.partition(";")[0].strip() for item in items}) > 1:
            for item in items:
                found[path, item.span] = "its file chooses among several versions"
    return found


def _requirements(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each with its file. A lock file comes first, since it says what is really installed."""
    for pin in sorted(every_pin(tree), key=lambda pin: not is_lock(pin.path)):
        yield pin.path, pin.written.wanted


def _depth(path: str) -> int:
    return path.count("/")


def _newest_allowed(wanted: str, newest: str) -> str | None:
    """A release of the newest series in a range. Within a series, the rules stay the same."""
    named = re.findall(r"\d+\.\d+\.\d+", wanted)
    allowed = as_specifiers(wanted)
    if allowed is None:
        return None
    series = [f"0.{minor}.0" for minor in range(release(newest)[1] + 1)]
    # For a bound such as `<0.5.3`.
    before = [f"{a}.{b}.{patch - 1}" for a, b, patch in map(release, named) if patch]
    return max(allowed.filter([newest, *named, *before, *series]), key=release, default=None)


def as_specifiers(wanted: str) -> SpecifierSet | None:
    """Poetry's `^0.1.2` and `~0.1`, conda's `=0.1` and an action's `0.1.x` allow one series."""
    wanted = f"=={exact(wanted)}" if exact(wanted) else wanted.strip()
    wanted = re.sub(r"^[\^~=]?((\d+\.\d+)(\.\d+)?)(\.[*x])?$", r">=\1,==\2.*", wanted)
    try:
        return SpecifierSet(wanted)
    except InvalidSpecifier:
        return None


def allows(wanted: str, version: str) -> bool:
    """A range that cannot be read is the team's own business."""
    allowed = as_specifiers(wanted)
    return allowed is None or allowed.contains(version)
