"""Pip's settings, which uv does not read."""

import configparser
import os
import sys

from ruffshift.model import UserError


def read() -> dict[str, str]:
    """By option, such as `index-url`, what `pip install` would take from files and variables."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for path in _files():
        parser = _parse(path)
        for name in sections.keys() & parser.sections():
            sections[name] |= {_option(key): value for key, value in parser.items(name)}
    variables = {}
    for name, value in os.environ.items():
        if name.startswith("PIP_"):
            variables[_option(name.removeprefix("PIP_"))] = value
    settings: dict[str, str] = {}
    for layer in (sections["global"], sections["install"], variables):
        settings |= {option: value for option, value in layer.items() if value}
    return settings


def is_on(value: str) -> bool:
    return value.lower() in ("1", "y", "yes", "t", "true", "on")


def _option(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _parse(path: str) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser()
    try:
        parser.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError):
        # The parser's own message quotes the line, which may hold a password.
        way_out = "Correct it until `pip config list` passes, and save it as UTF-8."
        raise UserError("is not a valid config for pip", way_out, path) from None
    return parser


def _files() -> list[str]:
    """A later one overrides an earlier one."""
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    if sys.platform == "win32":
        name = "pip.ini"
        system = [os.environ.get("PROGRAMDATA", "")]
        user = ["~/pip", os.path.expandvars("%APPDATA%/pip")]
    else:
        name = "pip.conf"
        system = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
        user = ["~/.pip", os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "pip")]
    if sys.platform == "darwin":
        system.append("/Library/Application Support")
        user.append("~/Library/Application Support/pip")
    if os.path.exists(chosen):
        user = []
    folders = [os.path.join(folder, "pip") for folder in system if folder]
    folders += ["/etc", *map(os.path.expanduser, user), sys.prefix]
    return [*(os.path.join(folder, name) for folder in folders), chosen]
