"""Python that runs or installs a tool: nox, invoke and subprocess."""

from ruffshift.callers.kind import FileKind

PYTHON_CODE = FileKind(lambda tree, path: False)
