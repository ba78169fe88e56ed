"""Where teammates can get ruffshift's own hook from."""

import json
import re
from collections.abc import Sequence
from importlib import metadata
from typing import Any, NamedTuple

from ruffshift.config.precommit import HookFile
from ruffshift.config.toml import lookup
from ruffshift.git.repo import Repo
from ruffshift.model import UserError

OWN_HOOK_ID = "ruffshift-check"
_OLDEST_PYTHON_MINOR = 11
_REMOTE = re.compile(
    r"(?:git\+)?(?:(?P<scheme>https?|ssh|git)://(?:(?P<login>[^/\s]*)@)?"
    r"(?P<host>(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?)/|(?P<user>[\w.-]+)@(?P<scp_host>[\w.-]+):)"
    r"(?P<path>[^@\s?#]+)(?:@(?P<rev>[^@\s?#:]+))?"
)
_HOST_NAME = re.compile(r"[\w.-]+\.[A-Za-z]{2,}|\d+(?:\.\d+){3}")
_THIS_MACHINE = re.compile(r"(localhost|127\.[\d.]+|\[::1\])(:\d+)?", re.I)


class OwnHook(NamedTuple):
    url: str
    rev: str

    def entry(self, hook_file: HookFile | None = None) -> dict[str, Any]:
        hook = {"id": OWN_HOOK_ID}
        if hook_file and _default_python_will_do(hook_file):
            # Every contributor has that one, while their pre-commit may run on an older Python.
            hook["language_version"] = "default"
        return {"repo": self.url, "rev": self.rev, "hooks": [hook]}


def _default_python_will_do(hook_file: HookFile) -> bool:
    default = lookup(hook_file.data, ("default_language_version", "python"))
    found = re.fullmatch(r"(?:python)?3\.(\d+)(?:\.\d+)?", str(default))
    return bool(found and int(found[1]) >= _OLDEST_PYTHON_MINOR)


def is_in(hook_files: Sequence[HookFile]) -> bool:
    for hook_file in hook_files:
        for hook in hook_file.hooks:
            runs_check = hook.program == "ruffshift" and hook.commands[0][1:2] == ["check"]
            if runs_check or hook.id == OWN_HOOK_ID:
                return True
    return False


def find(repo: Repo, given: str | None) -> OwnHook | None:
    """From `--hook-repo`, else from the git URL that ruffshift was installed from."""
    if given is None:
        origin = json.loads(metadata.distribution("ruffshift").read_text("direct_url.json") or "{}")
        url, _ = _clonable(origin.get("url", ""))
        commit = origin.get("vcs_info", {}).get("commit_id")
        if url and commit:
            return OwnHook(url, commit)
        return None
    url, rev = _clonable(given)
    if url is None:
        raise UserError(
            "--hook-repo must be a URL that teammates can clone, with no password, token or query",
            "Give one such as https://example.com/team/ruffshift@v0.1.0, or leave the option out.",
        )
    rev = rev or repo.remote_head(url)
    if rev is None:
        raise UserError(f"could not ask {url} for its latest commit", "Give one: URL@REV.")
    return OwnHook(url, rev)


def _clonable(text: str) -> tuple[str | None, str | None]:
    """The URL and the revision. It is rebuilt from its parts, so that no secret gets committed."""
    found = _REMOTE.fullmatch(text)
    if not found:
        return None, None
    host = found["host"] or found["scp_host"]
    rev = found["rev"]
    if _THIS_MACHINE.fullmatch(host):
        return None, None
    # With a slash in the password, the real host and path look like a revision.
    if rev and "/" in rev:
        first_part = rev.partition("/")[0]
        without_port = host.partition(":")[0]
        if _HOST_NAME.fullmatch(first_part) or not _HOST_NAME.fullmatch(without_port):
            return None, None
    if found["scp_host"]:
        return f"{found['user']}@{host}:{found['path']}", rev
    if found["scheme"] == "ssh" and found["login"]:
        host = f"{found['login'].partition(':')[0]}@{host}"
    return f"{found['scheme']}://{host}/{found['path']}", rev
