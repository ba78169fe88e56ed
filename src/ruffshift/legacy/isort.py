"""isort."""

import re
from typing import Any

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.tool import (
    HOW_IT_RUNS,
    SCOPE,
    Place,
    Reading,
    Role,
    Tool,
    ToolSettings,
    approximated,
    as_globs,
    carried,
    each,
    fnmatcher,
    lost,
    python_version,
    unnecessary,
)
from ruffshift.paths import ancestors, join, relative_to

_BLACK = {"line_length": 88, "split_on_trailing_comma": True}
_SINGLE = {"force_single_line": True, "force_sort_within_sections": True, "lexicographical": True}
# Each profile, less its wrapping options: ruff wraps in one way only.
PROFILES: dict[str, dict[str, Any]] = {
    "black": _BLACK,
    "django": {"combine_as_imports": True},
    "pycharm": {"lines_after_imports": 2},
    "google": {
        **_SINGLE,
        "line_length": 1000,
        "single_line_exclusions": ["collections.abc", "six.moves", "typing", "typing_extensions"],
        "order_by_type": False,
        "group_by_package": True,
    },
    "open_stack": _SINGLE,
    "plone": {**_BLACK, "force_alphabetical_sort": True, "force_single_line": True},
    "attrs": {"lines_after_imports": 2, "lines_between_types": 1},
    "hug": {"line_length": 100},
    "wemake": {"line_length": 80},
    "appnexus": {
        **_BLACK,
        "force_sort_within_sections": True,
        "order_by_type": False,
        "reverse_relative": True,
        "sections": "FUTURE,STDLIB,THIRDPARTY,FIRSTPARTY,APPLICATION,LOCALFOLDER",
        "no_lines_before": "LOCALFOLDER",
    },
}
_SECTIONS = {
    "FUTURE": "future",
    "STDLIB": "standard-library",
    "THIRDPARTY": "third-party",
    "FIRSTPARTY": "first-party",
    "LOCALFOLDER": "local-folder",
}
_DEFAULT_SKIPS = ["build", "dist", "_build", "buck-out", "venv", ".venv", "node_modules", ".eggs"]
# Isort finds this anywhere, in a docstring too. Ruff needs a comment that says nothing else.
_SKIP_FILE = re.compile(rb"isort: ?skip_file")
_AS_RUFF_READS = re.compile(rb"^[ \t]*# isort: ?skip_file[ \t]*\r?$", re.M)
_ADD_NO_IMPORTS = re.compile(rb"isort: ?(skip_file|dont-add-import)")
_FLAGS = (
    "force_single_line order_by_type case_sensitive from_first length_sort length_sort_straight "
    "no_sections combine_as_imports force_sort_within_sections split_on_trailing_comma"
)
_LISTS = (
    "force_to_top forced_separate classes constants variables single_line_exclusions "
    "known_first_party known_third_party known_local_folder extra_standard_library"
)
_WRAPPING_FLAGS = (
    "include_trailing_comma use_parentheses balanced_wrapping ensure_newline_before_comments"
)
_ORDER_FLAGS = (
    "lexicographical group_by_package no_inline_sort only_sections reverse_sort star_first "
    "combine_star combine_straight_imports honor_case_in_force_sorted_sections "
    "sort_relative_in_force_sorted_sections"
)
_RUNNING_FLAGS = (
    "atomic verbose quiet color_output only_modified ignore_whitespace overwrite_in_place "
    "follow_links check_only diff filter_files skip_gitignore resolve_all_configs recursive apply"
)
_OTHER_FLAGS = (
    "reverse_relative force_alphabetical_sort force_alphabetical_sort_within_sections "
    "dont_order_by_type float_to_top honor_noqa remove_redundant_aliases sort_reexports"
)


def _option(name: str) -> str:
    return f"lint.isort.{name.replace('_', '-')}"


def _section(name: str) -> str:
    return _SECTIONS.get(name.upper(), name.lower())


def _read(values: ToolSettings) -> Reading:
    if profile := values.text("profile").lower():
        if profile not in PROFILES:
            raise values.invalid("profile", f"one of {', '.join(PROFILES)}")
        values.assume(PROFILES[profile], f"the {profile} profile")
    reading = Reading(
        rules=frozenset(["I001"]),
        python=python_version(values.text("py_version")),
        source_roots=[join(values.directory, p) for p in values.words("src_paths") or [".", "src"]],
    )
    width = values.number("line_length") if "line_length" in values.given else 79
    reading.width = width if width <= 320 else None  # ruff's maximum; past it, "never wrap"
    _read_order(values, reading)
    _read_sections(values, reading)
    _read_blank_lines(values, reading)
    _read_skips(values, reading)
    if "src_paths" in values.given:
        reading.options["src"] = reading.source_roots
    one_each = "\n" if isinstance(values.given.get("add_imports"), list) else "[,\n]"
    if added := values.words("add_imports", separators=one_each):
        reading.rules |= {"I002"}
        for path in (path for path in values.project.listing if path.endswith((".py", ".pyi"))):
            if _ADD_NO_IMPORTS.search(values.project.read(path) or b""):
                reading.per_file_ignores[globs.exactly(path)] = {"I002"}
        reading.options[_option("required_imports")] = [
            line if re.match(r"(from|import)\s", line) else f"import {line}" for line in added
        ]
    for name, rule in (("remove_redundant_aliases", "PLC0414"), ("sort_reexports", "RUF022")):
        reading.rules |= {rule} if values.flag(name) else set()
    return reading


