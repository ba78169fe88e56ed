import pytest

from ruffshift import callers
from ruffshift.legacy.discover import discover
from ruffshift.obtain import installed
from ruffshift.workspace.tree import Checkout


@pytest.fixture
def uses(project):
    """Writes files, and gives what ruffshift makes of one old tool there."""

    def read(tool, files):
        files = {"m.py": ""} | files
        tree = Checkout(str(project.write(files).path), files)
        code = [name for name in files if name.endswith(".py")]
        found = discover(tree, callers.find(tree), code, installed())
        return [use for use in found if use.tool.name == tool]

    return read
