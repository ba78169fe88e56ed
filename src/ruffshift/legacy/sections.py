"""An old tool's section of a config file: finding it, reading it, changing it and removing it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ruffshift.config import ini, toml, toml_edit
from ruffshift.config.reading import read_text
from ruffshift.legacy import comments
from ruffshift.legacy.comments import Comments
from ruffshift.legacy.tool import ConfigPlace, Narrowing, Tool
from ruffshift.model import UserError
from ruffshift.paths import join
from ruffshift.text import BOM
from ruffshift.workspace.tree import Tree


@dataclass(frozen=True)
class Section:
    path: str
    place: ConfigPlace
    values: Mapping[str, Any] = field(compare=False, default_factory=dict)


def in_directory(
    tree: Tree, tool: Tool, places: Iterable[ConfigPlace], directory: str
) -> list[Section]:
    found = []
    for place in places:
        if section := _read(tree, tool, place, join(directory, place.file)):
            found.append(section)
    return found


def in_file(tree: Tree, tool: Tool, path: str) -> list[Section]:
    """The tool's sections in a file that an argument names, whatever it is called."""
    is_toml = path.endswith(".toml") or all(place.is_toml for place in tool.places)
    places = [place._replace(file=path) for place in tool.places if place.is_toml == is_toml]
    return in_directory(tree, tool, dict.fromkeys(places), "")


def _read(tree: Tree, tool: Tool, place: ConfigPlace, path: str) -> Section | None:
    text = read_text(tree.read, path)
    if text is None:
        return None
    if place.section is None:
        return Section(path, place)
    table = None
    if place.is_toml:
        table = _toml_table(text, path, place.section)
    elif place.file == ".editorconfig":
        table = _editorconfig_table(text, path, place.section)
    elif ini.has_section(text, place.section):
        table = ini.parse(text, path)[place.section]
        for name in table:
            if _setting_name(name) in tool.verbatim_settings:
                table[name] = ini.parse(text, path, verbatim=True)[place.section][name]
    if table is None:
        return None
    values = {_setting_name(name): value for name, value in table.items()}
    if place.shared:
        values = {name: value for name, value in values.items() if tool.knows(name)}
        if not values:
            return None
    return Section(path, place, values)


def _setting_name(spelling: str) -> str:
    return spelling.lower().removeprefix("--").replace("-", "_")  # black allows the dashes


def _toml_table(text: str, path: str, section: str) -> toml.Table | None:
    key = section.split(".")
    if key[-1] not in text:
        return None
    table = toml.lookup(toml.parse(text, path), key)
    if table is not None and not isinstance(table, dict):
        raise UserError(f"{section} is not a table", "Make it one.", path)
    return table


def _editorconfig_table(text: str, path: str, section: str) -> dict[str, str]:
    """Its first keys stand outside any section, and it has its own word for the width."""
    table: dict[str, str] = {}
    for name, values in ini.parse(f"[top]\n{text.removeprefix(BOM)}", path).items():
        if re.fullmatch(r"\*\.\{(.*,\s*)?py(\s*,.*)?\}", name):  # a list that includes py
            name = "*.{py}"
        if name == section:
            table |= values
    if table.get("max_line_length", "").isdigit():
        table["line_length"] = table["max_line_length"]
    return table


def comments_of(tree: Tree, section: Section) -> dict[str, Comments]:
    """By the name of the setting."""
    text = read_text(tree.read, section.path) or ""
    name = section.place.section or ""
    if not section.place.is_toml:
        keys = [key for key, value in section.values.items() if "#" not in value]
        return {key: comments.in_ini(text, name, key) for key in keys}
    found = {}
    for entry in toml.statements(text):
        if ".".join(entry.key[:-1]) == name and not entry.is_header:
            found[_setting_name(entry.key[-1])] = comments.in_toml(text, entry)
    return found


def removed(text: str, section: Section) -> str | None:
    """The file without the section, or None if nothing but comments would be left."""
    name = section.place.section
    if name is None:
        return None
    if section.place.is_toml:
        text = toml_edit.delete(text, section.path, tuple(name.split(".")))
    else:
        text = ini.remove_section(text, name)
    if not re.search(r"^\s*[^\s#;]", text.removeprefix(BOM), re.M):
        return None
    return text


def changed(text: str, tool: Tool, section: Section, settings: Mapping[str, Any]) -> str:
    assert section.place.section is not None
    for name, value in settings.items():
        spelling = name.replace("_", tool.word_separator)
        if section.place.is_toml:
            table = tuple(section.place.section.split("."))
            text = _set_in_toml(text, section.path, table, spelling, value)
        elif isinstance(value, list):
            text = ini.set_value(text, section.place.section, spelling, value)
        else:
            text = ini.set_value(text, section.place.section, spelling, str(value))
    return text


def pruned(text: str, section: Section, narrowing: Narrowing) -> str:
    """Without the settings, and the items of lists, that no longer do anything."""
    name = section.place.section or ""
    if not section.place.is_toml:
        for key, items in narrowing.dead_items.items():
            if items:
                text = ini.remove_items(text, name, key, items)
        for key in narrowing.dropped:
            text = ini.remove_key(text, name, key)
        return text
    table = tuple(name.split("."))
    for key, value in toml.lookup(toml.parse(text, section.path), table, {}).items():
        dead = narrowing.dead_items.get(_setting_name(key), ())
        items = value if isinstance(value, list) else [value]
        gone = [index for index, item in enumerate(items) if item in dead]
        if _setting_name(key) in narrowing.dropped or (gone and len(gone) == len(items)):
            text = toml_edit.delete(text, section.path, (*table, key))
        elif gone:
            text = toml_edit.remove_items(text, section.path, (*table, key), gone)
    return text


def _set_in_toml(text: str, path: str, table: toml.Key, name: str, new: Any) -> str:
    present = toml.lookup(toml.parse(text, path), table, {})
    spellings = {_setting_name(spelling): spelling for spelling in present}
    name = spellings.get(_setting_name(name), name)
    key = (*table, name)
    old = present.get(name)
    if not (isinstance(old, list) and isinstance(new, list)):
        return toml_edit.set_value(text, path, key, new)
    text = toml_edit.append(text, path, key, [item for item in new if item not in old])
    gone = [index for index, item in enumerate(old) if item not in new]
    return toml_edit.remove_items(text, path, key, gone)
