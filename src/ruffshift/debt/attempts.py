"""Remembering which fixes were tried in vain, so that `status` does not suggest them again.

The note lives in the git directory, and holds for one content of a file only.
"""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from ruffshift.config.reading import disk_reader
from ruffshift.git.repo import Repo
from ruffshift.model import LONG_LINE, Finding

# Ruff calls these fixes safe, but they delete an import, which may be there for its side effect.
_DELETE_IMPORTS = ("F401", "F811", "UP010", "UP029")
SAFE, UNSAFE, BY_HAND = "safe", "unsafe", "by hand"
_NOTE = "ruffshift-tried"


class Attempts:
    def __init__(self, repo: Repo) -> None:
        self._path = os.path.join(repo.git_dir, _NOTE)
        read = disk_reader(repo.root)
        self._content = lru_cache(maxsize=1)(lambda path: read(path) or b"")
        self._failed = set((disk_reader(repo.git_dir)(_NOTE) or b"").decode().split())

    def effort(self, finding: Finding, remember: bool = True) -> str:
        """What it is expected to take to clear a finding. Without `remember`, at best."""
        can_shorten = finding.code == LONG_LINE and not (
            remember and self._is_in_a_text_block(finding)
        )
        effort = SAFE if can_shorten else finding.fix or BY_HAND
        effort = UNSAFE if effort == SAFE and finding.code in _DELETE_IMPORTS else effort
        if remember and self._failed and self._key(finding, effort) in self._failed:
            return BY_HAND
        return effort

    def record(self, left: Iterable[Finding], unsafe: bool, save: bool = True) -> None:
        """`left` survived an attempt, in the files as they now are."""
        self._content.cache_clear()
        efforts = ((finding, self.effort(finding)) for finding in left)
        keys = {self._key(f, e) for f, e in efforts if e == SAFE or (e == UNSAFE and unsafe)}
        self._failed |= keys
        if keys and save:
            with suppress(OSError), open(self._path, "a", encoding="utf-8") as file:
                file.writelines(f"{key}\n" for key in sorted(keys))

    def _is_in_a_text_block(self, finding: Finding) -> bool:
        """No rewrite touches a notebook or a triple-quoted string. A count is near enough."""
        above = b"\n".join(self._content(finding.path).split(b"\n", finding.row)[: finding.row - 1])
        return bool(finding.cell or above.count(b'"""') % 2)

    def _key(self, finding: Finding, effort: str) -> str:
        return f"{zlib.crc32(self._content(finding.path)):08x}:{finding.code}:{effort}"
