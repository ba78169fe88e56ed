"""Reading config files, within stated limits."""

import os
import re
from collections.abc import Callable, Collection

from ruffshift.model import UserError

MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 64
BOM = "\ufeff"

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


def too_deep(path: str) -> UserError:
    return UserError(f"nests more than {MAX_DEPTH} levels deep", "Flatten it.", path)


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1 or int(text.startswith(BOM))


def line_end(text: str, offset: int) -> int:
    """Just past the line break at or after `offset`."""
    return text.find("\n", offset) + 1 or len(text)


def row_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def splice(text: str, start: int, end: int, new: str = "") -> str:
    """Replace a span. `new` is written with LF, and takes the line ends of `text`."""
    return text[:start] + new.replace("\n", newline_of(text)) + text[end:]


def insert_lines(text: str, offset: int, lines: str) -> str:
    """Insert whole lines at the start of a line, or at an end that may lack its line break."""
    unterminated = text[:offset].removeprefix(BOM)[-1:] not in ("", "\n")
    return splice(text, offset, offset, "\n" * unterminated + lines)


def remove_block(text: str, start: int, end: int) -> str:
    """Remove whole lines, and the blank ones that would be left doubled or dangling."""
    before, after = text[:start], text[end:]
    if not after.strip():
        return re.sub(r"(\n)\s*\n\Z", r"\1", before)
    if re.search(r"\n[ \t\r]*\n\Z", before[-200:]) or not before.removeprefix(BOM):
        after = re.sub(r"\A\s*\n", "", after)
    return before + after


def join(directory: str, path: str) -> str:
    """`path` as seen from the root, given that it is relative to `directory`."""
    joined = os.path.normpath(os.path.join(directory, path)).replace(os.sep, "/")
    return "" if joined == "." else joined


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(path: str) -> list[str]:
    """The directories that hold `path`, nearest first, ending with the root."""
    found = [parent(path)]
    while found[-1]:
        found.append(parent(found[-1]))
    return found


def from_here(root: str, path: str) -> str:
    """A path from the root, as the user would type it in the current directory."""
    return os.path.relpath(os.path.join(root, path)).replace(os.sep, "/")


def common_directory(paths: Collection[str]) -> str:
    return next(d for d in ancestors(min(paths)) if all(within(path, d) for path in paths))


def within(path: str, directory: str) -> bool:
    return not directory or path == directory or path.startswith(f"{directory}/")


def relative_to(path: str, directory: str) -> str:
    """`path` as seen from `directory`, which holds it."""
    return path[len(directory) + 1 :] if directory else path
