"""An old tool's section of a config file: finding it, reading it, changing it and removing it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ruffshift.config import ini, toml, toml_edit
from ruffshift.config.reading import Reader, read_text
from ruffshift.legacy.tool import Place, Tool
from ruffshift.model import UserError
from ruffshift.paths import join, parent
from ruffshift.text import BOM


@dataclass(frozen=True)
class Section:
    path: str
    place: Place
    values: Mapping[str, Any] = field(compare=False, default_factory=dict)

    @property
    def directory(self) -> str:
        return parent(self.path)


def setting_name(spelling: str) -> str:
    return spelling.lower().replace("-", "_")


def in_directory(
    tool: Tool, places: Iterable[Place], read: Reader, directory: str
) -> list[Section]:
    found = (_section(tool, place, read, join(directory, place.file)) for place in places)
    return [section for section in found if section]


def in_file(tool: Tool, read: Reader, path: str) -> list[Section]:
    """The tool's sections in a file that a hook's argument names, whatever it is called."""
    alike = (p for p in tool.places if p.file.endswith(".toml") == path.endswith(".toml"))
    places = dict.fromkeys(Place(path, place.section, place.shared) for place in alike)
    return in_directory(tool, places, read, "")


def _section(tool: Tool, place: Place, read: Reader, path: str) -> Section | None:
    text = read_text(read, path)
    if text is None or place.section is None:
        return None if text is None else Section(path, place)
    if path.endswith(".toml"):
        name = place.section.split(".")
        table = toml.lookup(toml.parse(text, path), name) if name[-1] in text else None
        if table is not None and not isinstance(table, dict):
            raise UserError(f"{place.section} is not a table", "Make it one.", path)
    elif place.file == ".editorconfig":
        table = _editorconfig(text, path, place.section)
    else:
        table = (
            ini.parse(text, path)[place.section] if ini.has_section(text, place.section) else None
        )
    if table is None:
        return None
    values = {setting_name(name): value for name, value in table.items()}
    if place.shared:
        values = {n: v for n, v in values.items() if tool.row(n) is not tool.otherwise}
    return Section(path, place, values) if values or not place.shared else None


def _editorconfig(text: str, path: str, section: str) -> dict[str, str] | None:
    """Its first keys stand outside any section, and it has its own word for the width."""
    table: dict[str, str] = {}
    for name, values in ini.parse(f"[top]\n{text.removeprefix(BOM)}", path).items():
        listed = re.fullmatch(r"\*\.\{(.*)\}", name)
        is_list = listed and section == "*.{py}" and "py" in re.split(r"\s*,\s*", listed[1])
        table |= values if name == section or is_list else {}
    if table.get("max_line_length", "").isdigit():
        table["line_length"] = table["max_line_length"]
    return table or None


def removed(text: str, section: Section) -> str | None:
    """The file without the section, or None if nothing but comments would be left."""
    name = section.place.section
    if name is None:
        return None
    if section.path.endswith(".toml"):
        text = toml_edit.delete(text, section.path, tuple(name.split(".")))
    else:
        text = ini.remove_section(text, name)
    return text if re.search(r"^\s*[^\s#;]", text.removeprefix(BOM), re.M) else None


def changed(text: str, section: Section, settings: Mapping[str, Any], dashes: bool) -> str:
    assert section.place.section is not None
    for name, value in settings.items():
        spelling = name.replace("_", "-") if dashes else name
        if section.path.endswith(".toml"):
            table = tuple(section.place.section.split("."))
            present = toml.lookup(toml.parse(text, section.path), table, {})
            key = next((key for key in present if setting_name(key) == name), spelling)
            text = _set_in_toml(text, section.path, (*table, key), present.get(key), value)
        else:
            shown = value if isinstance(value, list) else str(value)
            text = ini.set_value(text, section.place.section, spelling, shown)
    return text


def _set_in_toml(text: str, path: str, key: toml.Key, old: Any, new: Any) -> str:
    if not (isinstance(old, list) and isinstance(new, list)):
        return toml_edit.set_value(text, path, key, new)
    text = toml_edit.append(text, path, key, [item for item in new if item not in old])
    return toml_edit.remove_items(
        text, path, key, [n for n, item in enumerate(old) if item not in new]
    )
