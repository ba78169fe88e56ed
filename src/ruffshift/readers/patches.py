"""Tracked patches, which apply only while the lines that they quote stay as they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FILE = re.compile(r"""(?:---|\+\+\+) "?(?:[ab]/|\./)?([^\t"]+)""")
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")


class Hunk(NamedTuple):
    patch: str
    target: str
    lines: str  # before the patch or after it: a patch may also record what was done to a copy

    def is_lost(self, path: str, before: str, after: str) -> bool:
        """A patch is applied from some folder, with some of its own folders stripped."""
        ending = "/".join(self.target.split("/")[-2:])
        if not f"/{path}".endswith(f"/{ending}") and not ending.endswith(f"/{path}"):
            return False
        return self._is_in(before) and not self._is_in(after)

    def _is_in(self, text: str) -> bool:
        return f"\n{self.lines}" in "\n" + text.replace("\r\n", "\n") + "\n"


def is_patch(path: str) -> bool:
    return path.endswith((".patch", ".diff")) or "debian/patches/" in path


def hunks(path: str, text: str) -> Iterator[Hunk]:
    target = ""
    lines = iter(text.replace("\r\n", "\n").split("\n"))
    for line in lines:
        if (named := _FILE.match(line)) and named[1] != "/dev/null":
            target = named[1].rstrip()
        elif header := _HUNK.match(line):
            for side in _sides(lines, int(header[1] or 1), int(header[2] or 1)):
                if side.strip():
                    yield Hunk(path, target, side)


def _sides(lines: Iterator[str], old_count: int, new_count: int) -> tuple[str, str]:
    old: list[str] = []
    new: list[str] = []
    for line in lines:
        if line[:1] in (" ", "", "-"):
            old.append(f"{line[1:]}\n")
        if line[:1] in (" ", "", "+"):
            new.append(f"{line[1:]}\n")
        if len(old) >= old_count and len(new) >= new_count:
            break
    return "".join(old), "".join(new)
