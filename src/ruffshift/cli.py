"""Options in, exit code out. Each command imports what it needs, to keep start-up short."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from ruffshift import __version__, handlers
from ruffshift.model import INTERRUPTED, LINE_LENGTHS, OUTPUT_FORMATS, REFUSED, STYLES
from ruffshift.report.screen import Screen, print_json, progress_bar

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Quotes(StrEnum):
    DOUBLE = "double"
    SINGLE = "single"
    PRESERVE = "preserve"


class Style(StrEnum):
    AUTO, IF_ELSE, HOIST = STYLES


class OutputFormat(StrEnum):
    CONCISE, GITHUB = OUTPUT_FORMATS


DryRun = Annotated[bool, Option("--dry-run", help="Report what would happen, and write nothing.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON document.")]
ExtendSelect = Annotated[
    str | None, Option(metavar="RULES", help="More rules to turn on, such as B,SIM.")
]
RuffVersion = Annotated[
    str | None, Option(metavar="V", help="Pin this version of ruff, and work with it.")
]
Verify = Annotated[
    str | None,
    Option(
        metavar="CMD", help="Run this before and after, and change nothing if it starts to fail."
    ),
]
Bisect = Annotated[
    bool,
    Option("--bisect", help="If --verify fails, find the files at fault and leave those alone."),
]
Upstream = Annotated[
    str | None,
    Argument(metavar="UPSTREAM", hidden=True),
]


def run(arguments: list[str]) -> int:
    handlers.stop_cleanly_if_killed()
    try:
        app(arguments, prog_name="ruffshift")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:  # typer would not say whether the change was made
            raise KeyboardInterrupt from None
        if stop.code == REFUSED and "--json" in arguments:  # typer has said why
            print_json({"error": "invalid command line", "exit_code": REFUSED})
        return int(stop.code or 0)
    return 0


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  ruffshift {line}" for line in lines)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"ruffshift {__version__}")
        raise typer.Exit


@app.callback(epilog=_examples("migrate --dry-run", "migrate", "status"))
def main(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Move a repository from yapf, isort and their kin to ruff, without changing what it does."""


