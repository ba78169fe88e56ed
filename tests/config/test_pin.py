import pytest

from ruffshift.config.pin import installed_version, pinned_version
from ruffshift.obtain import installed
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


@pytest.mark.parametrize(
    ("path", "text", "version"),
    [
        ("requirements/dev.txt", "pytest\r\nruff == 0.12.1  # lint\r\n", "0.12.1"),
        ("pyproject.toml", '[tool.poetry.dev-dependencies]\nruff = "==0.12.1"\n', "0.12.1"),
        ("pyproject.toml", 'ruff = { version = "0.12.1", python = ">=3.7" }\n', "0.12.1"),
        ("uv.lock", '[[package]]\nname = "ruff"\nversion = "0.12.1"\n', "0.12.1"),
        ("Makefile", "lint:\n\tuvx ruff@0.12.1 check\n", "0.12.1"),
        (".github/workflows/a.yml", "- uses: a/ruff-action@v3\n  with:\n    version: 0.12.1", "0.12.1"),
        (".github/workflows/a.yml", "- uses: a/ruff-action@v3\n- with:\n    version: 0.12.1", None),
        ("requirements.txt", "# ruff==0.12.1\npytest-ruff==0.12.1\nruff>=0.12.1\n", None),
        ("requirements.txt", "ruff==0.4.1\n", None),
        ("tests/data/requirements.txt", "ruff==0.12.1\n", None),
    ],
)  # fmt: skip
def test_an_exact_pin_is_found_where_ruff_is_installed(path, text, version):
    assert installed_version({path: text.encode()}.get, [path]) == version


def test_a_dependency_holds_the_pin_alone(project):
    files = {"setup.cfg": "[flake8]\n", "m.py": "import os\n", "dev-requirements.txt": "flake8\n"}
    project.commit(files).migrate("--ruff-version", OLDEST)
    assert project.read("dev-requirements.txt") == f"ruff=={OLDEST}\n"
    assert "required-version" not in project.settings()
    assert project.ruff("--version").stdout.split() == ["ruff", OLDEST]
    project.ruffshift("check")

    project.commit({"dev-requirements.txt": f"ruff=={installed().version}\n"})  # as a bot would
    assert project.ruff("--version").stdout.split() == ["ruff", installed().version]
    project.ruff("check")
