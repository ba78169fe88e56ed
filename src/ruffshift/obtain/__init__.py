"""Finding the version of ruff that a repository pins, or else downloading it."""

import os
import re
import sys
from functools import cache

from ruffshift.git.repo import NoGitError, Repo
from ruffshift.model import UserError
from ruffshift.obtain import places
from ruffshift.ruff import OLDEST, Ruff, release


@cache
def installed() -> Ruff:
    """The version that was installed with ruffshift."""
    if version := places.recorded_version(sys.prefix):
        return obtain(version)
    binary = places.beside_package()
    version = binary and places.version_of(binary)
    if not binary or not version:
        raise UserError("the ruff that ruffshift depends on is missing", "Install ruffshift again.")
    return Ruff(binary, version)


def obtain(version: str | None, start: str = ".") -> Ruff:
    """That version of ruff, or with None the installed one. `start` is in the user's checkout."""
    if version is None:
        return installed()
    version = version.removeprefix("v")
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        way_out = f"Give one such as {installed().version}, which came with ruffshift."
        raise UserError(f"{version!r} is not a ruff version", way_out)
    if release(version) < release(OLDEST):
        raise UserError(
            f"ruff {version} is older than ruffshift supports",
            f"Move to {OLDEST} or later with --ruff-version, on `migrate` or `ignore`.",
        )
    binary = places.on_machine(version)
    if binary is None:
        repo = _repository(start)
        binary = places.for_project(version, repo) or _download(version, repo)
    return Ruff(binary, version)


def _repository(start: str) -> Repo:
    try:
        return Repo.find(start)
    except NoGitError:
        return Repo(os.path.realpath(start), "")


def _download(version: str, repo: Repo) -> str:
    from ruffshift.obtain.download import download  # the hooks seldom need it

    return download(version, repo)
