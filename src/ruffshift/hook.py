"""The entry point, and the quick path of the two hooks and `status`, which skips typer."""

import gc
import io
import os
import sys
from collections.abc import Callable, Sequence

from ruffshift.model import STYLES, UserError

REFUSED, BUG, INTERRUPTED = 2, 3, 130
FORMATS = ("concise", "github")
# For each hook, its options: with the values that one takes, None for any, or () for a switch.
_OPTIONS: dict[str, dict[str, Sequence[str] | None]] = {
    "check": {"--base": None, "--output-format": FORMATS},
    "status": {"--json": ()},
    "ternaries": {"--style": STYLES, "--check": (), "--diff": ()},
}


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    exit_code = guarded(lambda: _run(sys.argv[1:]), as_json="--json" in sys.argv)
    gc.freeze()  # spares the interpreter a last pass over every object
    sys.exit(exit_code)


def _run(arguments: list[str]) -> int:
    if parsed := _plain_hook_call(arguments):
        gc.disable()  # the run is too short for it to free anything worth its time
        options, paths = parsed
        if arguments[0] == "status":
            return status("--json" in options)
        if arguments[0] == "check":
            return check(paths, options.get("--base"), options.get("--output-format", FORMATS[0]))
        style = options.get("--style", STYLES[0])
        return ternaries(paths, style, "--check" in options, "--diff" in options)
    from ruffshift.cli import run

    return run(arguments)


def _plain_hook_call(arguments: list[str]) -> tuple[dict[str, str], list[str]] | None:
    """Its options and paths. Anything else, a mistake included, is left to the full parser."""
    known = _OPTIONS.get(arguments[0]) if arguments else None
    if known is None:
        return None
    options, paths = {}, []
    words = iter(arguments[1:])
    for word in words:
        name, equals, value = word.partition("=")
        if not word.startswith("-") and arguments[0] != "status":
            paths.append(word)
        elif name not in known or (equals and known[name] == ()):
            return None
        elif known[name] == ():
            options[name] = ""
        else:
            options[name] = value if equals else next(words, "")
            if not options[name] or options[name] not in (known[name] or [options[name]]):
                return None
    return options, paths


def check(files: Sequence[str], base: str | None, output_format: str) -> int:
    from ruffshift.commands.check import check
    from ruffshift.report.check import render

    result = check(files, base)
    _emit(*render(result, output_format))
    return result.exit_code


def ternaries(paths: Sequence[str], style: str, only_check: bool, diff: bool) -> int:
    from ruffshift.commands.ternaries import ternaries
    from ruffshift.report.ternaries import render

    result = ternaries(paths, style, write=not (only_check or diff))
    _emit(*render(result, diff))
    return result.exit_code


def status(as_json: bool) -> int:
    from ruffshift.commands.status import status
    from ruffshift.report import status as report
    from ruffshift.report.screen import Screen, print_json

    if as_json:
        print_json(report.as_data(status()))
    else:
        report.show(status(), Screen())
    return 0


def _emit(output: str, messages: str) -> None:
    sys.stdout.buffer.write(output.encode(errors="surrogateescape"))
    sys.stdout.flush()
    sys.stderr.write(messages)


def guarded(command: Callable[[], int], as_json: bool) -> int:
    """The one place where an error becomes a message and an exit code."""
    try:
        return command()
    except KeyboardInterrupt:
        return _fail(INTERRUPTED, "interrupted", as_json)
    except UserError as error:
        return _fail(REFUSED, str(error), as_json)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(REFUSED, f"{error}\nCorrect that, and run the command again.", as_json)
    except Exception as error:
        if os.environ.get("RUFFSHIFT_TRACEBACK"):
            raise
        advice = (
            "This is a bug in ruffshift. Run with RUFFSHIFT_TRACEBACK=1, and report the output."
        )
        return _fail(BUG, f"{type(error).__name__}: {error}\n{advice}", as_json)


def _fail(exit_code: int, message: str, as_json: bool) -> int:
    print(f"error: {message}", file=sys.stderr)
    if as_json:
        import json

        print(json.dumps({"error": message, "exit_code": exit_code}))
    return exit_code
