"""Which files list requirements, and which package a requirement names."""

import re

from packaging.utils import InvalidName, canonicalize_name

_FILE = re.compile(r"(^|/)[^/]*(requirements|reqs|constraints)[^/]*(/[^/]+)?\.(txt|in|pip)$", re.I)


def is_pip_file(path: str) -> bool:
    """Whether it holds requirements or constraints, one to a line."""
    return path.endswith((".txt", ".in", ".pip")) and bool(_FILE.search(path))


def is_requirements_file(path: str) -> bool:
    """Constraints do not count, since they install nothing."""
    return is_pip_file(path) and bool(re.search("requirements|reqs", path, re.I))


def package_name(requirement: str) -> str:
    """Empty for a comment, an option, a URL or a path.

    Only the name must be valid: pip has accepted versions that packaging now refuses.
    """
    name = re.split(r"[\[<>=!~;@(#\s]", requirement.strip())[0]
    try:
        return canonicalize_name(name, validate=True)
    except InvalidName:
        return ""


def guess_package_name(requirement: str) -> str:
    """Like `package_name`, but a URL or a path gives its last part."""
    last_part = re.sub(r".*/|(\.git)?([@#].*)?$", "", requirement)
    return package_name(requirement) or canonicalize_name(last_part)
