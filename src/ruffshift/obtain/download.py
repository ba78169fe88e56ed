"""Downloading a version of ruff into ruffshift's cache."""

import os
import re
import subprocess
import sys
import tempfile
import textwrap

from uv import find_uv_bin

from ruffshift.config import toml
from ruffshift.git.repo import Repo
from ruffshift.model import UserError
from ruffshift.obtain import places, sources
from ruffshift.obtain.sources import Source
from ruffshift.paths import write_under
from ruffshift.ruff import cache_directory

_URL = re.compile(r"\b((?!file:)[\w+]+://)(?:\S*@)?([\w.:\[\]-]*)[^\s`)]*")
_LOGIN = re.compile(r"(?<!\S)\S*@")  # of a URL whose scheme is missing or mistyped
_QUOTED_LINE = re.compile(r"\s*\d* \|")


def download(version: str, repo: Repo) -> str:
    """The path of the program, from the first source that has it."""
    failures = []
    for source in sources.find(repo):
        binary = places.downloaded(version, repo if source.is_chosen_by_project else None)
        with _scratch_in_cache(version) as scratch:
            done = _install(version, source, scratch)
            if not done.returncode:
                os.makedirs(os.path.dirname(binary), exist_ok=True)
                os.replace(os.path.join(scratch, "target", "bin", places.PROGRAM), binary)
                return binary
        reason = textwrap.indent(done.stderr.decode(errors="replace").strip(), "  ")
        failures.append(f"From {source.name}:\n{reason}")
    reasons = "\n".join(failures) or "Pip is set to `no-index`, and has no `find-links`."
    way_out = f"Correct that, or put ruff {version} on PATH."
    own = places.beside_package()
    if at_hand := own and places.version_of(own):
        way_out += (
            f" To pin the one that is installed, pass --ruff-version {at_hand} to `migrate` or "
            "`ignore`."
        )
    cause = f"could not obtain ruff {version}, which is not on this machine."
    raise UserError(f"{cause}\n{_without_secrets(reasons)}", way_out)


def _scratch_in_cache(version: str) -> "tempfile.TemporaryDirectory[str]":
    """On the cache's file system, so that another run sees the whole program or none."""
    try:
        os.makedirs(cache_directory(), exist_ok=True)
        return tempfile.TemporaryDirectory(dir=cache_directory())
    except OSError as error:
        raise UserError(
            f"cannot hold a download of ruff {version}: {error.strerror}",
            "Set XDG_CACHE_HOME to a folder that you can write to.",
            cache_directory(),
        ) from None


def _install(version: str, source: Source, scratch: str) -> "subprocess.CompletedProcess[bytes]":
    # In a file, a password does not show in the list of processes.
    lines = [f"{key} = {toml.render(value)}\n" for key, value in source.settings.items()]
    config = write_under(scratch, "uv.toml", "".join(lines).encode())
    command = [find_uv_bin(), "pip", "install", f"ruff=={version}", "--quiet", "--color=never"]
    command += ["--only-binary=:all:", "--no-deps", "--python", sys.executable]
    # A link would break when uv's cache is cleaned.
    command += ["--link-mode=copy", "--target", os.path.join(scratch, "target")]
    if not source.reads_user_config:
        command += ["--config-file", config]
    return subprocess.run(
        command, cwd=scratch, env=source.env, stdin=subprocess.DEVNULL, capture_output=True
    )


def _without_secrets(text: str) -> str:
    """An index may take its token in any part of a URL but the host, and uv quotes bad settings."""
    lines = [line for line in text.splitlines() if not _QUOTED_LINE.match(line)]
    return _LOGIN.sub("", _URL.sub(r"\1\2", "\n".join(lines)))
