"""Remembering which fixes were tried in vain, so that `status` does not suggest them again.

The note lives in the git directory, and holds for one content of a file only.
"""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress

from ruffshift.config.files import disk_reader
from ruffshift.git.repo import Repo
from ruffshift.model import Finding

# Ruff calls these fixes safe, but they delete an import, which may be there for its side effect.
_DELETE_IMPORTS = ("F401", "F811", "UP010", "UP029")
LONG_LINE = "E501"
SAFE, UNSAFE, BY_HAND = "safe", "unsafe", "by hand"
_NOTE = "ruffshift-tried"


class Attempts:
    def __init__(self, repo: Repo) -> None:
        self._path = os.path.join(repo.git_dir, _NOTE)
        self._read = disk_reader(repo.root)
        self._failed = set((disk_reader(repo.git_dir)(_NOTE) or b"").decode().split())
        self._digests: dict[str, int] = {}

    def effort(self, finding: Finding, remember: bool = True) -> str:
        """What it is expected to take to clear a finding."""
        effort = SAFE if finding.code == LONG_LINE else finding.fix or BY_HAND
        effort = UNSAFE if effort == SAFE and finding.code in _DELETE_IMPORTS else effort
        if remember and self._failed and self._key(finding, effort) in self._failed:
            return BY_HAND
        return effort

    def record(self, left: Iterable[Finding], unsafe: bool, save: bool = True) -> None:
        """`left` survived an attempt, in the files as they now are."""
        self._digests.clear()
        efforts = ((finding, self.effort(finding)) for finding in left)
        keys = {self._key(f, e) for f, e in efforts if e == SAFE or (e == UNSAFE and unsafe)}
        self._failed |= keys
        if keys and save:
            with suppress(OSError), open(self._path, "a", encoding="utf-8") as file:
                file.writelines(f"{key}\n" for key in sorted(keys))

    def _key(self, finding: Finding, effort: str) -> str:
        if finding.path not in self._digests:
            self._digests[finding.path] = zlib.crc32(self._read(finding.path) or b"")
        return f"{self._digests[finding.path]:08x}:{finding.code}:{effort}"
