"""Building commits apart from the user's index, branch and work tree."""

import os
from collections.abc import Collection

from ruffshift.git.repo import Repo, join_paths
from ruffshift.model import UserError


def identity(repo: Repo) -> str:
    """The committer as `Name <email>`."""
    for role in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"):
        ident = repo.output_or_none("var", role)
        if ident is None:
            raise UserError(
                "git does not know who you are, so it cannot commit",
                "Set `git config user.name` and `git config user.email`, or do not commit.",
            )
    return str(ident).rsplit(" ", 2)[0]


def signing_options(repo: Repo) -> list[str]:
    """`git commit-tree` does not read `commit.gpgSign` by itself."""
    return (
        ["-S"] if repo.output_or_none("config", "--type=bool", "commit.gpgSign") == "true" else []
    )


def objects_apart(repo: Repo, scratch: str) -> dict[str, str]:
    """An environment in which git writes new objects to `scratch`, and not to the repository."""
    real = repo.output_or_none("rev-parse", "--path-format=absolute", "--git-path", "objects")
    objects = os.path.join(scratch, "objects")
    os.makedirs(os.path.join(objects, "info"))
    with open(os.path.join(objects, "info", "alternates"), "wb") as alternates:
        alternates.write(os.fsencode(f"{real}\n"))
    return {"GIT_OBJECT_DIRECTORY": objects}


class CommitBuilder:
    """Stacks commits on HEAD from the files in `work_tree`. No ref moves and no hook runs.

    With `throwaway`, the objects go to `scratch` and the repository is not written to.
    """

    def __init__(self, repo: Repo, work_tree: str, scratch: str, throwaway: bool = False) -> None:
        self._repo = repo
        self._outside = Repo(work_tree, repo.git_dir)
        self.base = self.tip = repo.head()
        self._env = {
            "GIT_DIR": repo.git_dir,
            "GIT_WORK_TREE": work_tree,
            "GIT_INDEX_FILE": os.path.join(scratch, "index"),
        }
        if throwaway:
            self._env |= objects_apart(repo, scratch)
        self._git("read-tree", self.base)

    def stage(self, paths: Collection[str]) -> None:
        """Take `paths` as they now are; one that does not exist is deleted."""
        self._git("update-index", "--add", "--remove", "-z", "--stdin", stdin=join_paths(paths))

    def commit(self, message: str, signoff: bool = False) -> str:
        if signoff:
            message = f"{message.rstrip()}\n\nSigned-off-by: {identity(self._repo)}\n"
        tree = self._git("write-tree").decode().strip()
        arguments = ("commit-tree", *signing_options(self._repo), "-p", self.tip, tree)
        self.tip = self._repo.run(*arguments, stdin=message.encode()).decode().strip()
        return self.tip

    def patch(self) -> bytes:
        """Everything staged so far, as `git apply` takes it."""
        return self._git("diff-index", "--cached", "--patch", "--binary", self.base)

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # Run bits come from the index, and nothing of the user's tree applies to the scratch one.
        off = ("fileMode", "fsmonitor", "splitIndex", "sparseCheckout", "safecrlf")
        settings = [part for name in off for part in ("-c", f"core.{name}=false")]
        hooks = ("-c", f"core.hooksPath={os.devnull}")
        return self._outside.run(*settings, *hooks, *arguments, stdin=stdin, env=self._env)
