"""What detect-secrets finds, which depends on where the lines are split.

It passes over a line such as `x = f(...)`, but not over the lines that this is split into. Its hook
fails on a new finding, and also when one in the baseline has gone.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from ruffshift.config import jsonc
from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import text_of
from ruffshift.model import UserError
from ruffshift.readers import baselines
from ruffshift.readers.pattern import Pattern
from ruffshift.readers.rows import lines_of
from ruffshift.workspace.tree import Tree

TOOL = "detect-secrets"
_ASSIGNS_A_CALL = re.compile(r"[=:!]\s*+[\w.-]++[\[(].*[\])]")
_MAX_CALL_LINE = 1000  # it takes no longer line for a call
_AFTER_AN_ID = re.compile(r"(?i)(?:^(?:my|user)?|_)ids?[^a-z0-9]")
_KEYS = r"(?:api|auth|service|account|db|database|priv|private|client)_?key"
_PASSWORDS = r"(?:db|database|key)_?pass|passw(?:or)?d|pwd|secret"
_NAMED = re.compile(
    rf"""(?i)(?:{_KEYS}|{_PASSWORDS})\w{{0,99}}+["'\]]{{0,2}}\s*+[:=!]++\s*+["'](\w[^"']++)["']"""
)
_KNOWN_SHAPE = re.compile(
    r"://[^\s:/@]++:([^\s:/@{$]++)@|\b((?:AKIA|ASIA|gh[pousr]_|xox[abp]-|[sr]k_live_)[\w-]{16,})"
)
_TOKEN = re.compile(r"""["']([\w+/=\\-]{9,}+)["']""", re.A)
_HEX_BITS, _BASE64_BITS = 3.0, 4.5  # for each character, above which a token looks random


def scanned(tree: Tree) -> Callable[[str], bool] | None:
    """Whether the tool is given a path. None if the repository does not use it."""
    takes = []
    for path in HOOK_FILES:
        text = text_of(tree.read, path)
        if TOOL in text:
            from ruffshift.config.precommit import HookFile  # YAML's parser is slow to import

            with suppress(UserError):  # pre-commit could not read it either
                file = HookFile(path, text)
                takes += [file.path_filter(hook) for hook in file.hooks if TOOL in hook.id]
    has_baseline = False
    excludes = []
    for path in filter(baselines.is_baseline, tree.paths):
        text = text_of(tree.read, path)
        if '"plugins_used"' in text:
            has_baseline = True
            excludes += [Pattern(path, each, bool) for each in _excluded_files(text)]
    if not takes and not has_baseline:
        return None

    def is_scanned(path: str) -> bool:
        if takes and not any(each(path) for each in takes):
            return False
        return not any(exclude.find(path) for exclude in excludes)

    return is_scanned


def _excluded_files(baseline: str) -> Iterator[str]:
    for each in jsonc.parse(baseline)["filters_used"].children:
        if each["path"].string.endswith("should_exclude_file"):
            yield from filter(None, [pattern.string for pattern in each["pattern"].children])


def disturbed(before: str, after: str) -> list[int]:
    """The rows of `before` with a string that it finds in only one of the two texts."""
    old, new = lines_of(before), lines_of(after)
    if _found(set(old).difference(new)) == _found(set(new).difference(old)):
        return []
    differing = _found(old) ^ _found(new)
    return [row for row, line in enumerate(old, 1) if not differing.isdisjoint(_candidates(line))]


def _found(lines: Iterable[str]) -> set[str]:
    found = set()
    for line in lines:
        candidates = _candidates(line)
        if not candidates or "allowlist secret" in line:
            continue
        if len(line) <= _MAX_CALL_LINE and _ASSIGNS_A_CALL.search(line):
            continue
        if named_id := _AFTER_AN_ID.search(line.strip()):
            candidates = _candidates(line.strip()[: named_id.end()]) | _of_known_shape(line)
        found |= candidates
    return found


def _candidates(line: str) -> set[str]:
    if '"' not in line and "'" not in line:
        return set()
    found = {*_NAMED.findall(line), *filter(_looks_random, _TOKEN.findall(line))}
    return {each for each in found if re.search("[A-Za-z]", each)} | _of_known_shape(line)


def _of_known_shape(line: str) -> set[str]:
    return {password or token for password, token in _KNOWN_SHAPE.findall(line)}


def _looks_random(token: str) -> bool:
    shares = [count / len(token) for count in Counter(token).values()]
    bits = -sum(share * math.log2(share) for share in shares)
    if re.fullmatch("[0-9a-fA-F]+", token):
        return bits > _HEX_BITS
    return bits > _BASE64_BITS
