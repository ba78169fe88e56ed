"""The places that the user's settings say to download packages from."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ruffshift.config import toml
from ruffshift.config.reading import disk_reader, read_text
from ruffshift.git.repo import Repo
from ruffshift.obtain import pip_settings
from ruffshift.obtain.places import is_supplied_by

# Uv's other settings, such as `required-version` and `cache-dir`, are for the project's own work.
_LOCATIONS = ("index", "index-url", "extra-index-url", "find-links")
_SOURCE_KEYS = (*_LOCATIONS, "no-index")
_ACCESS_KEYS = (
    *("index-strategy", "keyring-provider", "allow-insecure-host"),
    *("native-tls", "system-certs", "tls-ca-store", "http-proxy", "https-proxy", "no-proxy"),
)
_SOURCE_VARIABLES = (
    *("UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"),
    *("UV_FIND_LINKS", "UV_CONFIG_FILE"),
)
_PIP_AS_VARIABLES = {
    "cert": ("SSL_CERT_FILE",),
    "client-cert": ("SSL_CLIENT_CERT",),
    "proxy": ("HTTP_PROXY", "HTTPS_PROXY"),
    "trusted-host": ("UV_INSECURE_HOST",),
}


class Source(NamedTuple):
    """One run of uv."""

    name: str  # for messages
    settings: toml.Table  # as in a uv.toml
    env: Mapping[str, str]
    reads_user_config: bool = False
    is_chosen_by_project: bool = False


def find(repo: Repo) -> list[Source]:
    """In the order to try them. The public index is not among them if a setting replaces it."""
    pip = pip_settings.read()
    env = _environment(pip)
    sources = _of_pip(pip, env)
    project = _project_settings(repo)
    by_project = _names_a_source(project)
    pip_is_closed = "index-url" in pip or pip_settings.is_on(pip.get("no-index", ""))
    if by_project or _user_set_up_uv():
        sources.append(Source("uv's settings", project, env, True, by_project))
    elif not pip_is_closed:
        sources.append(Source("the public index", project, env, True))
    return sources


def _environment(pip: Mapping[str, str]) -> dict[str, str]:
    """With pip's way through a proxy or to a private authority, where no variable gives one."""
    env = dict(os.environ)
    for option, variables in _PIP_AS_VARIABLES.items():
        if option not in pip:
            continue
        value = os.path.expanduser(pip[option])
        if option == "trusted-host":
            value = " ".join(value.split())
        for variable in variables:
            env.setdefault(variable, value)
    return env


def _of_pip(pip: Mapping[str, str], inherited: Mapping[str, str]) -> list[Source]:
    """Each by itself, since pip passes over one that fails, and uv would stop."""
    env = {name: value for name, value in inherited.items() if name not in _SOURCE_VARIABLES}
    # Pip trusts the system's certificates. Uv's name for that depends on its version.
    env |= {"UV_NATIVE_TLS": "1", "UV_SYSTEM_CERTS": "1"}
    options = ["find-links", "index-url", "extra-index-url"]
    if pip_settings.is_on(pip.get("no-index", "")):
        options = ["find-links"]
    sources = []
    for option in options:
        for word in pip.get(option, "").split():
            location = _absolute(os.path.expanduser(word), ".")
            settings: toml.Table = {"index-url": location}
            if option == "find-links":
                settings = {"find-links": [location], "no-index": True}
            if pip.get("keyring-provider") == "subprocess":
                settings["keyring-provider"] = "subprocess"
            sources.append(Source(f"pip's {option} {location}", settings, env))
    return sources


def _user_set_up_uv() -> bool:
    if any(os.environ.get(name) for name in _SOURCE_VARIABLES):
        return True
    if os.name == "nt":
        folders = [os.path.expandvars("%APPDATA%"), os.path.expandvars("%PROGRAMDATA%")]
    else:
        folders = [os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "/etc"]
        folders += (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
    return any(_names_a_source(_read(os.path.join(folder, "uv", "uv.toml"))) for folder in folders)


def _names_a_source(settings: toml.Table) -> bool:
    return any(settings.get(key) or toml.lookup(settings, ("pip", key)) for key in _SOURCE_KEYS)


def _project_settings(repo: Repo) -> toml.Table:
    """From the nearest config, as uv finds it."""
    for folder in map(str, (repo.root, *Path(repo.root).parents)):
        table = _read(os.path.join(folder, "uv.toml"))
        table = table or toml.lookup(_read(os.path.join(folder, "pyproject.toml")), ("tool", "uv"))
        if table and isinstance(table, dict):
            settings = _for_downloads(_with_only_ruffs_index(table), folder, repo)
            if isinstance(table.get("pip"), dict):
                settings["pip"] = _for_downloads(table["pip"], folder, repo)
            return settings
    return {}


def _with_only_ruffs_index(table: toml.Table) -> toml.Table:
    """`sources` can tie ruff to an index that no other package may use."""
    name = toml.lookup(table, ("sources", "ruff", "index"))
    if not name or not isinstance(table.get("index"), list):
        return table
    for index in table["index"]:
        if toml.lookup(index, ("name",)) == name:
            return table | {"index": [index | {"explicit": False, "default": True}]}
    return table


def _for_downloads(table: toml.Table, folder: str, repo: Repo) -> toml.Table:
    settings = {key: table[key] for key in (*_SOURCE_KEYS, *_ACCESS_KEYS) if key in table}
    for key in settings.keys() & _LOCATIONS:
        settings[key] = _anchored(settings[key], folder, repo)
    return {key: value for key, value in settings.items() if value is not None}


def _anchored(value: Any, folder: str, repo: Repo) -> Any:
    """With full paths, and without the folders of wheels that are committed to the repository."""
    if isinstance(value, list):
        return [item for item in (_anchored(item, folder, repo) for item in value) if item]
    if isinstance(value, dict):
        url = _anchored(value.get("url"), folder, repo)
        return url and value | {"url": url}
    if not isinstance(value, str) or "://" in value:
        return value
    path = _absolute(value, folder)
    return None if is_supplied_by(repo, path) else path


def _absolute(location: str, folder: str) -> str:
    """Uv runs in another directory."""
    if "://" in location or location.startswith("file:"):
        return location
    return os.path.abspath(os.path.join(folder, location))


def _read(path: str) -> toml.Table:
    return toml.parse(read_text(disk_reader(""), path) or "", path)
