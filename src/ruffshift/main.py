"""The entry point, the quick path that some commands take, and the one error handler."""

import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ruffshift import handlers
from ruffshift.model import (
    BUG,
    INTERRUPTED,
    LINE_LENGTHS,
    OUTPUT_FORMATS,
    REFUSED,
    STYLES,
    HalfWrittenError,
    RunState,
    UserError,
)
from ruffshift.wording import without_credentials


class QuickOption(NamedTuple):
    takes_value: bool
    choices: Sequence[str] = ()


_FLAG = QuickOption(False)
# To import typer would be much of the time that these take. It still reads the options that are
# not here. A test holds this to `cli.py`.
QUICK_COMMANDS = {
    "check": {"--base": QuickOption(True), "--output-format": QuickOption(True, OUTPUT_FORMATS)},
    "merge": {"--dry-run": _FLAG},
    "migrate": {
        "--dry-run": _FLAG,
        "--line-length": QuickOption(True, list(map(str, LINE_LENGTHS))),
    },
    "rebase": {"--dry-run": _FLAG},
    "status": {"--json": _FLAG},
    "ternaries": {"--style": QuickOption(True, STYLES), "--check": _FLAG, "--diff": _FLAG},
    "unignore": {
        "--rule": QuickOption(True),
        "--unsafe-fixes": _FLAG,
        "--commit": _FLAG,
        "--dry-run": _FLAG,
    },
}
_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # most live to the end, so frequent passes free little
_OUTPUT_ENCODING = "ruffshift_output"
_MOST_ARGUMENTS = {"merge": 1, "migrate": 1, "rebase": 1, "status": 0}


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        _start_again_in_utf8()
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=sys._xoptions.get(_OUTPUT_ENCODING), errors="replace")
    exit_code = exit_code_of(lambda: _run(sys.argv[1:]), as_json="--json" in sys.argv)
    handlers.discard_unwritable_output()
    if sys.argv[1:2] == ["check"]:  # it leaves nothing open, and Python's own exit takes 2 ms
        os._exit(exit_code)
    gc.freeze()  # spares the interpreter a last pass over every object
    sys.exit(exit_code)


def _start_again_in_utf8() -> None:
    """Ruff and its configs spell paths in UTF-8, in any locale. Output keeps to the locale."""
    options = ["-X", "utf8", "-X", f"{_OUTPUT_ENCODING}={sys.getfilesystemencoding()}"]
    os.execv(sys.executable, [sys.executable, *options, *sys.orig_argv[1:]])


def _run(arguments: list[str]) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if "GIT_DIR" in os.environ:
        from ruffshift.git.repo import settle_git_dir

        settle_git_dir()
    parsed = parse_quickly(arguments)
    if parsed is None:
        from ruffshift.cli import run

        return run(arguments)
    options, paths = parsed
    if arguments[0] in ("merge", "rebase"):
        upstream = paths[0] if paths else None
        return handlers.cross(arguments[0], upstream, "--dry-run" in options)
    if arguments[0] == "migrate":
        return _migrate(options, paths)
    if arguments[0] == "unignore":
        return _unignore(options, paths)
    gc.disable()  # the run is too short for it to free anything worth its time
    if arguments[0] == "status":
        return handlers.status("--json" in options)
    if arguments[0] == "check":
        output_format = options.get("--output-format", OUTPUT_FORMATS[0])
        return handlers.check(paths, options.get("--base"), output_format)
    style = options.get("--style", STYLES[0])
    return handlers.ternaries(paths, style, "--check" in options, "--diff" in options)


def _migrate(options: Mapping[str, str], paths: Sequence[str]) -> int:
    from ruffshift.plan.decide import MigrateOptions

    line_length = options.get("--line-length")
    chosen = MigrateOptions(
        repository=paths[0] if paths else ".",
        dry_run="--dry-run" in options,
        line_length=int(line_length) if line_length else None,
    )
    return handlers.migrate(chosen, False)


def _unignore(options: Mapping[str, str], paths: Sequence[str]) -> int:
    from ruffshift.commands.unignore import UnignoreOptions

    chosen = UnignoreOptions(
        paths=paths or (),
        rules=[options["--rule"]] if "--rule" in options else (),
        unsafe="--unsafe-fixes" in options,
        commit="--commit" in options,
        dry_run="--dry-run" in options,
    )
    return handlers.unignore(chosen, False)


def parse_quickly(arguments: list[str]) -> tuple[dict[str, str], list[str]] | None:
    """Options and paths. Anything else, a mistake included, is left to the full parser."""
    if not arguments or arguments[0] not in QUICK_COMMANDS:
        return None
    known = QUICK_COMMANDS[arguments[0]]
    options = {}
    paths = []
    words = iter(arguments[1:])
    for word in words:
        if not word.startswith("-"):
            paths.append(word)
            continue
        name, equals, value = word.partition("=")
        option = known.get(name)
        if option is None or name in options or (equals and not option.takes_value):
            return None
        if option.takes_value and not equals:
            value = next(words, "")
        if option.takes_value and not value:
            return None
        if option.choices and value not in option.choices:
            return None
        options[name] = value
    if len(paths) > _MOST_ARGUMENTS.get(arguments[0], len(paths)):
        return None
    return options, paths


def exit_code_of(command: Callable[[], int], as_json: bool) -> int:
    """The one place where an error becomes a message and an exit code."""
    try:
        return command()
    except KeyboardInterrupt:
        return _fail(INTERRUPTED, "interrupted", as_json)
    except HalfWrittenError as error:
        return _fail(BUG, str(error), as_json)
    except UserError as error:
        return _fail(REFUSED, str(error), as_json)
    except OSError as error:
        way_out = "Correct that, and run the command again."
        if error.errno == errno.ENOSPC:
            way_out = "Make room in the checkout and in TMPDIR, and run the command again."
        return _fail(REFUSED, f"{error}\n{way_out}", as_json)
    except Exception as error:
        if os.environ.get("RUFFSHIFT_TRACEBACK"):
            raise
        advice = (
            "This is a bug in ruffshift. Run with RUFFSHIFT_TRACEBACK=1, and report the output."
        )
        return _fail(BUG, f"{type(error).__name__}: {error}\n{advice}", as_json)


def _fail(exit_code: int, message: str, as_json: bool) -> int:
    message = without_credentials(message)
    if RunState.has_written:
        message += "\nThe change had been made by then, in full."
        if exit_code == REFUSED:  # which would say that nothing changed
            exit_code = BUG
    with suppress(OSError):
        print(f"error: {message}", file=sys.stderr)
        if as_json:
            import json

            print(json.dumps({"error": message, "exit_code": exit_code}))
    return exit_code
