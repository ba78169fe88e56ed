"""The benchmark still runs. Its times mean nothing here."""

import sys

from tests.support import ROOT, Project


def test_every_command_is_measured():
    options = ["--files", "20", "--runs", "1", "--branches", "2"]
    shown = Project(ROOT).run(sys.executable, "-m", "tests.bench", *options).stdout
    assert {line.split()[0].rstrip(",") for line in shown.splitlines()} == {
        *("migrate", "check", "ternaries", "status", "unignore", "ignore", "eject"),
        *("rebase", "merge", "cherry-pick", "branches"),
    }


def test_every_shape_of_growth_is_measured():
    options = ["--size", "2", "--runs", "1"]
    shown = Project(ROOT).run(sys.executable, "-m", "tests.bench.growth", *options).stdout
    assert shown.count("×") == len(shown.splitlines()) > 1
