"""Editing a TOML document that is made of arrays of tables, as `prek.toml` is.

It offers the same edits as `yaml_edit`. Tables are spliced as text; tomlkit edits inline values.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from ruffshift.config import toml
from ruffshift.config.toml import Key, TomlEntry
from ruffshift.config.yaml_edit import Place
from ruffshift.text import insert_lines, line_start, remove_block, splice

parse = toml.parse


def set_value(text: str, place: Place, value: Any) -> str:
    for at, statement in _placed(text):
        if at == place:
            return splice(text, statement.value_start, statement.value_end, toml.render(value))
    inline = _edit_inline(text, place[:-1], lambda item: item.__setitem__(place[-1], _item(value)))
    if inline:
        return inline
    members = [
        statement
        for at, statement in _placed(text)
        if at == place[:-1] or (at[:-1] == place[:-1] and not statement.is_header)
    ]
    return insert_lines(text, members[-1].end, f"{place[-1]} = {toml.render(value)}\n")


def delete(text: str, place: Place) -> str:
    doomed = [statement for at, statement in _placed(text) if at[: len(place)] == place]
    if doomed:
        return remove_block(text, line_start(text, doomed[0].start), doomed[-1].end)
    return _edit_inline(text, place[:-1], lambda item: item.__delitem__(place[-1])) or text


def insert(text: str, place: Place, index: int, value: Any, takes_heading: bool = False) -> str:
    if inline := _edit_inline(text, place, lambda item: item.insert(index, _item(value))):
        return inline
    header = toml.render_key([part for part in place if isinstance(part, str)])
    lines = f"[[{header}]]\n" + "".join(f"{k} = {_lines(v)}\n" for k, v in value.items())
    goes_after = index > 0 and not takes_heading
    neighbour = (*place, index - 1 if goes_after else index)
    members = [statement for at, statement in _placed(text) if at[: len(neighbour)] == neighbour]
    if goes_after:
        return insert_lines(text, members[-1].end, f"\n{lines}")
    return insert_lines(text, line_start(text, members[0].start), f"{lines}\n")


def _placed(text: str) -> list[tuple[Place, TomlEntry]]:
    """Each statement, with the index of every array of tables that it stands in."""
    counts: Counter[Place] = Counter()

    def place_of(key: Key) -> Place:
        place: Place = ()
        for part in key:
            place += (part,)
            if place in counts:
                place += (counts[place] - 1,)
        return place

    found = []
    for statement in toml.statements(text):
        if text.startswith("[[", statement.start):
            counts[(*place_of(statement.key[:-1]), statement.key[-1])] += 1
        found.append((place_of(statement.key), statement))
    return found


def _edit_inline(text: str, place: Place, change: Callable[[Any], None]) -> str | None:
    for at, statement in _placed(text):
        if not statement.is_header and place[: len(at)] == at:
            old = text[statement.value_start : statement.value_end].replace("\r\n", "\n")
            item: Any = _parsed_value(old)
            target = item
            for part in place[len(at) :]:
                target = target[part]
            change(target)
            return splice(text, statement.value_start, statement.value_end, item.as_string())
    return None


def _item(value: Any) -> Any:
    return _parsed_value(toml.render(value))


def _parsed_value(text: str) -> Any:
    import tomlkit  # every command that only reads a hook file would wait for it

    return tomlkit.value(text)


def _lines(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + "".join(f"  {toml.render(item)},\n" for item in value) + "]"
    return toml.render(value)
