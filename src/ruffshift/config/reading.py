"""Reading config files, within stated limits."""

import os
from collections.abc import Callable

from ruffshift.model import UserError

MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 64

Reader = Callable[[str], bytes | None]
"""The content of a path relative to the root, or None if there is no such file."""


def disk_reader(root: str) -> Reader:
    def read(path: str) -> bytes | None:
        try:
            with open(os.path.join(root, path), "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None

    return read


def read_text(read: Reader, path: str) -> str | None:
    """The text of a config, with its byte-order mark and line ends intact."""
    content = read(path)
    if content is None:
        return None
    if len(content) > MAX_BYTES:
        limit = f"{MAX_BYTES // 2**20} MiB"
        raise UserError(f"is over {limit}, the limit for a config", "Make it smaller.", path)
    if content.count(b"\r") != content.count(b"\r\n"):
        raise UserError("ends a line with a bare CR", "Save it with LF or CRLF.", path)
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        row = content.count(b"\n", 0, error.start) + 1
        raise UserError("is not UTF-8", "Save it as UTF-8.", f"{path}:{row}") from None


def text_of(read: Reader, path: str) -> str:
    """The text of any other file, or nothing. Bytes that are not UTF-8 survive a round trip."""
    return (read(path) or b"").decode(errors="surrogateescape")


def too_deep(path: str) -> UserError:
    return UserError(f"nests more than {MAX_DEPTH} levels deep", "Flatten it.", path)
