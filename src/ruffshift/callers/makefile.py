"""Makefiles."""

from ruffshift.callers.kind import FileKind

MAKEFILES = FileKind(lambda tree, path: False)
