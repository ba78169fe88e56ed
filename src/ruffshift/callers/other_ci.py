"""The shell in the files of other CI services."""

from ruffshift.callers.kind import FileKind

OTHER_CI = FileKind(lambda tree, path: False)
