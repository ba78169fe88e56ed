"""The first step of `check`. It imports little, so that git can work while the rest loads."""

from ruffshift.git.repo import Repo
from ruffshift.paths import CONFIG_NAMES


def find_configs(needs_git: bool) -> tuple[Repo, set[str]]:
    """The repository, and every path in it at which a config of ruff's may be."""
    repo = Repo.find() if needs_git else Repo.find_or_plain()
    return repo, {*repo.files_named(CONFIG_NAMES), *CONFIG_NAMES}
