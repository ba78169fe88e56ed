"""Editing TOML by splicing text, so that no other line changes.

tomlkit puts a new table in the wrong place under dotted keys, reorders arrays of tables, and
takes minutes over thousands of keys. Each edit here is parsed again and compared with the data
that it was meant to give.
"""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from ruffshift.config import toml
from ruffshift.config.toml import Key, Table, TomlEntry
from ruffshift.model import UserError
from ruffshift.text import (
    BOM,
    insert_lines,
    line_end,
    line_start,
    past_comments,
    remove_block,
    splice,
    with_own_comments,
)

_ONE_LINE_WIDTH = 88
_INDENT = "    "
_LAST_TABLES = ("per-file-ignores", "extend-per-file-ignores")  # they can run to many pages


class NewKey(NamedTuple):
    name: str
    value: Any
    comment: str


def set_value(text: str, path: str, key: Key, value: Any, comment: str = "") -> str:
    """A new key gets `comment` beside it, or above it if that has a line break."""
    text = _open_inline_tables(text, path, key[:-1])
    own = _find(text, key)
    if not own:
        return add_keys(text, path, key[:-1], [NewKey(key[-1], value, comment)])
    edited = _with_value(text, own, _layout(key[-1], value))
    return _checked(
        text, edited, path, lambda data: _table(data, key[:-1]).update({key[-1]: value})
    )


def add_keys(text: str, path: str, table: Key, keys: Sequence[NewKey]) -> str:
    """Each edit reads the whole text again, so many keys are added in one."""
    lines = []
    for name, value, comment in keys:
        line = f"{toml.render_key([name])} = {_layout(name, value)}"
        if "\n" in line and comment:
            comment += "\n"
        lines += _with_comment([line], comment)
    values = {name: value for name, value, _ in keys}
    edited = add_lines(text, path, table, lines)
    return _checked(text, edited, path, lambda data: _table(data, table).update(values))


def _with_value(text: str, entry: TomlEntry, new: str) -> str:
    """A comment above or beside a number often repeats it, and must stay true."""
    old = text[entry.value_start : entry.value_end]
    if not (old.isdigit() and new.isdigit()):
        return splice(text, entry.value_start, entry.value_end, new)
    start = line_start(text, entry.start)
    above = line_start(text, max(start - 1, 0))
    if text[above:start].lstrip().startswith("#"):
        start = above
    number = re.compile(rf"(?<![\w./-]){old}(?!\w|[./-]\w)")
    return text[:start] + number.sub(new, text[start : entry.end]) + text[entry.end :]


def append(
    text: str, path: str, key: Key, items: Sequence[Any], comment: str = "", tidy: bool = True
) -> str:
    """Add `items` to an array, which need not exist.

    A `comment` goes beside each one, or once above them if it has a line break. Without `tidy`
    no other item moves, so that taking these out again gives the text that there was.
    """
    if not items:
        return text
    present = toml.lookup(toml.parse(text, path), key)
    is_empty = not present and "#" not in _value_text(text, key)
    if is_empty and not comment:
        return set_value(text, path, key, list(items))
    if tidy and len(items) == 1 and "\n" not in comment and present is None:
        return set_value(text, path, key, list(items), comment)
    if is_empty:
        text = set_value(text, path, key, [])
    text = _open_inline_tables(text, path, key[:-1])
    array = _find(text, key)
    if array is None or text[array.value_start] != "[":
        raise UserError(f"{'.'.join(key)} is not a list", "Make it one.", path)
    spans = array_items(text, array)
    rendered = [toml.render(item) for item in items]
    addition = f", {', '.join(rendered)}"
    room = _ONE_LINE_WIDTH - (array.value_end - array.start)
    is_one_line = "\n" not in text[array.value_start : array.value_end]
    has_comment = comment or (len(spans) == 1 and array.comments)
    if tidy and spans and is_one_line and (has_comment or 0 <= room < len(addition)):
        return append(_one_item_a_line(text, array, spans), path, key, items, comment)
    if comment or _starts_line(text, array.value_end - 1):
        lines = _with_comment([f"{item}," for item in rendered], comment)
        if tidy and _ends_under_a_comment(text, array):
            lines = _set_apart(rendered, comment)
        edited = _append_lines(text, array, spans, lines)
    else:
        edited = splice(text, spans[-1][1], spans[-1][1], addition)
    return _checked(text, edited, path, lambda data: toml.lookup(data, key).extend(items))


def _one_item_a_line(text: str, array: TomlEntry, spans: list[tuple[int, int]]) -> str:
    """The comment beside the array stays with the items that it was about."""
    margin = text[line_start(text, array.start) : array.start]
    lines = [f"{text[start:end]}," for start, end in spans]
    comment = "".join(array.comments).lstrip("# ")
    if comment and len(lines) > 1:
        comment += "\n"
    body = "".join(f"{margin}{_INDENT}{line}\n" for line in _with_comment(lines, comment))
    end = len(text[: array.end].rstrip("\r\n"))
    return splice(text, array.value_start, end, f"[\n{body}{margin}]")


