"""tox, in INI and in TOML."""

from ruffshift.callers.kind import FileKind

TOX = FileKind(lambda tree, path: False)
