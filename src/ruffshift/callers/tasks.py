"""The task tables of Hatch, PDM and poe."""

from ruffshift.callers.kind import FileKind

TASK_TABLES = FileKind(lambda tree, path: False)
