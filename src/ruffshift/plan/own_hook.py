"""Where teammates can get ruffshift's own hook from."""

import json
import re
from collections.abc import Sequence
from importlib import metadata
from typing import Any, NamedTuple

from ruffshift.config.precommit import HookFile
from ruffshift.git.repo import Repo
from ruffshift.model import UserError

OWN_HOOK_ID = "ruffshift-check"
_REMOTE = re.compile(
    r"(?:git\+)?(?P<url>(?:(?:https?|ssh|git)://(?:[^/@]*@)?(?P<host>[^/]+)/"
    r"|[\w.-]+@(?P<scp_host>[\w.-]+):)[^@\s]+)(?:@(?P<rev>\S+))?"
)
_THIS_MACHINE = re.compile(r"(localhost|127\.[\d.]+|\[::1\])(:\d+)?", re.I)


class OwnHook(NamedTuple):
    url: str
    rev: str

    def entry(self) -> dict[str, Any]:
        return {"repo": self.url, "rev": self.rev, "hooks": [{"id": OWN_HOOK_ID}]}


def is_in(hook_files: Sequence[HookFile]) -> bool:
    hooks = (hook for hook_file in hook_files for hook in hook_file.hooks)
    return any(
        h.id == OWN_HOOK_ID or [h.program, *h.arguments()[:1]] == ["ruffshift", "check"]
        for h in hooks
    )


def find(repo: Repo, given: str | None) -> OwnHook | None:
    """From `--hook-repo`, else from the git URL that ruffshift was installed from."""
    if given is None:
        origin = json.loads(metadata.distribution("ruffshift").read_text("direct_url.json") or "{}")
        url, _ = _clonable(origin.get("url", ""))
        commit = origin.get("vcs_info", {}).get("commit_id")
        return OwnHook(url, commit) if url and commit else None
    url, rev = _clonable(given)
    if url is None:
        raise UserError(
            "--hook-repo must be a URL that teammates can clone, not a place on this machine",
            "Give one such as https://example.com/team/ruffshift@v0.1.0, or leave the option out.",
        )
    rev = rev or repo.remote_head(url)
    if rev is None:
        raise UserError(f"could not ask {url} for its latest commit", "Give one: URL@REV.")
    return OwnHook(url, rev)


def _clonable(text: str) -> tuple[str | None, str | None]:
    found = _REMOTE.fullmatch(text)
    if not found or _THIS_MACHINE.fullmatch(found["host"] or found["scp_host"]):
        return None, None
    # A token in the URL must not reach a committed file.
    return re.sub(r"^(https?://)[^/@]*@|(?<=\w):[^/@:]*(?=@)", r"\1", found["url"]), found["rev"]
