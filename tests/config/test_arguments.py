import pytest

from ruffshift.config import arguments, requirements


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("uv run --group dev python3 -m yapf -i", [["yapf", "-i"]]),
        ("env A=1 .venv/bin/black@24.1 .", [["black", "."]]),
        ("bash -ec 'isort \"$@\" && mypy' --", [["isort"], ["mypy"]]),
        ("black 'unclosed", []),
    ],
)
def test_the_programs_that_a_line_runs(line, commands):
    assert arguments.commands(line) == commands


def test_every_spelling_of_an_argument():
    words = ["-ir", "src", "-l100", "--profile black", "--skip", "a", "--skip=b", "--last"]
    aliases = {"i": "in_place", "r": "recursive", "l": "width"}
    parsed = arguments.Arguments(words, ["in_place", "recursive"], aliases)
    assert parsed.as_settings() == {
        **dict.fromkeys(["in_place", "recursive", "last"], True),
        "width": "100",
        "profile": "black",
        "skip": ["a", "b"],
    }
    assert parsed.values(None) == ["src"]
    assert parsed.only(["skip"]) == ["--skip", "a", "--skip=b"]
    assert parsed.without(["skip", "width", "last"]) == ["-ir", "src", "--profile black"]


@pytest.mark.parametrize(
    ("requirement", "name", "guess"),
    [
        ("Flake8_Return[a]>=1.*  # why", "flake8-return", "flake8-return"),
        ("git+https://example.com/a/flake8-x.git@v1", "", "flake8-x"),
        ("./tools/plugin", "", "plugin"),
    ],
)
def test_the_package_that_a_requirement_names(requirement, name, guess):
    assert requirements.package_name(requirement) == name
    assert requirements.guess_package_name(requirement) == guess


def test_two_dashes_end_the_options():
    parsed = arguments.Arguments(["--style", "a", "--", "-b.py", "c.py"], [], {})
    assert parsed.as_settings() == {"style": "a"}
    assert parsed.values(None) == ["-b.py", "c.py"]
