import pytest

from tests.branches.story import FILES, on


@pytest.fixture
def shop(project):
    """On `topic`, which has just left `main`."""
    return on(project.commit(FILES, "Start"), "topic")


@pytest.fixture(params=["rebase", "merge"])
def command(request):
    return request.param