def _ends_under_a_comment(text: str, array: TomlEntry) -> bool:
    """Whether a new last item would seem to be what a comment on a line of its own is about."""
    for line in reversed(text[array.value_start : array.value_end].splitlines()):
        if not line.strip():
            return False
        if line.lstrip().startswith("#"):
            return True
    return False


def _set_apart(rendered: Sequence[str], comment: str) -> list[str]:
    lines = [f"{item}," for item in rendered]
    if comment:
        return _with_comment(lines, f"{comment}\n")
    return ["", *lines]


def _append_lines(
    text: str, array: TomlEntry, spans: list[tuple[int, int]], lines: Sequence[str]
) -> str:
    indent = _INDENT
    if spans and _starts_line(text, spans[-1][0]):
        indent = text[line_start(text, spans[-1][0]) : spans[-1][0]]
    close = at = array.value_end - 1
    if _starts_line(text, close):
        at = line_start(text, close)
    edited = insert_lines(text, at, "".join(f"{indent}{line}".rstrip() + "\n" for line in lines))
    if spans:
        last = spans[-1][1]
        if not any(piece[0] == "," for piece, _ in toml.pieces(text[:close], last)):
            edited = splice(edited, last, last, ",")
    return edited


def _with_comment(lines: Sequence[str], comment: str) -> list[str]:
    comment = re.sub(r"[\x00-\x09\x0b-\x1f\x7f]", " ", comment)  # TOML forbids them
    if "\n" in comment:
        return [*(f"# {line}" for line in comment.split("\n") if line), *lines]
    if comment:
        return [f"{line}  # {comment}" for line in lines]
    return list(lines)


