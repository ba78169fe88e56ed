import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support import PreCommit, Project, compile_package

compile_package()
# A shell ignores SIGINT in a background job, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Git sees none of the developer's settings, and a fixed identity."""
    config = tmp_path_factory.mktemp("home") / "gitconfig"
    config.write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT"))]:
            if name != "GIT_SSL_CAINFO":
                patch.delenv(name)
        patch.delenv("FORCE_COLOR", raising=False)
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("RUFFSHIFT_TRACEBACK", "1")
        yield


@pytest.fixture
def project(tmp_path):
    """An empty git repository."""
    return Project.create(tmp_path / "project")


@pytest.fixture(scope="session")
def pre_commit(tmp_path_factory, isolated_environment):
    return PreCommit(tmp_path_factory.mktemp("pre-commit"))
