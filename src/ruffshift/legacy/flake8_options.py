"""The options of flake8's plugins, as ruff's."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruffshift.legacy import pydocstyle
from ruffshift.legacy.flake8_plugins import linter_name
from ruffshift.legacy.settings import Outcome, ToolSettings, carried, lost, unnecessary


class _Plugin(NamedTuple):
    prefix: str = ""  # of all its options; ruff leaves it out
    others: str = ""  # its options that do not have one

    def owns(self, name: str) -> bool:
        return name in self.others.split() or bool(self.prefix and name.startswith(self.prefix))


_ANNOTATION_FLAGS = (
    "suppress_none_returning suppress_dummy_args allow_untyped_defs allow_untyped_nested "
    "mypy_init_return allow_star_arg_any respect_type_ignore"
)
SWITCHES = (
    f"{_ANNOTATION_FLAGS} pytest_fixture_no_parentheses pytest_mark_no_parentheses copyright_check "
    "type_checking_strict eradicate_aggressive avoid_escape no_avoid_escape ignore_self_only_init"
)
# An option that ruff spells the same needs no entry.
_PLUGINS = {
    "flake8-annotations": _Plugin(
        "", f"{_ANNOTATION_FLAGS} dispatch_decorators overload_decorators"
    ),
    "flake8-bugbear": _Plugin("", "classmethod_decorators"),
    "flake8-builtins": _Plugin("builtins_"),
    "flake8-copyright": _Plugin("copyright_"),
    "flake8-docstrings": _Plugin("docstring_convention", "ignore_decorators ignore_self_only_init"),
    "flake8-eradicate": _Plugin("eradicate_"),
    "flake8-errmsg": _Plugin("errmsg_"),
    "flake8-isort": _Plugin("isort_"),
    "flake8-pytest-style": _Plugin("pytest_"),
    "flake8-quotes": _Plugin("", "quotes no_avoid_escape check_inside_f_strings"),
    "flake8-tidy-imports": _Plugin("", "banned_modules"),
    "flake8-type-checking": _Plugin("type_checking_"),
    "flake8-unused-arguments": _Plugin("unused_arguments_"),
}
_RESPELLED = {"allow_untyped_defs": "ignore-fully-untyped", "copyright_regexp": "notice-rgx"}
_NEGATED = {
    "pytest_fixture_no_parentheses": "fixture-parentheses",
    "pytest_mark_no_parentheses": "mark-parentheses",
}
_PRESETS = {
    "type_checking_pydantic_enabled": ("runtime-evaluated-base-classes", ["pydantic.BaseModel"]),
    "type_checking_cattrs_enabled": (
        "runtime-evaluated-decorators",
        ["attr.s", "attr.define", "attr.frozen", "attrs.define", "attrs.frozen"],
    ),
}
_RUFF_DOES_SO = re.compile(r"unused_arguments_ignore_(abstract|overload|override|stub)_functions")
_NO_EFFECT_ON_RUFF = ("copyright_check", "isort_show_traceback", "isort_no_skip_gitignore")


class Translated(NamedTuple):
    name: str
    outcome: Outcome
    value: Any = None  # for the outcome's option


def of_plugin(settings: ToolSettings, package: str) -> Iterator[Translated]:
    """Those of the settings that the plugin reads."""
    plugin = _PLUGINS.get(package, _Plugin())
    table = f"lint.{linter_name(package)}"
    defaults = settings.ruff.option_defaults()
    for name in settings.given:
        own = name.removeprefix(plugin.prefix).replace("_", "-")
        option = f"{table}.{_RESPELLED.get(name, own)}"
        if option not in defaults and not plugin.owns(name):
            continue
        if special := _by_value(settings, package, name, table):
            yield special
        elif option in defaults and "%(" not in settings.text(name):
            yield Translated(name, carried(option), _typed(settings, name, defaults[option]))
        else:
            yield Translated(name, lost("ruff has no such setting"))


def _typed(settings: ToolSettings, name: str, ruffs_default: Any) -> Any:
    if isinstance(ruffs_default, bool):
        return settings.flag(name)
    if isinstance(ruffs_default, int):
        return settings.number(name)
    if isinstance(ruffs_default, list):
        return settings.words(name, separators=r"[,\s]")
    return settings.text(name)


def _by_value(settings: ToolSettings, package: str, name: str, table: str) -> Translated | None:
    if package == "flake8-quotes":
        return _quotes(settings, name)
    if name in _NEGATED:
        return Translated(name, carried(f"{table}.{_NEGATED[name]}"), not settings.flag(name))
    if name in _PRESETS and settings.flag(name):
        option, names = _PRESETS[name]
        return Translated(name, carried(f"{table}.{option}"), names)
    if name == "docstring_convention":
        convention = settings.text(name).lower()
        if convention == "all":
            return Translated(name, carried(None, "every D rule is on"))
        return Translated(name, carried(pydocstyle.CONVENTION), convention)
    if name == "ignore_decorators":
        return Translated(name, *pydocstyle.ignored_decorators(settings))
    if name == "ban_relative_imports":
        value = {"parents": "parents", "true": "all"}.get(settings.text(name).lower())
        return Translated(name, carried(f"{table}.ban-relative-imports"), value)
    if name == "banned_modules":
        return Translated(name, carried(f"{table}.banned-api"), _banned(settings) or None)
    if name in _NO_EFFECT_ON_RUFF or _RUFF_DOES_SO.fullmatch(name):
        return Translated(name, unnecessary("ruff needs no setting for it"))
    return None


def _quotes(settings: ToolSettings, name: str) -> Translated:
    quote = str(settings.given[name]).strip().lower()
    is_single = quote in ("'", "'''", "single")
    if name in ("inline_quotes", "quotes"):
        is_double = quote in ('"', "double")
        return Translated(name, carried("format.quote-style"), "double" if is_double else "single")
    if is_single:
        return Translated(name, lost("the formatter always triples double quotes"))
    return Translated(name, unnecessary("the formatter chooses the quotes"))


def _banned(settings: ToolSettings) -> dict[str, Any]:
    banned = {}
    for line in str(settings.given["banned_modules"]).splitlines():
        module, equals, why = line.partition("=")
        if equals:
            banned[module.strip().removesuffix(".*")] = {"msg": why.strip()}
    return banned
