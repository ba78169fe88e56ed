"""Steps on the user's files that mean the same on every system, and keep owners and modes."""

import errno
import hashlib
import os
import shutil
import stat
from contextlib import suppress
from typing import NamedTuple


class Content(NamedTuple):
    """What stands at a path: a file, a symbolic link, or a directory with no file in it."""

    kind: str
    data: bytes = b""
    is_executable: bool | None = None  # None keeps the mode that the file has

    @property
    def fingerprint(self) -> str:
        return f"{self.kind} {hashlib.sha256(self.data).hexdigest()}"


EMPTY_DIRECTORY = Content("directory")


def fingerprint(content: Content | None) -> str | None:
    return None if content is None else content.fingerprint


def fingerprint_at(path: str) -> str | None:
    return fingerprint(content_at(path))


def content_at(path: str) -> Content | None:
    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return Content("link", os.fsencode(os.readlink(path)))
    if stat.S_ISDIR(mode):
        for name in os.listdir(path):
            if content_at(os.path.join(path, name)) != EMPTY_DIRECTORY:
                return Content("directory", b"with files")
        return EMPTY_DIRECTORY
    with open(path, "rb", buffering=0) as file:
        return Content("file", file.read(), bool(mode & stat.S_IXUSR))


def write_file(
    path: str, data: bytes, must_reach_disk: bool = False, is_executable: bool = False
) -> None:
    mode = 0o777 if is_executable else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        if must_reach_disk:
            file.flush()
            os.fsync(file.fileno())


def keeps_mode(path: str, new: Content) -> bool:
    """Git knows only the run bit. Unless that changes, a private file must stay private."""
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    return new.is_executable in (None, bool(os.stat(path).st_mode & stat.S_IXUSR))


def copy_file(source: str, target: str) -> None:
    shutil.copy2(source, target, follow_symlinks=False)
    copy_owner(source, target)


def copy_owner(source: str, target: str) -> None:
    """Run by root, the files must stay their user's. A new one takes after its folder."""
    while not os.path.lexists(source):
        source = os.path.dirname(source)
    theirs, ours = os.lstat(source), os.lstat(target)
    if (theirs.st_uid, theirs.st_gid) != (ours.st_uid, ours.st_gid):  # on Windows, all are 0
        owner = theirs.st_uid if os.geteuid() == 0 else -1
        with suppress(PermissionError):
            os.lchown(target, owner, theirs.st_gid)


def rename(source: str, target: str) -> None:
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _move_to_other_device(source, target)


def _move_to_other_device(source: str, target: str) -> None:
    """The git directory of a linked work tree can be on another one."""
    if os.path.isdir(source) and not os.path.islink(source):
        shutil.move(source, target)
        return
    copy = f"{target}.ruffshift"
    try:
        copy_file(source, copy)
        os.replace(copy, target)
        copy = target
        os.remove(source)
    except OSError:
        with suppress(FileNotFoundError):
            os.remove(copy)
        raise


def put_in_free_place(source: str, target: str) -> None:
    """Raises FileExistsError rather than replace anything. Only a link does that in one step."""
    if stat.S_ISREG(os.lstat(source).st_mode):
        with suppress(OSError):  # some file systems have no hard links
            os.link(source, target)
        if is_same(source, target):
            os.remove(source)
            return
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
    rename(source, target)


def is_same(one: str, other: str) -> bool:
    try:
        return os.path.samestat(os.lstat(one), os.lstat(other))
    except (FileNotFoundError, NotADirectoryError):
        return False
