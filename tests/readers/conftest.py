import pytest

from ruffshift.obtain import installed
from ruffshift.workspace.tree import Checkout


@pytest.fixture
def tree_of(project):
    def make(files):
        project.write(files)
        return Checkout(str(project.path), set(files))

    return make


@pytest.fixture(scope="session")
def formatted(tmp_path_factory):
    root = str(tmp_path_factory.mktemp("format"))
    return lambda text: installed().format_text(root, "any.py", text)
