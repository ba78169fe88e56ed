"""Take a copy of the sample repository through a whole migration, and show each step."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import PROGRAMS, ROOT, prepare

IDENTITY = {"user.name": "Demo", "user.email": "demo@example.com", "commit.gpgSign": "false"}
BRANCH = "gift-wrap"
BRANCH_EDITS = {
    "self.voucher = voucher\n": "self.voucher = voucher\n        self.gift_wrap = gift_wrap\n",
    "currency='EUR'):": "currency='EUR', card=None):",
    "self.books = list(books)\n": "self.books = list(books)\n        self.card = card\n",
}
CONFLICTING = f"git merge-tree --write-tree --name-only main {BRANCH}"
STEPS = {
    "Move the repository to ruff.": [
        "ruffshift migrate",
        "git diff HEAD~3 -- .pre-commit-config.yaml .github Makefile pyproject.toml",
    ],
    "A branch was open meanwhile. In plain git, it now conflicts with the reformat.": [CONFLICTING],
    "Ruffshift carries it across.": [
        f"git switch --quiet {BRANCH}",
        "ruffshift rebase main",
        "git diff main",
        "git switch --quiet main",
    ],
    "The violations that were left are parked: ignored for their file, with a count.": [
        "ruffshift status"
    ],
    "Pay one off.": ["ruffshift unignore --rule E501 --commit", "git diff HEAD~1"],
}


def sample(directory: str) -> Path:
    """A repository that holds the sample, with an open branch, and with a remote beside it."""
    shop = Path(shutil.copytree(ROOT / "fixtures" / "bookshop", Path(directory) / "bookshop"))

    def git(*arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=shop, check=True)

    git("init", "--quiet", "--initial-branch=main")
    for name, value in IDENTITY.items():
        git("config", name, value)
    git("add", "--all")
    git("commit", "--quiet", "--no-verify", "--message=Open the shop")

    git("switch", "--quiet", "--create", BRANCH)
    cart = shop / "bookshop" / "cart.py"
    for old, new in BRANCH_EDITS.items():
        cart.write_text(cart.read_text("utf-8").replace(old, new), "utf-8")
    git("commit", "--quiet", "--no-verify", "--all", "--message=Send a card with a gift")
    git("switch", "--quiet", "main")

    git("init", "--quiet", "--bare", "--initial-branch=main", "../origin.git")
    git("remote", "add", "origin", "../origin.git")
    git("push", "--quiet", "--no-verify", "--set-upstream", "origin", "main", BRANCH)
    git("remote", "set-head", "origin", "main")
    return shop


def show_steps(shop: Path, programs: Path) -> None:
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    for explanation, commands in STEPS.items():
        print(f"\n\n### {explanation}")
        for command in commands:
            print(f"\n$ {command}", flush=True)
            program, *arguments = shlex.split(command)
            done = subprocess.run(
                [str(shutil.which(program, path=path)), *arguments],
                cwd=shop,
                env=os.environ | {"GIT_PAGER": "cat"},
            )
            if done.returncode != (1 if command == CONFLICTING else 0):
                sys.exit(f"The demo stopped, because that command exited with {done.returncode}.")


if __name__ == "__main__":
    prepare()
    shop = sample(tempfile.mkdtemp(prefix="ruffshift-demo-"))
    if "--sample" in sys.argv[1:]:
        print(shop)
    else:
        show_steps(shop, PROGRAMS)
        print(f"\nThe migrated copy is in {shop}, and ruffshift is in {PROGRAMS}.")
