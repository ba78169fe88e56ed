"""Which codes a flake8 reports."""

from collections.abc import Sequence

from ruffshift.legacy import (
    flake8_codes,
)
from ruffshift.legacy.settings import (
    ToolSettings,
)

_DEFAULT_IGNORE = ["E121", "E123", "E126", "E226", "E24", "E704", "W503", "W504"]


def is_reported(settings: ToolSettings, code: str, also_ignored: Sequence[str] = ()) -> bool:
    """Flake8's decision: what is written beats a default, and then the longer prefix wins."""

    def rank(written: list[str], defaults: list[str]) -> tuple[bool, int]:
        is_written = code.startswith(tuple(written))
        lengths = [len(prefix) for prefix in written + defaults if code.startswith(prefix)]
        return is_written, max(lengths, default=0)

    default_select = []
    if "select" not in settings.given:
        default_select = [code[0]]
    default_ignore = []
    if "ignore" not in settings.given:
        default_ignore = [*_DEFAULT_IGNORE, *flake8_codes.OFF_BY_DEFAULT]
    selected = rank(_selected(settings), default_select)
    ignored = rank([*settings.codes("ignore", "extend_ignore"), *also_ignored], default_ignore)
    return selected > ignored


def _selected(settings: ToolSettings) -> list[str]:
    version = settings.version_of("flake8")
    codes = settings.codes("select")
    if version >= (4,):
        codes += settings.codes("extend_select")
    if version < (5,):
        codes += settings.codes("enable_extensions")
    return codes


def is_checked(settings: ToolSettings, code: str, package: str) -> bool:
    """Some checks must also be asked for, each in its own way."""
    if not is_reported(settings, code):
        return False
    if package == "flake8-bugbear" and code.startswith("B9"):
        return any(len(prefix) > 1 and code.startswith(prefix) for prefix in _selected(settings))
    if package == "flake8-logging-format":
        return "G" in settings.codes("enable_extensions")
    if package == "flake8-copyright":
        return settings.flag("copyright_check")
    if code == "C901":  # with no limit flake8 does not check, where ruff would take 10
        return has_limit(settings, "max_complexity")
    if code == "I252":
        return settings.text("ban_relative_imports").lower() in ("parents", "true")
    return True


def has_limit(settings: ToolSettings, name: str) -> bool:
    return name in settings.given and settings.number(name) >= 0
