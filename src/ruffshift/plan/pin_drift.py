"""Pins of ruff that name different versions, as they do once a bot has bumped one of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruffshift.config import pin
from ruffshift.config.reading import MAX_BYTES, text_of
from ruffshift.paths import CONFIG_NAMES, name_of
from ruffshift.ruff import OLDEST, release
from ruffshift.workspace.tree import Tree


class Pin(NamedTuple):
    path: str
    row: int | None
    wanted: str  # a version, or a range


class PinDrift(NamedTuple):
    pins: Sequence[Pin]
    version: str  # the newest, which the others are to join
    command: str = "ruffshift ignore"


def find(tree: Tree) -> PinDrift | None:
    """`tree` must not change. Nothing is parsed unless the files seem to disagree."""
    if len(set(_at_a_glance(tree))) < 2:
        return None
    from ruffshift.callers.packages.ruff_pins import allows

    pins = every_pin(tree)
    newest = max(filter(None, (pin.exact(each.wanted) for each in pins)), key=release, default="")
    if release(newest) < release(OLDEST) or all(allows(each.wanted, newest) for each in pins):
        return None
    ranges = [each for each in pins if not pin.exact(each.wanted) and allows(each.wanted, newest)]
    return PinDrift([each for each in pins if each not in ranges], newest)


def every_pin(tree: Tree) -> list[Pin]:
    """Those that are meant to agree."""
    from ruffshift.callers.hooks import precommit
    from ruffshift.callers.packages import ruff_pins

    pins = []
    for hook_file in precommit.all_hook_files(tree):
        for hook in hook_file.ruff_hooks:
            if not hook.is_local and (version := hook_file.version(hook)):
                pins.append(Pin(hook_file.path, None, version))
    for held in ruff_pins.every_pin(tree):
        if not held.why_it_stays:
            pins.append(Pin(held.path, held.row, _plain(held.written.wanted)))
    pins += [each for each in _required(tree) if not precommit.is_left_alone(tree, each.path)]
    return list(dict.fromkeys(pins))


def _required(tree: Tree) -> Iterator[Pin]:
    paths = [path for path in tree.paths if name_of(path) in CONFIG_NAMES]
    paths = [path for path in paths if b"required-version" in (tree.read(path) or b"")]
    for config in tree.configs.among(paths):
        if required := config.own("required-version"):
            yield Pin(config.path, None, _plain(str(required)))


def _at_a_glance(tree: Tree) -> Iterator[str]:
    """It may give more than `every_pin` does."""
    for path in filter(pin.may_install, tree.paths):
        content = tree.read(path) or b""
        if len(content) > MAX_BYTES or b"ruff" not in content.lower():
            continue
        text = text_of(tree.read, path)
        yield from map(_plain, pin.asked_for(path, text))
        yield from pin.hook_revs(text)
    for required in _required(tree):
        yield required.wanted


def _plain(wanted: str) -> str:
    return pin.exact(wanted) or wanted.strip()
