"""VS Code and devcontainer settings."""

from ruffshift.callers.kind import FileKind

EDITORS = FileKind(lambda tree, path: False)