@app.command(
    epilog=_examples(
        "migrate --dry-run",
        "migrate --line-length 88 --verify 'pytest -q'",
        "migrate --only src/billing",
    )
)
def migrate(
    repository: Annotated[
        str,
        Argument(metavar="REPO", hidden=True),
    ] = ".",
    dry_run: DryRun = False,
    diff: Annotated[bool, Option("--diff", help="Print the patch, and write nothing.")] = False,
    no_commit: Annotated[
        bool, Option("--no-commit", help="Leave the changes in the work tree.")
    ] = False,
    line_length: Annotated[
        int | None,
        Option(
            metavar="N",
            min=LINE_LENGTHS[0],
            max=LINE_LENGTHS[-1],
            help="By default ruff's, else the old formatter's.",
        ),
    ] = None,
    quote_style: Annotated[
        Quotes | None, Option(help="By default the enforced one, else the one most code has.")
    ] = None,
    select: Annotated[
        str | None, Option(metavar="RULES", help="These rules, in place of the ones in use.")
    ] = None,
    extend_select: ExtendSelect = None,
    ruff_version: RuffVersion = None,
    keep: Annotated[
        list[str] | None, Option(metavar="TOOL", help="Leave this tool in place. Repeatable.")
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Move only this directory for now. Repeatable."),
    ] = None,
    drop_pragmas: Annotated[
        bool,
        Option("--drop-pragmas", help="Remove yapf's pragmas, and format what they protected."),
    ] = False,
    verify: Verify = None,
    bisect: Bisect = False,
    hook_repo: Annotated[
        str | None, Option(metavar="URL[@REV]", help="Add ruffshift's hook, from this git URL.")
    ] = None,
    signoff: Annotated[bool, Option("--signoff", help="Add Signed-off-by to the commits.")] = False,
    mend: Annotated[
        bool, Option("--mend", help="Replace no tool; reformat and park what ruff rejects.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Switch to ruff, reformat, park what is left, and commit.

    REPO is by default the repository that you are in.
    """
    from ruffshift.plan.decide import MigrateOptions

    options = MigrateOptions(
        repository=repository,
        dry_run=dry_run,
        diff=diff,
        commit=not no_commit,
        line_length=line_length,
        quote_style=quote_style and quote_style.value,
        select=select,
        extend_select=extend_select,
        ruff_version=ruff_version,
        keep=keep or (),
        only=only or (),
        drop_pragmas=drop_pragmas,
        verify=verify,
        bisect=bisect,
        hook_repo=hook_repo,
        signoff=signoff,
        mend=mend,
    )
    raise typer.Exit(handlers.migrate(options, as_json))


@app.command()
def status(as_json: Json = False) -> None:
    """Show what is parked, and the cheapest next step."""
    handlers.status(as_json)


@app.command(
    epilog=_examples(
        "unignore --rule E501 --commit",
        "unignore --max-files 20",
        "unignore --unsafe-fixes --verify 'pytest -q' --bisect",
        "unignore src/billing",
    )
)
def unignore(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", hidden=True),
    ] = None,
    rule: Annotated[
        list[str] | None, Option(metavar="CODE", help="Only this rule or prefix. Repeatable.")
    ] = None,
    unsafe_fixes: Annotated[
        bool, Option("--unsafe-fixes", help="Also apply unsafe fixes, and delete unused imports.")
    ] = False,
    max_files: Annotated[
        int | None, Option(metavar="N", min=1, help="Change at most this many files.")
    ] = None,
    commit: Annotated[bool, Option("--commit", help="Make one commit per rule.")] = False,
    verify: Verify = None,
    bisect: Bisect = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Fix parked violations, and remove their entries.

    With PATHs, only those under them.
    """
    from ruffshift.commands.unignore import UnignoreOptions

    options = UnignoreOptions(
        paths or (), rule or (), unsafe_fixes, max_files, commit, dry_run, verify, bisect
    )
    raise typer.Exit(handlers.unignore(options, as_json))


@app.command(
    epilog=_examples(
        "ignore --extend-select B,SIM", "ignore --ruff-version 0.17.8 --commit", "ignore --dry-run"
    )
)
def ignore(
    extend_select: ExtendSelect = None,
    ruff_version: RuffVersion = None,
    commit: Annotated[
        bool, Option("--commit", help="Commit the config, the restyle and its blame entry apart.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Adopt more rules or a newer ruff; park what they find.

    If the pins of ruff differ, as after a bot's update, it moves them all to the newest.
    """
    from ruffshift.commands import ignore as command
    from ruffshift.report import ignore as report

    options = command.IgnoreOptions(extend_select, ruff_version, commit, dry_run)
    with progress_bar(5) as progress:
        result = command.ignore(options, progress)
    with handlers.reporting():
        report.show(result, Screen())


@app.command(epilog=_examples("eject --dry-run", "eject"))
def eject(dry_run: DryRun = False) -> None:
    """Remove ruffshift's hooks and marks, and leave plain ruff."""
    from ruffshift.commands import eject as command
    from ruffshift.report import eject as report

    with progress_bar(3) as progress:
        result = command.eject(dry_run, progress)
    with handlers.reporting():
        report.show(result, Screen())


@app.command(epilog=_examples("check", "check --base origin/main --output-format github"))
def check(
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE", hidden=True),
    ] = None,
    base: Annotated[
        str | None,
        Option(
            metavar="REV", help="Violations are new if this commit lacks them. By default, HEAD."
        ),
    ] = None,
    output_format: Annotated[
        OutputFormat, Option(help="How to print violations.")
    ] = OutputFormat.CONCISE,
) -> None:
    """The pre-commit hook: parked counts only go down.

    With no FILE, it checks every parked file.
    """
    raise typer.Exit(handlers.check(files or (), base, output_format))


@app.command(epilog=_examples("ternaries --diff", "ternaries --style hoist src/scheduler.py"))
def ternaries(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", hidden=True),
    ] = None,
    style: Annotated[Style, Option(help="auto makes the least change that fits.")] = Style.AUTO,
    only_check: Annotated[bool, Option("--check", help="Report, and write nothing.")] = False,
    diff: Annotated[bool, Option("--diff", help="Print the patch, and write nothing.")] = False,
) -> None:
    """Make over-long conditional expressions fit the line.

    With no PATH, it covers the whole repository.
    """
    raise typer.Exit(handlers.ternaries(paths or (), style, only_check, diff))


@app.command(epilog=_examples("rebase", "rebase upstream/main --dry-run"))
def rebase(upstream: Upstream = None, dry_run: DryRun = False) -> None:
    """Rebase this branch across the reformat.

    On the migration's own branch, it makes the migration again on UPSTREAM.
    UPSTREAM is by default the remote's default branch.
    """
    raise typer.Exit(handlers.cross("rebase", upstream, dry_run))


@app.command(epilog=_examples("merge", "merge upstream/main --dry-run"))
def merge(upstream: Upstream = None, dry_run: DryRun = False) -> None:
    """Merge across the reformat, whichever side has it.

    UPSTREAM is by default the remote's default branch.
    """
    raise typer.Exit(handlers.cross("merge", upstream, dry_run))


@app.command(epilog=_examples("cherry-pick 1a2b3c4", "cherry-pick v2.1..main --dry-run"))
def cherry_pick(
    commits: Annotated[list[str], Argument(metavar="COMMIT", hidden=True)],
    mainline: Annotated[
        int | None,
        Option(
            "--mainline", "-m", metavar="N", min=1, help="Pick a merge, against its Nth parent."
        ),
    ] = None,
    names_origin: Annotated[bool, Option("-x", hidden=True)] = True,  # out of habit; always on
    dry_run: DryRun = False,
) -> None:
    """Copy commits to this branch, in its own style.

    Each COMMIT can be a range, as in git.
    """
    from ruffshift.commands.cherry_pick import cherry_pick
    from ruffshift.report.cherry_pick import show

    with progress_bar(5) as progress:
        result = cherry_pick(commits, mainline, dry_run, progress)
    with handlers.reporting():
        show(result, Screen())
    raise typer.Exit(result.exit_code)


@app.command(
    epilog=_examples(
        "branches", "branches 'refs/pull/*/head' --json", "branches 'fix/*' --onto main --update"
    )
)
def branches(
    patterns: Annotated[list[str] | None, Argument(metavar="PATTERN", hidden=True)] = None,
    onto: Annotated[
        str | None, Option(metavar="REF", help="By default, the remote's default branch.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Merge into each local branch that can be carried.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Show which branches can cross the reformat, with no checkout.

    With no PATTERN, it covers every local and remote-tracking branch.
    """
    from ruffshift.commands.branches import branches
    from ruffshift.report import branches as report

    with progress_bar(2) as progress:
        result = branches(patterns or (), onto, update, dry_run, progress)
    with handlers.reporting():
        if as_json:
            print_json(report.as_data(result))
        else:
            report.show(result, Screen())
    raise typer.Exit(result.exit_code)
