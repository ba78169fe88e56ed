"""Reading INI files as the old tools did, and editing them by line."""

import configparser
import re

from ruffshift.config.files import BOM, insert_lines, line_end, line_start, remove_block, splice
from ruffshift.model import UserError

_HEADER = re.compile(rf"^{BOM}?\[([^\r\n]+)\]", re.M)


def parse(text: str, path: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(
        strict=False, inline_comment_prefixes=("#", ";"), allow_no_value=True
    )
    try:
        parser.read_string(text.removeprefix(BOM), path)
    except (configparser.Error, AttributeError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"is not valid INI: {cause}", "Correct it, and try again.", path) from None
    return {
        name: {key: value or "" for key, value in parser.items(name)} for name in parser.sections()
    }


def has_section(text: str, name: str) -> bool:
    return _section(text, name) is not None


def remove_section(text: str, name: str) -> str:
    """Comments just above the next section belong to that one, and stay."""
    while span := _section(text, name):
        text = remove_block(text, *span)
    return text


def set_value(text: str, section: str, key: str, value: str) -> str:
    span = _section(text, section)
    if span is None:
        gap = "\n" if text.strip() else ""
        return insert_lines(text, len(text), f"{gap}[{section}]\n{key} = {value}\n")
    name = re.sub("[-_]", "[-_]", key)
    continued = r"[^\r\n]*(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]+\S[^\r\n]*)*"
    if old := re.compile(rf"^({name}[ \t]*[=:]){continued}", re.M | re.I).search(text, *span):
        return splice(text, old.end(1), old.end(), f" {value}")
    return insert_lines(text, span[1], f"{key} = {value}\n")


def _section(text: str, name: str) -> tuple[int, int] | None:
    headers = list(_HEADER.finditer(text))
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        if header[1] == name:
            limit = following.start() if following else len(text)
            content = re.compile(r"^(?:[ \t]+\S|[^\s#;])", re.M).finditer(
                text, header.start(), limit
            )
            last = max(line.start() for line in content)
            return line_start(text, header.start(1)), line_end(text, last)
    return None
