"""Dockerfiles."""

from ruffshift.callers.kind import FileKind

DOCKERFILES = FileKind(lambda tree, path: False)
