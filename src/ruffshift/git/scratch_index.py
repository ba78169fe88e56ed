"""An index and a work tree apart from the user's, in which git converts files as in theirs."""

import os
import shutil
import tempfile
from collections.abc import Collection

from ruffshift.git.repo import NO_HOOKS, Repo, join_paths, split_paths
from ruffshift.git.store import Store
from ruffshift.paths import ancestors, join, write_under

# Run bits come from the index, and nothing that watches the user's tree applies to this one.
_TURNED_OFF = (
    "core.fileMode",
    "core.fsmonitor",
    "core.splitIndex",
    "core.safecrlf",
    "index.sparse",
)
# A filter can name its program or its key by a relative path, and can call git itself.
_IN_THE_REAL_TREE = 'cd "$RUFFSHIFT_ROOT" || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; '


class ScratchIndex:
    def __init__(self, store: Store, work_tree: str) -> None:
        self._repo = store.repo
        self._work_tree = work_tree
        self._path = os.path.join(tempfile.mkdtemp(dir=store.scratch), "index")
        self._filters = _filter_commands(store.repo)
        self._env = {
            **store.env,
            "GIT_DIR": store.repo.git_dir,
            "GIT_WORK_TREE": work_tree,
            "GIT_INDEX_FILE": self._path,
            "RUFFSHIFT_ROOT": store.repo.root,
        }

    @classmethod
    def at(cls, store: Store, work_tree: str, commit: str) -> "ScratchIndex":
        index = cls(store, work_tree)
        index._git("read-tree", commit)
        return index

    @classmethod
    def copy_of_real(cls, store: Store, work_tree: str) -> "ScratchIndex":
        index = cls(store, work_tree)
        shutil.copy2(store.repo.git_path("index"), index._path)
        return index

    def add(self, paths: Collection[str], *options: str) -> None:
        """Take `paths` as `git add` would. One that does not exist is deleted."""
        self._copy_attributes(paths)
        arguments = ("update-index", "--add", "--remove", *options, "-z", "--stdin")
        self._git(*arguments, stdin=join_paths(paths))

    def differing(self, paths: Collection[str], commit: str) -> list[str]:
        """Those that git would store otherwise than `commit` has them. Nothing is stored."""
        self.add(paths, "--info-only")
        return split_paths(self._git("diff-index", "--cached", "--name-only", "-z", commit))

    def check_out(self, old: str, new: str) -> None:
        """Write the files that differ in `new`, less those that a sparse checkout leaves out."""
        arguments = ("read-tree", "-m", "-u", "--no-recurse-submodules", old, new)
        self._git(*arguments, checks_out=True)

    def write_tree(self) -> str:
        return self._git("write-tree").decode().strip()

    def patch(self, commit: str) -> bytes:
        return self._git("diff-index", "--cached", "--patch", "--binary", commit)

    def _copy_attributes(self, paths: Collection[str]) -> None:
        """`git add` also heeds a `.gitattributes` that is not committed."""
        for directory in {directory for path in paths for directory in ancestors(path)}:
            path = join(directory, ".gitattributes")
            real = os.path.join(self._repo.root, path)
            if os.path.isfile(real) and not os.path.exists(os.path.join(self._work_tree, path)):
                with open(real, "rb") as file:
                    write_under(self._work_tree, path, file.read())

    def _git(self, *arguments: str, stdin: bytes = b"", checks_out: bool = False) -> bytes:
        settings = [f"{name}=false" for name in _TURNED_OFF]
        if not checks_out:
            settings.append("core.sparseCheckout=false")
        for (name, step), command in self._filters.items():
            settings.append(f"filter.{name}.{step}={_IN_THE_REAL_TREE}{command}")
            if step != "smudge" and not checks_out:
                # Else git stores the plain text when a filter that encrypts it fails.
                settings.append(f"filter.{name}.required=true")
        options = [word for setting in settings for word in ("-c", setting)]
        outside = Repo(self._work_tree, self._repo.git_dir)
        return outside.run(*options, *NO_HOOKS, *arguments, stdin=stdin, env=self._env)


def _filter_commands(repo: Repo) -> dict[tuple[str, str], str]:
    """By the filter's name and its step. An empty command turns a step off."""
    pattern = r"^filter\..*\.(clean|smudge|process)$"
    commands = {}
    for record in split_paths(repo.run_unchecked("config", "-z", "--get-regexp", pattern).stdout):
        key, _, command = record.partition("\n")
        name, _, step = key.removeprefix("filter.").rpartition(".")
        commands[name, step] = command
    return {key: command for key, command in commands.items() if command}
