"""The process that writes to the user's tree, and undoes that unless it is told to keep it.

It runs in a session of its own and listens on a pipe, so however ruffshift dies, the pipe closes
and every file goes back. It runs as a bare script, so it imports nothing of ruffshift.

A journal is a directory: `plan.json`, and for the Nth path `N.old` and `N.new`, where they exist.
Both directions only rename, so neither needs free disk space.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import zlib
from contextlib import suppress
from typing import Any

HEARTBEAT_SECONDS = 0.2


class Journal:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        with open(os.path.join(directory, "plan.json"), encoding="utf-8") as file:
            self.plan: dict[str, Any] = json.load(file)

    def swap_in(self) -> None:
        for number, path, _, after in self._files():
            if after is None:
                os.remove(path)
            else:
                shutil.move(f"{number}.new", path)

    def keep(self) -> None:
        if self.plan["commit"]:
            self._update_index()
            arguments = ("-m", self.plan["reason"], "HEAD", self.plan["commit"], self.plan["head"])
            self._git("update-ref", *arguments)

    def undo(self, whatever_they_hold: bool) -> None:
        """Put back each file that holds our content; with the flag, also ones edited since."""
        for number, path, before, after in self._files():
            now = checksum(read(path))
            if now == before or (now != after and not whatever_they_hold):
                continue
            if now not in (after, None):
                saved = os.path.join(f"{self.directory}-edits", path[len(self.plan["root"]) + 1 :])
                os.makedirs(os.path.dirname(saved), exist_ok=True)
                shutil.move(path, saved)
            if before is not None:
                shutil.move(f"{number}.old", path)
            elif os.path.exists(path):
                os.remove(path)
        if self.plan["commit"]:
            paths = os.fsencode("".join(f"{path}\0" for path in self.plan["files"]))
            from_input = ("--pathspec-from-file=-", "--pathspec-file-nul")
            self._git("reset", "-q", *from_input, stdin=paths, check=False)

    def discard(self) -> None:
        os.remove(os.path.join(self.directory, "plan.json"))
        shutil.rmtree(self.directory, ignore_errors=True)

    def _files(self) -> list[tuple[str, str, int | None, int | None]]:
        root = self.plan["root"]
        return [
            (os.path.join(self.directory, str(number)), os.path.join(root, path), before, after)
            for number, (path, (before, after)) in enumerate(self.plan["files"].items())
        ]

    def _update_index(self) -> None:
        """From the commit, not from the files: the user's check may have edited one."""
        listing = self._git("diff-tree", "-r", "-z", self.plan["head"], self.plan["commit"])
        fields = listing.split(b"\0")[:-1]
        changes = (
            (record.split(), path) for record, path in zip(fields[::2], fields[1::2], strict=True)
        )
        entries = b"".join(b"%b %b\t%b\0" % (r[1], r[3], path) for r, path in changes)
        self._git("update-index", "-z", "--index-info", stdin=entries)
        self._git("update-index", "-q", "--refresh", check=False)

    def _git(self, *arguments: str, stdin: bytes = b"", check: bool = True) -> bytes:
        command = ["git", "--literal-pathspecs", *arguments]
        done = subprocess.run(command, cwd=self.plan["root"], input=stdin, capture_output=True)
        if done.returncode and check:
            raise OSError(done.stderr.decode(errors="replace").strip())
        return done.stdout


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def checksum(content: bytes | None) -> int | None:
    return None if content is None else zlib.crc32(content) << 32 | len(content)


def _show_signs_of_life(directory: str) -> None:
    """So that another run can tell this journal from one that a power cut left."""
    with suppress(OSError):
        while True:
            os.utime(directory)
            time.sleep(HEARTBEAT_SECONDS)


def main(directory: str) -> int:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_show_signs_of_life, args=[directory], daemon=True).start()
    journal = Journal(directory)
    kept = False
    try:
        journal.swap_in()
        os.write(sys.stdout.fileno(), b"written\n")
        if sys.stdin.readline().strip() == "keep":
            journal.keep()
            kept = True
    finally:
        if not kept:
            journal.undo(whatever_they_hold=True)
        journal.discard()
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1]))
    except OSError as error:
        sys.exit(str(error))
