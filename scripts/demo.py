"""Migrate a copy of the sample repository, and show the result."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from environment import PROGRAMS, ROOT, prepare


def sample(directory: str) -> Path:
    """A git repository that holds the sample, with an identity of its own."""
    shop = Path(shutil.copytree(ROOT / "fixtures" / "bookshop", Path(directory) / "bookshop"))
    settings = {"user.name": "Demo", "user.email": "demo@example.com", "commit.gpgSign": "false"}
    commands = [["init", "-q"], *(["config", *pair] for pair in settings.items()), ["add", "-A"]]
    for arguments in [*commands, ["commit", "-q", "--no-verify", "-m", "Open the shop"]]:
        subprocess.run(["git", *arguments], cwd=shop, check=True)
    return shop


if __name__ == "__main__":
    prepare()
    shop = sample(tempfile.mkdtemp(prefix="ruffshift-demo-"))
    for program, *arguments in (
        ["ruffshift", "migrate"],
        ["git", "--no-pager", "diff", "HEAD~3", "--", "pyproject.toml", "bookshop/receipts.py"],
        ["ruffshift", "status"],
    ):
        print(f"\n$ {program} {' '.join(arguments)}", flush=True)
        found = shutil.which(program, path=f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
        subprocess.run([str(found), *arguments], cwd=shop, check=True)
    print(f"\nThe migrated copy is in {shop}, and ruffshift in {PROGRAMS}.")
