"""The settings of a tool that ruff does not replace, as they are written."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ruffshift.config import ini, toml
from ruffshift.config.reading import Reader, text_of
from ruffshift.text import row_of

_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")


class WrittenSetting(NamedTuple):
    path: str
    name: str
    value: str  # as it is spelled, less its quotes
    find_row: Callable[[], int | None]


def settings_of(read: Reader, tool: str, own_files: Sequence[str] = ()) -> Iterator[WrittenSetting]:
    """Those in `own_files`, and then those in the files at the root that many tools share."""

    def setting(name: str, value: str, find_row: Callable[[], int | None]) -> WrittenSetting:
        return WrittenSetting(path, name.replace("_", "-"), value.strip("\"'"), find_row)

    for path in (*own_files, *_SHARED_FILES):
        text = text_of(read, path)
        if path not in own_files and tool not in text:
            continue
        if path.endswith(".toml"):
            for entry in toml.statements(text):
                if entry.key[:2] == ("tool", tool) and not entry.is_header:
                    value = text[entry.value_start : entry.value_end]
                    yield setting(entry.key[-1], value, partial(row_of, text, entry.start))
            continue
        for section, values in ini.parse_if_valid(text).items():
            if path in own_files or re.match(rf"(tool[.:])?{tool}", section):
                for name, value in values.items():
                    yield setting(name, value, partial(ini.row_of_key, text, section, name))
