"""From a command's options to its printed result, for both the quick path and typer."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ruffshift.model import RunState

if TYPE_CHECKING:
    from ruffshift.commands.unignore import UnignoreOptions
    from ruffshift.plan.decide import MigrateOptions


def check(files: Sequence[str], base: str | None, output_format: str) -> int:
    from ruffshift.background import Meanwhile
    from ruffshift.commands.find_configs import find_configs

    with Meanwhile(lambda: find_configs(needs_git=bool(base))) as found:
        from ruffshift.commands.check import check
        from ruffshift.report.check import render

    result = check(*found.result(), files, base)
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

    result = status()
    with reporting():
        if as_json:
            print_json(report.as_data(result))
        else:
            report.show(result, Screen())
    return 0


def migrate(options: "MigrateOptions", as_json: bool) -> int:
    from ruffshift.commands.migrate import migrate
    from ruffshift.report import migrate as report
    from ruffshift.report import migrate_json
    from ruffshift.report.screen import announce, progress_bar

    stop_cleanly_if_killed()
    with progress_bar(8) as progress:
        result = migrate(options, progress, announce)
    with reporting():
        if as_json:
            migrate_json.publish(result)
        else:
            report.publish(result, sys.stderr if options.diff else sys.stdout)
    return result.exit_code


def unignore(options: "UnignoreOptions", as_json: bool) -> int:
    from ruffshift.commands.unignore import unignore
    from ruffshift.report import unignore as report
    from ruffshift.report.screen import Screen, announce, print_json, progress_bar

    stop_cleanly_if_killed()
    with progress_bar(4) as progress:
        result = unignore(options, progress, announce)
    with reporting():
        if as_json:
            print_json(report.as_data(result))
        else:
            report.show(result, Screen(), options.bisect)
    return result.exit_code


def cross(operation: str, upstream: str | None, dry_run: bool) -> int:
    """`rebase` or `merge`."""
    from ruffshift.commands.merge import merge
    from ruffshift.commands.rebase import rebase
    from ruffshift.report import crossing as report
    from ruffshift.report.screen import Screen, progress_bar

    stop_cleanly_if_killed()
    command = rebase if operation == "rebase" else merge
    with progress_bar(5) as progress:
        result = command(upstream, dry_run, progress)
    with reporting():
        report.show(result, Screen())
    return result.exit_code


def stop_cleanly_if_killed() -> None:
    """So that a polite kill or a closed terminal, like Ctrl-C, clears the scratch space away."""
    import signal

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _emit(output: str, messages: str) -> None:
    with reporting():
        sys.stdout.buffer.write(output.encode(errors="surrogateescape"))
        sys.stdout.flush()
        sys.stderr.write(messages)


@contextmanager
def reporting() -> Iterator[None]:
    """A report that cannot be printed does not undo the change, so it keeps the exit code."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # the reader, such as `head`, has had enough
    except OSError as error:
        if not RunState.has_written:
            raise
        with suppress(OSError):
            print(f"The change was made. Its report could not be printed: {error}", file=sys.stderr)


def discard_unwritable_output() -> None:
    """Python would try it again on its way out, and exit with a code of its own."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