def _starts_line(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip()


def remove_items(text: str, path: str, key: Key, indexes: Collection[int]) -> str:
    """Take items out of an array, each with its line if it has one to itself."""
    text = edited = _open_inline_tables(text, path, key[:-1])
    for index in sorted(indexes, reverse=True):
        own = _find(edited, key)
        assert own is not None
        spans = array_items(edited, own)
        start, end = spans[index]
        rest = edited[end : line_end(edited, end)].partition("#")[0].strip()
        if rest in ("", ",") and _starts_line(edited, start):
            start, end = line_start(edited, start), line_end(edited, end)
        elif rest.startswith(","):
            end = len(edited) - len(edited[edited.index(",", end) + 1 :].lstrip(" "))
        elif index and "#" not in edited[spans[index - 1][1] : start]:
            start = spans[index - 1][1]
        edited = splice(edited, start, end)

    def drop(data: Table) -> None:
        array = toml.lookup(data, key)
        array[:] = [item for index, item in enumerate(array) if index not in indexes]

    return _checked(text, edited, path, drop)


def delete(text: str, path: str, key: Key) -> str:
    """Remove a key, or a table with all that it holds and the comments that are about it."""
    text = edited = _open_inline_tables(text, path, key[:-1])
    spans: list[list[int]] = []
    for statement in toml.statements(text):
        if statement.key[: len(key)] != key:
            continue
        if statement.is_header or len(statement.table) < len(key):
            spans.append([line_start(text, statement.start), statement.end])
        else:
            spans[-1][1] = statement.end
    for start, end in reversed(spans):
        if edited[start:end].lstrip().startswith("["):
            start, end = with_own_comments(edited, start, end, key[-1])
        edited = remove_block(edited, start, end)
    return _checked(text, edited, path, lambda data: _table(data, key[:-1]).pop(key[-1], None))


def without_empty_header(text: str, table: Key) -> str:
    """Drop a table's header if nothing is under it, unless it alone makes the file a config."""
    found = toml.statements(text)
    own = [statement for statement in found if statement.key[: len(table)] == table]
    if len(own) != 1 or not own[0].is_header or own[0].comments:
        return text
    same_tool = [statement for statement in found if statement.key[:2] == table[:2]]
    if table[0] != "tool" or same_tool != own:
        return remove_block(text, line_start(text, own[0].start), own[0].end)
    return text


def add_lines(text: str, path: str, table: Key, lines: Sequence[str]) -> str:
    """Add ready-made `key = value` lines to a table, wherever and however it is defined."""
    text = _open_inline_tables(text, path, table)
    everything = toml.statements(text)
    # Its header and keys, or the dotted keys that define it from further up.
    members = [
        statement
        for statement in everything
        if statement.key[: len(table)] == table and len(statement.table) <= len(table)
    ]
    if members:
        dotted = toml.render_key(table[len(members[-1].table) :])
        indent = text[line_start(text, members[-1].start) : members[-1].start]
        body = ""
        for line in lines:
            if dotted and not line.startswith("#"):
                line = f"{dotted}.{line}"
            body += f"{indent}{line}\n"
        return insert_lines(text, members[-1].end, body)
    body = "".join(f"{line}\n" for line in lines)
    if table:
        return _add_table(text, everything, table, body)
    start = line_start(text, 0)
    if everything:
        body += "\n"
    heading = past_comments(text, start)  # such as a licence, or the name of a schema
    if heading > start:
        body = f"\n{body.rstrip()}\n"
    return insert_lines(text, heading, body)


def _add_table(text: str, everything: Sequence[TomlEntry], table: Key, body: str) -> str:
    block = f"[{toml.render_key(table)}]\n{body}"
    # A table goes before those inside it.
    for index, statement in enumerate(everything):
        if statement.key[: len(table)] != table:
            continue
        if index == 0:
            start, _ = with_own_comments(text, line_start(text, statement.start), len(text), "")
            return insert_lines(text, start, f"{block}\n")
        return insert_lines(text, past_comments(text, everything[index - 1].end), f"\n{block}")
    if text.removeprefix(BOM).strip():
        block = f"\n{block}"
    return insert_lines(text, _end_of_nearest_relative(text, everything, table), block)


def array_items(text: str, array: TomlEntry) -> list[tuple[int, int]]:
    """The span of each item."""
    spans: list[tuple[int, int]] = []
    open_item = False
    for piece, depth in toml.pieces(text[: array.value_end - 1], array.value_start + 1):
        if piece[0] == "," and not depth:
            open_item = False
        elif piece[0][0] not in "#\n":
            start = piece.start()
            if open_item:
                start, _ = spans.pop()
            spans.append((start, piece.end()))
            open_item = True
    return spans


def _end_of_nearest_relative(text: str, everything: Sequence[TomlEntry], table: Key) -> int:
    """Where a new table goes: after the last one that shares the most of its name."""
    tool = table[:2] if table[0] == "tool" else ()
    family = [statement for statement in everything if statement.table[: len(tool)] == tool]
    if table[-1] not in _LAST_TABLES:
        family = [s for s in family if not any(part in _LAST_TABLES for part in s.table)]
        for length in range(len(tool) + 1, len(table)):
            family = [s for s in family if s.table[:length] == table[:length]] or family
    if family:
        return past_comments(text, family[-1].end)
    return len(text)


def _value_text(text: str, key: Key) -> str:
    if own := _find(text, key):
        return text[own.value_start : own.value_end]
    return ""


def _find(text: str, key: Key) -> TomlEntry | None:
    for statement in toml.statements(text):
        if statement.key == key and not statement.is_header:
            return statement
    return None


def _open_inline_tables(text: str, path: str, table: Key) -> str:
    """Respell inline tables on the way to `table` as dotted keys: nothing can be added to one."""
    for length in range(1, len(table) + 1):
        inline = _find(text, table[:length])
        if inline is None:
            continue
        value = toml.lookup(toml.parse(text, path), inline.key)
        if not isinstance(value, dict):
            raise UserError(f"{'.'.join(inline.key)} is not a table", "Make it one.", path)
        name = inline.key[len(inline.table) :]
        lines = [f"{toml.render_key((*name, k))} = {toml.render(v)}" for k, v in value.items()]
        text = splice(text, inline.start, inline.value_end, "\n".join(lines))
    return text


def _layout(name: str, value: Any) -> str:
    one_line = toml.render(value)
    if isinstance(value, list) and len(f"{name} = {one_line}") > _ONE_LINE_WIDTH:
        return "[\n" + "".join(f"{_INDENT}{toml.render(item)},\n" for item in value) + "]"
    return one_line


def _table(data: Table, key: Key) -> Table:
    for part in key:
        data = data.setdefault(part, {})
    return data


def _checked(before: str, after: str, path: str, change: Callable[[Table], object]) -> str:
    expected = toml.copied(toml.parse(before, path))
    change(expected)
    try:
        got = toml.parse(after, path)
    except UserError:
        got = None
    require_data(got, expected, path)
    return after


def require_data(got: Table | None, expected: Table, path: str) -> None:
    """Refuse an edit that does not mean what it should. Empty tables mean nothing."""
    if _without_empty_tables(got) != _without_empty_tables(expected):
        raise UserError(
            "is laid out in a way that ruffshift cannot edit safely",
            "Write its tables with plain [headers], and run the command again.",
            path,
        )


def _without_empty_tables(data: Any) -> Any:
    if isinstance(data, float):
        return repr(data)  # nan is not equal to itself
    if not isinstance(data, dict):
        return data
    pruned = {key: _without_empty_tables(value) for key, value in data.items()}
    return {key: value for key, value in pruned.items() if value != {}}
