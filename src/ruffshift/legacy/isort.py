"""isort."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from ruffshift.config import globs
from ruffshift.config.arguments import Arguments
from ruffshift.config.reading import text_of
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.settings import (
    HOW_IT_RUNS,
    SCOPE,
    Outcome,
    ToolSettings,
    approximated,
    carried,
    each,
    lost,
    unnecessary,
)
from ruffshift.legacy.tool import (
    CommandLine,
    ConfigPlace,
    Mode,
    Role,
    RuffEquivalent,
    Tool,
    as_globs,
    first_file,
    fnmatcher,
    python_version,
)
from ruffshift.model import LINE_LENGTHS, SORT_RULE
from ruffshift.paths import ancestors, join, name_of, parent, relative_to, within
from ruffshift.source.imports import ImportBlock, imported_packages
from ruffshift.source.source import Source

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
# Ruff goes by the target version, so a module that came or went since 3.7 must stay listed.
_CAME_OR_WENT = (
    "aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt distutils "
    "graphlib imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes profiling smtpd "
    "sndhdr spwd sunau telnetlib tomllib uu xdrlib zoneinfo"
)
_ALWAYS_STANDARD = sys.stdlib_module_names.difference(_CAME_OR_WENT.split())
# Isort 4 reads every one of its files, and the higher number wins.
_MERGED = {"pyproject.toml": 1, ".isort.cfg": 2, "setup.cfg": 3, "tox.ini": 4}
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
_BY_LETTER = "force_alphabetical_sort force_alphabetical_sort_within_sections dont_order_by_type"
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
    f"reverse_relative {_BY_LETTER} float_to_top honor_noqa treat_all_comments_as_code "
    "remove_redundant_aliases sort_reexports"
)
_EXTRA_RULES = {"remove_redundant_aliases": "PLC0414", "sort_reexports": "RUF022"}
# With any other number of blank lines, ruff's formatter and its sorter undo each other.
_BLANK_LINES = {"lines_after_imports": (-1, 1, 2), "lines_between_types": (0, 1)}


def _option(name: str) -> str:
    return f"lint.isort.{name.replace('_', '-')}"


def _section(name: str) -> str:
    return _SECTIONS.get(name.upper(), name.lower())


def _reads(settings: ToolSettings, present: Sequence[ConfigPlace]) -> Sequence[ConfigPlace]:
    if len(present) > 1 and settings.version_of("isort") < (5,):
        return sorted(present, key=lambda place: _MERGED.get(place.file, 0))
    return first_file(settings, present)


def _read(settings: ToolSettings) -> RuffEquivalent:
    if profile := settings.text("profile").lower():
        if profile not in PROFILES:
            raise settings.invalid("profile", f"one of {', '.join(PROFILES)}")
        settings.assume(PROFILES[profile], f"the {profile} profile")
    width = settings.number("line_length") if "line_length" in settings.given else 79
    roots = [join(settings.directory, p) for p in settings.words("src_paths") or [".", "src"]]

    options = _order_options(settings) | _section_options(settings)
    for name, count in _blank_lines(settings).items():
        options[_option(name)] = count
    if "src_paths" in settings.given:
        options["src"] = roots
        if packages := _imported_roots(settings, roots):
            options.setdefault(_option("known_first_party"), []).extend(packages)
    rules = {rule for name, rule in _EXTRA_RULES.items() if settings.flag(name)}
    per_file_ignores = {}
    if required := _required_imports(settings):
        options[_option("required_imports")] = required
        rules.add("I002")
        for path in settings.tree.paths:
            is_module = path.endswith((".py", ".pyi"))
            if is_module and _ADD_NO_IMPORTS.search(settings.tree.read(path) or b""):
                per_file_ignores[globs.exactly(path)] = {"I002"}
    for path in _held_by_comments(settings):
        per_file_ignores.setdefault(globs.exactly(path), set()).add(SORT_RULE)

    skipped = _SkippedFiles(settings)
    return RuffEquivalent(
        options=options,
        width=width if width <= max(LINE_LENGTHS) else None,  # past it, "never wrap"
        python=python_version(settings.text("py_version")),
        rules=frozenset([SORT_RULE, *rules]),
        per_file_ignores=per_file_ignores,
        skips=skipped.matches,
        skip_globs=skipped.globs(),
        source_roots=roots,
        outcomes=_outcomes(settings),
    )


def _imported_roots(settings: ToolSettings, roots: Sequence[str]) -> list[str]:
    """Isort also takes a source path itself for a package, as `tests` often is."""
    placed = settings.words(*(name for name in settings.given if name.startswith("known_")))
    names = {name_of(root) for root in roots if root and parent(root) not in roots}
    names.difference_update(placed)
    imported: set[str] = set()
    for path in settings.tree.paths:
        if names - imported and path.endswith(".py"):
            imported.update(imported_packages(settings.tree.read(path) or b""))
    return sorted(names & imported)


def _held_by_comments(settings: ToolSettings) -> Iterator[str]:
    """The files in which the settings make a comment split a block that ruff would sort whole."""
    honors_noqa = settings.flag("honor_noqa")
    all_are_code = settings.flag("treat_all_comments_as_code")
    as_code = settings.words("treat_comments_as_code")
    if not (honors_noqa or all_are_code or as_code):
        return

    def splits(source: Source, block: ImportBlock) -> bool:
        first, last = block.statements[0], block.statements[-1]
        for comment in source.comments_in(source.lines_of([first, last])):
            text = source[comment].rstrip()
            if source.logical_line_of(comment):
                if honors_noqa and first != last and text.lower().endswith("noqa"):
                    return True
            elif all_are_code or text in as_code:
                return True
        return False

    for path in settings.tree.paths:
        if path.endswith((".py", ".pyi")) and within(path, settings.directory):
            source = Source(text_of(settings.tree.read, path))
            if any(splits(source, block) for block in source.import_blocks):
                yield path


def _order_options(settings: ToolSettings) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    for name in _FLAGS.split():
        if name in settings.given:
            chosen[name] = settings.flag(name)
    for name in _LISTS.split():
        if words := settings.words(name):
            chosen[name] = words
    if settings.flag("force_alphabetical_sort"):
        chosen.update(no_sections=True, from_first=True, lines_between_types=1)
    if any(map(settings.flag, _BY_LETTER.split())):
        chosen["order_by_type"] = False
    # With both on, isort compares whole lines as they are spelled.
    if settings.flag("force_sort_within_sections") and chosen.get("order_by_type", True):
        chosen["case_sensitive"] = True
    if settings.flag("reverse_relative"):
        chosen["relative_imports_order"] = "closest-to-furthest"
    if settings.flag("force_single_line"):
        chosen.pop("split_on_trailing_comma", None)
    else:
        chosen.pop("single_line_exclusions", None)
    return {_option(name): value for name, value in chosen.items()}


def _section_order(settings: ToolSettings) -> list[str]:
    return [_section(name) for name in settings.words("sections")]


def _has_headings(settings: ToolSettings) -> bool:
    return "lint.isort.import-heading" in settings.ruff.option_defaults()


def _section_options(settings: ToolSettings) -> dict[str, Any]:
    options: dict[str, Any] = {}
    order = _section_order(settings)
    for name in order:
        if name not in _SECTIONS.values():
            options[f"lint.isort.sections.{name}"] = settings.words(f"known_{name}")
    if order:
        order += [name for name in _SECTIONS.values() if name not in order]
        options[_option("section_order")] = sorted(order, key=lambda name: name != "future")
    if "default_section" in settings.given:
        options[_option("default_section")] = _section(settings.text("default_section"))
    listed = settings.words("extra_standard_library", "known_standard_library")
    if standard := [name for name in listed if name not in _ALWAYS_STANDARD]:
        options[_option("extra_standard_library")] = standard
    for name in settings.given:
        if name.startswith("import_heading_") and _has_headings(settings):
            section = _section(name.removeprefix("import_heading_"))
            options[f"lint.isort.import-heading.{section}"] = settings.text(name)
    return options


def _required_imports(settings: ToolSettings) -> list[str]:
    if isinstance(settings.given.get("add_imports"), list):  # then a comma is part of an import
        lines = settings.words("add_imports", separators="\n")
    else:
        lines = settings.words("add_imports")
    return [re.sub(r"^(?!(from|import)\s)", "import ", line) for line in lines]


def _blank_lines(settings: ToolSettings) -> dict[str, int]:
    """The nearest counts that the formatter allows."""
    counts = {}
    for name, allowed in _BLANK_LINES.items():
        if name in settings.given:
            count = settings.number(name)
            if count not in allowed:
                count = min(max(count, 1), max(allowed))
            counts[name] = count
    return counts


def _outcomes(settings: ToolSettings) -> dict[str, Outcome]:
    outcomes = {}
    for name in settings.given:
        if name.startswith("known_") and name not in _TABLE:
            if name.removeprefix("known_") not in _section_order(settings):
                outcomes[name] = unnecessary("`sections` does not list it, so isort ignored it")
        elif name.startswith("import_heading_") and not _has_headings(settings):
            outcomes[name] = lost("this ruff has no `import-heading`; a newer one does")
    for name, count in _blank_lines(settings).items():
        if count != settings.number(name):
            outcomes[name] = approximated(f"the formatter allows {count}", _option(name))
    return outcomes


class _SkippedFiles:
    def __init__(self, settings: ToolSettings) -> None:
        self._settings = settings
        self._names = [join("", name) for name in settings.words("skip", "extend_skip")]
        patterns = settings.words("skip_glob", "extend_skip_glob")
        self._patterns = [join("", pattern).lstrip("/") for pattern in patterns]
        self._matches_pattern = fnmatcher(self._patterns)
        self._every_name = set(self._names)
        # The arguments that come with its hook include --filter-files.
        call = settings.invocation
        filters = settings.walks or settings.flag("filter_files")
        filters = filters or bool(call and call.has_default_arguments)
        if filters and "skip" not in settings.given:
            self._every_name.update(_DEFAULT_SKIPS)

    def matches(self, path: str) -> bool:
        content = self._settings.tree.read(path) or b""
        asks_to_be_skipped = b"skip_file" in content and _SKIP_FILE.search(content)
        if asks_to_be_skipped and not _AS_RUFF_READS.search(content):
            return True
        path = relative_to(path, self._settings.directory)
        if self._every_name.intersection([path, *path.split("/"), *ancestors(path)[:-1]]):
            return True
        return self._matches_pattern(path) or self._matches_pattern(f"/{path}")

    def globs(self) -> list[str]:
        guesses = as_globs(map(globs.escape, self._names), by_name=True) + as_globs(self._patterns)
        return [join(self._settings.directory, g) if "/" in g else g for g in guesses]


def _settings_if_kept(settings: ToolSettings, config: RuffConfig) -> dict[str, Any]:
    wanted: dict[str, Any] = {"line_length": config.width}
    wanted.update(multi_line_output=3, force_grid_wrap=0, split_on_trailing_comma=True)
    indent = config.get("indent-width", 4)
    if config.get("format.indent-style") == "tab":
        indent = "tab"
    if indent != 4 or "indent" in settings.given:
        wanted["indent"] = str(indent)
    wanted.update(include_trailing_comma=True, use_parentheses=True)
    wanted.update(ensure_newline_before_comments=True)
    return settings.differing_from(wanted | _blank_lines(settings))


_TABLE = {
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
    **each(_BY_LETTER, carried(_option("order_by_type"))),
    **each("skip extend_skip skip_glob extend_skip_glob", SCOPE),
    **each(
        "honor_noqa treat_comments_as_code treat_all_comments_as_code",
        carried("lint.per-file-ignores", "a file that has such a comment is not sorted"),
    ),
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


def _mode(arguments: Arguments) -> Mode | None:
    if arguments.has("check_only"):
        return Mode.CHECK
    if arguments.has("diff", "stdout"):
        return None
    return Mode.FIX


ISORT = Tool(
    name="isort",
    role=Role.SORT,
    unwalked=tuple(_DEFAULT_SKIPS),
    replaces_unwalked="skip",
    read=_read,
    table=_TABLE,
    places=(
        ConfigPlace(".isort.cfg", "settings"),
        ConfigPlace(".isort.cfg", "isort"),
        ConfigPlace("pyproject.toml", "tool.isort"),
        ConfigPlace("setup.cfg", "isort"),
        ConfigPlace("setup.cfg", "tool:isort"),
        ConfigPlace("tox.ini", "isort"),
        ConfigPlace("tox.ini", "tool:isort"),
        *(ConfigPlace(".editorconfig", s, shared=True) for s in ("*", "*.py", "**.py", "*.{py}")),
    ),
    reads=_reads,
    looks_beside_files=True,
    verbatim_settings=("treat_comments_as_code",),
    word_separator="_",
    config_options=("settings_path",),
    file_types=("python", "pyi"),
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
        "gitignore": "skip_gitignore",
        "treat_comment_as_code": "treat_comments_as_code",
        "treat_all_comment_as_code": "treat_all_comments_as_code",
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
        "d": "stdout",
        "color": "color_output",
        "ac": "atomic",
        "rm": "remove_imports",
        "j": "jobs",
        "y": "apply",
        "q": "quiet",
        "v": "verbose",
    },
    settings_if_kept=_settings_if_kept,
    command_line=CommandLine(
        step="check --select I",
        mode=_mode,
        switches={"diff": "--diff", "quiet": "--quiet"},
        to_fix="--fix",
        unsupported=("show_config", "show_files", "interactive", "remove_imports"),
    ),
)
