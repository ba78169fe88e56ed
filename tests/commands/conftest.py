import pytest

RULES = '[tool.ruff.lint]\nselect = ["E", "F", "I", "SIM"]\n'


@pytest.fixture
def in_debt(project):
    """Commits files in a repository that uses ruff, and parks what ruff finds in them."""

    def park(files):
        project.commit({"pyproject.toml": RULES} | files).ruffshift("ignore")
        return project.commit()

    return park
