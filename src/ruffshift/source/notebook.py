"""A notebook's code, in the forms that the readers of plain Python need."""

import json
import re
from typing import Any

from ruffshift.text import BOM

_MAGIC = r"(?m)^([ \t]*+(?:[\w, ]++=[ \t]*+)?)([%!?][%!?a-zA-Z./].*|! .*|[\w.*]++\?\??$)"
# It is a statement, so that no comment, block of imports or `fmt: off` reaches into the next cell.
_NEXT_CELL = "\n__ruffshift_next_cell__\n"


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def code_cells(path: str, text: str) -> list[str]:
    """The code of each cell, with a call standing in for each magic. Any other file is one."""
    if not is_notebook(path):
        return [text]
    return [re.sub(_MAGIC, _magic_as_call, code) for code in _cells(text)]


def _magic_as_call(magic: re.Match[str]) -> str:
    indent, command = magic.groups()
    return f"{indent}magic({command.strip()!r})"


def as_script(path: str, text: str) -> str:
    """A notebook's code as one text, which `with_script` takes back. Any other file is one."""
    if not is_notebook(path):
        return text
    return _NEXT_CELL.join(_cells(text))


def with_script(path: str, text: str, script: str) -> str:
    """The file, with an edited `as_script` for its code."""
    if not is_notebook(path):
        return script
    if script == as_script(path, text):
        return text
    notebook = json.loads(text.removeprefix(BOM))
    for cell, code in zip(notebook["cells"], script.split(_NEXT_CELL), strict=True):
        if code != _code_of(cell):
            cell["source"] = re.findall(r".*\n|.+", code)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def rows_above_cells(script: str) -> list[int]:
    """Ruff counts a notebook's rows from each cell. This is what to add, for each cell."""
    rows = [0]
    for code in script.split(_NEXT_CELL):
        rows.append(rows[-1] + (code + _NEXT_CELL).count("\n"))
    return rows


def _cells(text: str) -> list[str]:
    return [_code_of(cell) for cell in json.loads(text.removeprefix(BOM))["cells"]]


def _code_of(cell: dict[str, Any]) -> str:
    if cell["cell_type"] != "code":
        return ""
    return "".join(cell["source"])
