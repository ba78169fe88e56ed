"""Some commands skip typer, and must read a command line just as typer does."""

import pytest
import typer

from ruffshift import cli, handlers, main


@pytest.mark.parametrize("name", main.QUICK_COMMANDS)
def test_typer_knows_each_quick_option(name):
    declared = {
        parameter.opts[0]: not parameter.is_flag
        for parameter in typer.main.get_command(cli.app).commands[name].params
        if parameter.param_type_name == "option"
    }
    quick = {word: option.takes_value for word, option in main.QUICK_COMMANDS[name].items()}
    assert quick.items() <= declared.items()


@pytest.mark.parametrize(
    "line",
    [
        "status",
        "status --json",
        "rebase",
        "merge --dry-run upstream/main",
        "check",
        "check a.py --base main b.py --output-format=github",
        "check --base=a=b",
        "check --base --odd",
        "migrate",
        "migrate ../other --dry-run --line-length=100",
        "unignore",
        "unignore src --rule E5 --unsafe-fixes --commit --dry-run",
        "ternaries",
        "ternaries --style hoist --check src",
        "ternaries a.py --diff --style=if-else",
    ],
)
def test_both_hand_over_the_same_values(line, monkeypatch):
    calls = []

    def record(*values):
        calls.append([list(value) if isinstance(value, tuple) else value for value in values])
        return 0

    arguments = line.split()
    handler = "cross" if arguments[0] in ("rebase", "merge") else arguments[0]
    monkeypatch.setattr(handlers, handler, record)
    monkeypatch.setattr(main.gc, "disable", lambda: None)
    monkeypatch.setattr(handlers, "stop_cleanly_if_killed", lambda: None)
    assert main.parse_quickly(arguments)
    main._run(arguments)
    cli.run(arguments)
    assert calls[0] == calls[1]


@pytest.mark.parametrize(
    "line",
    [
        "status x",
        "rebase a b",
        "merge -",
        "check --help",
        "check --base",
        "ternaries --style=x",
        "ternaries --diff=1",
    ],
)
def test_anything_else_is_left_to_typer(line):
    assert main.parse_quickly(line.split()) is None
