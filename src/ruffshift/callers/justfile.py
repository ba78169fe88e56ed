"""Justfiles."""

from ruffshift.callers.kind import FileKind

JUSTFILES = FileKind(lambda tree, path: False)