def _read_order(values: ToolSettings, reading: Reading) -> None:
    options = reading.options
    options |= {_option(n): values.flag(n) for n in _FLAGS.split() if n in values.given}
    options |= {_option(n): values.words(n) for n in _LISTS.split() if values.words(n)}
    if values.flag("force_alphabetical_sort"):
        options |= {_option("no_sections"): True, _option("from_first"): True}
        options[_option("lines_between_types")] = 1
    by_letter = "force_alphabetical_sort force_alphabetical_sort_within_sections dont_order_by_type"
    if any(map(values.flag, by_letter.split())):
        options[_option("order_by_type")] = False
    # With both on, isort compares whole lines as they are spelled.
    if values.flag("force_sort_within_sections") and options.get(_option("order_by_type"), True):
        options[_option("case_sensitive")] = True
    if values.flag("reverse_relative"):
        options[_option("relative_imports_order")] = "closest-to-furthest"
    if values.flag("force_single_line"):
        options.pop(_option("split_on_trailing_comma"), None)
    else:
        options.pop(_option("single_line_exclusions"), None)


def _read_sections(values: ToolSettings, reading: Reading) -> None:
    options = reading.options
    order = [_section(name) for name in values.words("sections")]
    for name in order:
        if name not in _SECTIONS.values():
            options[f"lint.isort.sections.{name}"] = values.words(f"known_{name}")
    for name in values.given:
        if TOOL_TABLE.get(name) is None and name.startswith("known_") and name[6:] not in order:
            reading.rows[name] = unnecessary("`sections` does not list it, so isort ignored it")
    if order:
        missing = [name for name in _SECTIONS.values() if name not in order]
        options[_option("section_order")] = sorted(order + missing, key=lambda s: s != "future")
    if "default_section" in values.given:
        options[_option("default_section")] = _section(values.text("default_section"))
    if standard := values.words("extra_standard_library", "known_standard_library"):
        options[_option("extra_standard_library")] = standard
    for name in (name for name in values.given if name.startswith("import_heading_")):
        if "lint.isort.import-heading" in values.project.option_defaults:
            section = _section(name.removeprefix("import_heading_"))
            options[f"lint.isort.import-heading.{section}"] = values.text(name)
        else:
            reading.rows[name] = lost("this ruff has no `import-heading`; a newer one does")


def _blank_lines(values: ToolSettings) -> dict[str, int]:
    """The nearest counts that the formatter allows. With others, it fights the sorter."""
    limits = {"lines_after_imports": (-1, 1, 2), "lines_between_types": (0, 1)}
    wanted = {name: values.number(name) for name in limits if name in values.given}
    return {
        name: count if count in limits[name] else min(max(count, 1), limits[name][-1])
        for name, count in wanted.items()
    }


def _read_blank_lines(values: ToolSettings, reading: Reading) -> None:
    for name, count in _blank_lines(values).items():
        reading.options[_option(name)] = count
        if count != values.number(name):
            reading.rows[name] = approximated(f"the formatter allows {count}", _option(name))


def _read_skips(values: ToolSettings, reading: Reading) -> None:
    hook = values.hook
    filters = hook is None or values.flag("filter_files") or "args" not in hook.settings
    defaults = _DEFAULT_SKIPS if filters and "skip" not in values.given else []
    named = [join("", name) for name in values.words("skip", "extend_skip")]
    patterns = [join("", p).lstrip("/") for p in values.words("skip_glob", "extend_skip_glob")]
    skipped, by_glob = {*named, *defaults}, fnmatcher(patterns)

    def skips(path: str) -> bool:
        content = values.project.read(path) or b""
        if (
            b"skip_file" in content
            and _SKIP_FILE.search(content)
            and not _AS_RUFF_READS.search(content)
        ):
            return True
        path = relative_to(path, values.directory)
        parts = [path, *path.split("/"), *ancestors(path)[:-1]]
        return not skipped.isdisjoint(parts) or by_glob(path) or by_glob(f"/{path}")

    reading.skips = skips
    guesses = as_globs(map(globs.escape, named), by_name=True) + as_globs(patterns)
    reading.skip_globs = [join(values.directory, g) if "/" in g else g for g in guesses]


