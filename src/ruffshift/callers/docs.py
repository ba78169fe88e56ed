"""Commands in contributor docs, and style badges."""

from ruffshift.callers.kind import FileKind

DOCS = FileKind(lambda tree, path: False)
