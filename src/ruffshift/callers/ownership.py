"""Telling the project's own use of a tool from a mention that is none of our business."""

from ruffshift.workspace.tree import Tree


def own_tools(tree: Tree) -> frozenset[str]:
    """The old tools that the project is, ships, tests or imports."""
    return frozenset()


def is_someone_elses(tree: Tree, path: str) -> bool:
    """Whether a file is a test's input, a template, or part of a vendored project."""
    return False