def _agree(values: ToolSettings, config: RuffConfig) -> dict[str, Any]:
    wrapping = dict.fromkeys(_WRAPPING_FLAGS.replace(" balanced_wrapping", "").split(), True)
    like_ruff: dict[str, Any] = {
        "multi_line_output": 3,
        "force_grid_wrap": 0,
        "split_on_trailing_comma": True,
    }
    indent = "tab" if config.get("format.indent-style") == "tab" else config.get("indent-width", 4)
    if indent != 4 or "indent" in values.given:
        like_ruff["indent"] = str(indent)
    return values.unless_so(
        {"line_length": config.width, **like_ruff, **wrapping, **_blank_lines(values)}
    )


TOOL_TABLE = {
    "profile": carried(None, "expanded into its settings"),
    "line_length": carried("line-length", "the formatter's width wins"),
    **{name: carried(_option(name)) for name in f"{_FLAGS} {_LISTS} default_section".split()},
    "lines_after_imports": carried(_option("lines_after_imports"), "if it is -1, 1 or 2"),
    "lines_between_types": carried(_option("lines_between_types"), "if it is 0 or 1"),
    "sections": carried(_option("section_order")),
    "reverse_relative": carried(_option("relative_imports_order")),
    "add_imports": carried(_option("required_imports")),
    "src_paths": carried("src"),
    "py_version": carried("target-version", "if the project declares no version"),
    **each(
        "force_alphabetical_sort force_alphabetical_sort_within_sections dont_order_by_type",
        carried(_option("order_by_type")),
    ),
    **each("skip extend_skip skip_glob extend_skip_glob", SCOPE),
    "no_lines_before": approximated(
        "a blank line is kept: without it, check and format undo each other at a comment"
    ),
    "known_standard_library": approximated(
        "ruff adds to its list, where isort replaced it", _option("extra_standard_library")
    ),
    "remove_redundant_aliases": approximated("rule PLC0414 is selected"),
    "sort_reexports": approximated("rule RUF022 is selected"),
    **each(
        f"multi_line_output force_grid_wrap wrap_length comment_prefix indent {_WRAPPING_FLAGS} "
        "line_ending",
        unnecessary("the formatter lays out imports"),
    ),
    **each(
        f"{_ORDER_FLAGS} known_future_library length_sort_sections separate_packages sort_order",
        lost("ruff has no such setting, so the order may change"),
    ),
    **each(
        f"{_RUNNING_FLAGS} settings_path config jobs format_error format_success virtual_env "
        "conda_env not_skip",
        HOW_IT_RUNS,
    ),
    "import_heading_*": carried("lint.isort.import-heading", "where the pinned ruff has it"),
    "known_*": carried("lint.isort.sections"),
}

ISORT = Tool(
    name="isort",
    role=Role.SORT,
    read=_read,
    table=TOOL_TABLE,
    places=(
        Place(".isort.cfg", "settings"),
        Place(".isort.cfg", "isort"),
        Place("pyproject.toml", "tool.isort"),
        *(Place(f, s) for f in ("setup.cfg", "tox.ini") for s in ("isort", "tool:isort")),
        *(Place(".editorconfig", s, shared=True) for s in ("*", "*.py", "**.py", "*.{py}")),
    ),
    looks_beside_files=True,
    config_options=("settings_path",),
    hook_types={"types_or": ["python", "pyi"]},
    switches=f"{_FLAGS} {_WRAPPING_FLAGS} {_ORDER_FLAGS} {_RUNNING_FLAGS} {_OTHER_FLAGS}".split(),
    aliases={
        **dict.fromkeys(["l", "w", "line_width"], "line_length"),
        **dict.fromkeys(["sp", "settings", "settings_file"], "settings_path"),
        **dict.fromkeys(["p", "project"], "known_first_party"),
        **dict.fromkeys(["o", "thirdparty"], "known_third_party"),
        **dict.fromkeys(["b", "builtin", "extra_builtin"], "extra_standard_library"),
        **dict.fromkeys(["sl", "force_single_line_imports"], "force_single_line"),
        **dict.fromkeys(["ca", "combine_as"], "combine_as_imports"),
        **dict.fromkeys(["tc", "trailing_comma"], "include_trailing_comma"),
        **dict.fromkeys(["m", "multi_line"], "multi_line_output"),
        **dict.fromkeys(["a", "add_import"], "add_imports"),
        **dict.fromkeys(["src", "src_path"], "src_paths"),
        **dict.fromkeys(["py", "python_version"], "py_version"),
        **dict.fromkeys(["c", "check"], "check_only"),
        **dict.fromkeys(["t", "top"], "force_to_top"),
        **dict.fromkeys(["sd", "section_default"], "default_section"),
        **dict.fromkeys(["gitignore"], "skip_gitignore"),
        "s": "skip",
        "sg": "skip_glob",
        "fss": "force_sort_within_sections",
        "fas": "force_alphabetical_sort",
        "lai": "lines_after_imports",
        "lbt": "lines_between_types",
        "nlb": "no_lines_before",
        "up": "use_parentheses",
        "rc": "recursive",
        "df": "diff",
        "y": "apply",
        "q": "quiet",
        "v": "verbose",
    },
    agree=_agree,
)
