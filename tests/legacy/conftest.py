import pytest

from ruffshift import ruff
from ruffshift.config.precommit import HookFile
from ruffshift.config.reading import disk_reader
from ruffshift.legacy.discover import discover
from ruffshift.legacy.tool import Project


@pytest.fixture
def uses(project):
    """Writes files, and gives what ruffshift makes of one old tool there."""

    def read(tool, files):
        project.write({"m.py": ""} | files)
        names = [path.relative_to(project.path).as_posix() for path in project.path.rglob("*")]
        tags = {name: {"file", "python"} for name in names if name.endswith(".py")}
        name = ".pre-commit-config.yaml"
        hook_file = HookFile(name, project.read(name)) if name in names else None
        root = str(project.path)
        found = discover(
            Project(disk_reader(root), names, ruff.installed(), root, ()), hook_file, tags, False
        )
        return [use for use in found if use.tool.name == tool]

    return read
