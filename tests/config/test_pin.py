import pytest

from ruffshift.config.pin import pinned_version
from tests.support import OLDEST


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ('# See tool.ruff.\n[tool.a]\n[tool.ruff]\nrequired-version = "==0.12.1"\n', "0.12.1"),
        ("[tool.ruff.lint]\n[tool.ruff]\nrequired-version = '0.12.1'\n", "0.12.1"),
        ('[tool]\nruff = { required-version = "0.12.1" }\n', "0.12.1"),
        ('[tool.black]\n# As in tool.ruff.\nrequired-version = "24.1.0"\n', None),
        ('[tool.ruff]\nrequired-version = ">=0.12.1"\n', None),
    ],
)
def test_required_version_is_read_from_ruffs_own_table(text, version):
    assert pinned_version({"pyproject.toml": text.encode()}.get) == version


def test_check_works_under_a_comment_that_names_the_table(project):
    files = {"setup.cfg": "[flake8]\n", "m.py": "import os\n"}
    project.commit(files).migrate("--ruff-version", OLDEST)
    config = f"# See tool.ruff below.\n[tool.other]\n\n{project.read('pyproject.toml')}"
    project.commit({"pyproject.toml": config}).ruffshift("check")
