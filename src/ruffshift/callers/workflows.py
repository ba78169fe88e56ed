"""GitHub workflows and composite actions."""

from ruffshift.callers.kind import FileKind

WORKFLOWS = FileKind(lambda tree, path: False)
