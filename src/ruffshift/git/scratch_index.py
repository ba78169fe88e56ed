"""An index and a work tree apart from the user's, in which git converts files as in theirs."""

import os
import shutil
import tempfile
from collections.abc import Collection, Sequence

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
_NOT_SPARSE = "core.sparseCheckout=false"

_Filters = dict[tuple[str, str], str]
"""A filter's name and step, to its command."""


class ScratchIndex:
    def __init__(self, store: Store, work_tree: str, commit: str) -> None:
        self._repo = store.repo
        self._commit = commit
        self._work_tree = work_tree
        self._path = os.path.join(tempfile.mkdtemp(dir=store.scratch), "index")
        self._filters = _filter_commands(store.repo)
        self._env = {
            **store.env,
            "GIT_DIR": store.repo.git_dir,
            "GIT_WORK_TREE": work_tree,
            "GIT_INDEX_FILE": self._path,
            "RUFFSHIFT_ROOT": store.repo.root,
            "RUFFSHIFT_SCRATCH": work_tree,
        }

    @classmethod
    def at(cls, store: Store, work_tree: str, commit: str) -> "ScratchIndex":
        index = cls(store, work_tree, commit)
        index._git("read-tree", commit)
        return index

    @classmethod
    def copy_of_real(cls, store: Store, work_tree: str, commit: str) -> "ScratchIndex":
        index = cls(store, work_tree, commit)
        shutil.copy2(store.repo.git_path("index"), index._path)
        return index

    def add(self, paths: Collection[str]) -> None:
        """Take `paths` as `git add` would. One that does not exist is deleted."""
        self._update(paths, self._filters)
        if not any("%f" in command for command in self._filters.values()):
            return
        # A filter may open the file that `%f` names, in place of its input, and find the old one.
        unchanged = set(paths).difference(self._staged())
        for path in unchanged:
            os.utime(os.path.join(self._work_tree, path), (1, 1))  # so that git reads it again
        redirected = {
            key: command.replace("%f", '"$RUFFSHIFT_SCRATCH"/%f')
            for key, command in self._filters.items()
        }
        self._update(unchanged, redirected)

    def differing(self, paths: Collection[str]) -> list[str]:
        """Those that git would store otherwise than the commit has them. Nothing is stored."""
        self._update(paths, self._filters, "--info-only")
        return self._staged()

    def _update(self, paths: Collection[str], filters: _Filters, *options: str) -> None:
        self._copy_attributes(paths)
        settings = _filter_settings(filters)
        # Else git stores the plain text when a filter that encrypts it fails.
        settings += [f"filter.{name}.required=true" for name, step in filters if step != "smudge"]
        arguments = ("update-index", "--add", "--remove", *options, "-z", "--stdin")
        self._git(*arguments, stdin=join_paths(paths), settings=[*settings, _NOT_SPARSE])

    def _staged(self) -> list[str]:
        return split_paths(self._git("diff-index", "--cached", "--name-only", "-z", self._commit))

    def check_out(self, tree: str, paths: Collection[str]) -> None:
        """Write `paths`, which differ in `tree`, less those that a sparse checkout leaves out."""
        self._copy_attributes(paths)
        arguments = ("read-tree", "-m", "-u", "--no-recurse-submodules", self._commit, tree)
        self._git(*arguments, settings=[*_filter_settings(self._filters), "checkout.workers=0"])

    def check_out_all(self) -> Repo:
        """Write every file of the commit. Returns the repository as seen from there."""
        settings = [*_filter_settings(self._filters), _NOT_SPARSE]
        self._git("checkout-index", "--all", settings=settings)
        return self._as_repo([_NOT_SPARSE])

    def write_tree(self) -> str:
        return self._git("write-tree").decode().strip()

    def patch(self) -> bytes:
        return self._git("diff-index", "--cached", "--patch", "--binary", self._commit)

    def _copy_attributes(self, paths: Collection[str]) -> None:
        """Git also heeds a `.gitattributes` that is not committed."""
        directories = {directory for path in paths for directory in ancestors(path)}
        wanted = {join(directory, ".gitattributes") for directory in directories}
        for path in wanted.difference(paths):
            real = os.path.join(self._repo.root, path)
            if os.path.isfile(real) and not os.path.exists(os.path.join(self._work_tree, path)):
                with open(real, "rb") as file:
                    write_under(self._work_tree, path, file.read())

    def _git(
        self, *arguments: str, stdin: bytes = b"", settings: Sequence[str] = (_NOT_SPARSE,)
    ) -> bytes:
        return self._as_repo(settings).run(*arguments, stdin=stdin)

    def _as_repo(self, settings: Sequence[str]) -> Repo:
        settings = [*settings, *(f"{name}=false" for name in _TURNED_OFF)]
        options = [word for setting in settings for word in ("-c", setting)]
        return Repo(self._work_tree, self._repo.git_dir, self._env, [*options, *NO_HOOKS])


def _filter_settings(filters: _Filters) -> list[str]:
    return [
        f"filter.{name}.{step}={_IN_THE_REAL_TREE}{command}"
        for (name, step), command in filters.items()
    ]


def _filter_commands(repo: Repo) -> _Filters:
    """An empty command turns a step off."""
    pattern = r"^filter\..*\.(clean|smudge|process)$"
    commands = {}
    for record in split_paths(repo.run_unchecked("config", "-z", "--get-regexp", pattern).stdout):
        key, _, command = record.partition("\n")
        name, _, step = key.removeprefix("filter.").rpartition(".")
        commands[name, step] = command
    return {key: command for key, command in commands.items() if command}
