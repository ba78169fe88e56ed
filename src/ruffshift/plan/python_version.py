"""The oldest Python that a project says it supports."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ruffshift.config import toml
from ruffshift.config.reading import Reader, read_text
from ruffshift.paths import ancestors, join
from ruffshift.plan.survey import OLDEST_TARGET

Version = tuple[int, int]
_IN_SETUP = re.compile(r"""python_requires["']?\s*[=:]\s*["']?([<>=~!][^"'\r\n#]*)""")


def declared(read: Reader, directory: str) -> Version | None:
    """From the nearest project file that has it. `setup.py` is read as text, and never run."""
    for folder in ancestors(join(directory, "file")):
        path = join(folder, "pyproject.toml")
        data = toml.parse(read_text(read, path) or "", path)
        poetry = toml.lookup(data, ("tool", "poetry", "dependencies", "python"), "")
        ranges = [toml.lookup(data, ("project", "requires-python"), "")]
        ranges.append(re.sub(r"^[\^~](?!=)|^(?=\d)", ">=", str(poetry).split("|")[0].strip()))
        for name in ("setup.cfg", "setup.py"):
            text = (read(join(folder, name)) or b"").decode(errors="replace")
            ranges += _IN_SETUP.findall(text)
        if version := next(filter(None, map(_oldest, ranges)), None):
            return version
    return None


def _oldest(specifiers: str) -> Version | None:
    try:
        allowed = SpecifierSet(str(specifiers))
    except InvalidSpecifier:
        return None
    minors = (
        m for m in range(OLDEST_TARGET[1], 40) if f"3.{m}.0" in allowed or f"3.{m}.99" in allowed
    )
    return next(((3, minor) for minor in minors), None) if len(allowed) else None


def spelled(version: Version) -> str:
    return "py{}{}".format(*version)
