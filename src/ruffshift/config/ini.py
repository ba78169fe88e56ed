"""Reading INI files as the old tools did, and editing them by line."""

import configparser
import re

from ruffshift.model import UserError
from ruffshift.text import BOM, insert_lines, line_end, line_start, remove_block, splice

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


def set_value(text: str, section: str, key: str, value: str | list[str]) -> str:
    """A list is edited item by item, so that the comments in it stay."""
    shown = value if isinstance(value, str) else ", ".join(value)
    span = _section(text, section)
    if span is None:
        gap = "\n" if text.strip() else ""
        return insert_lines(text, len(text), f"{gap}[{section}]\n{key} = {shown}\n")
    name = re.sub("[-_]", "[-_]", key)
    continued = r"[^\r\n]*(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]+\S[^\r\n]*)*"
    old = re.compile(rf"^{name}[ \t]*[=:]({continued})", re.M | re.I).search(text, *span)
    if old is None:
        return insert_lines(text, span[1], f"{key} = {shown}\n")
    new = f" {shown}" if isinstance(value, str) else _with_items(old[1].replace("\r", ""), value)
    return splice(text, old.start(1), old.end(), new)


def _with_items(listed: str, items: list[str]) -> str:
    missing = dict.fromkeys(items)

    def keep(piece: re.Match[str]) -> str:
        missing.pop(piece[1] and piece[1].upper(), None)
        return piece[0] if not piece[1] or piece[1].upper() in items else ""

    listed = re.sub(r"[#;].*|([^\s,#;]+)[ \t]*,?[ \t]*", keep, listed)
    listed = re.sub(r"\n[ \t]+(?=\n|\Z)", "", listed).rstrip()
    if not missing:
        return listed
    if re.search(r"[\n#;]", listed):
        return f"{listed}\n    {', '.join(missing)}"
    return f"{listed.rstrip(',')}{',' * bool(listed)} {', '.join(missing)}"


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
