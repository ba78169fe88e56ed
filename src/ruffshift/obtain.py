"""Finding the version of ruff that a repository pins, or else downloading it."""

import os
import re
import subprocess
import sys
from functools import cache

from ruffshift.model import UserError
from ruffshift.ruff import OLDEST, Ruff, cache_directory, release


@cache
def installed() -> Ruff:
    from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

    binary = find_ruff_bin()
    shown = subprocess.run([binary, "--version"], capture_output=True, text=True, check=True)
    return Ruff(binary, shown.stdout.split()[1])


def obtain(version: str | None) -> Ruff:
    """That version of ruff, downloaded once if need be. With None, the installed one."""
    if version is None:
        return installed()
    version = version.removeprefix("v")
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        raise UserError(f"{version!r} is not a ruff version", "Give one such as 0.14.0.")
    if release(version) < release(OLDEST):
        raise UserError(
            f"ruff {version} is older than ruffshift supports",
            f"Move to {OLDEST} or later with --ruff-version, on `migrate` or `ignore`.",
        )
    home = os.path.join(cache_directory(), f"ruff-{version}")
    binary = os.path.join(home, "bin", "ruff.exe" if os.name == "nt" else "ruff")
    if not os.path.exists(binary):
        at_hand = installed()
        if at_hand.version == version:
            return at_hand
        _download(version, home, at_hand.version)
    return Ruff(binary, version)


def _download(version: str, home: str, installed_version: str) -> None:
    import tempfile

    from uv import find_uv_bin

    os.makedirs(os.path.dirname(home), exist_ok=True)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(home)) as scratch:
        target = os.path.join(scratch, "ruff")
        options = ["--quiet", "--only-binary=:all:", "--python", sys.executable, "--target", target]
        command = [find_uv_bin(), "pip", "install", *options, f"ruff=={version}"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            raise UserError(
                f"could not obtain ruff {version}:\n{done.stderr.strip()}",
                "Check the version and your connection, or pin the one that is installed: pass "
                f"--ruff-version {installed_version} to `migrate` or `ignore`.",
            )
        try:
            os.replace(target, home)
        except OSError:
            if not os.path.isdir(home):  # else another run got there first
                raise
