"""The Python inside a notebook."""

import json
import re

_MAGIC = re.compile(r"^([ \t]*)([%!][%a-zA-Z./].*)", re.M)


def code_of(path: str, text: str) -> list[str]:
    """A notebook's code cells, with a call standing in for each magic. Any other file is one."""
    if not path.endswith(".ipynb"):
        return [text]
    cells = json.loads(text.removeprefix("\ufeff"))["cells"]
    sources = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return [_MAGIC.sub(lambda m: f"{m[1]}magic({m[2].strip()!r})", code) for code in sources]
