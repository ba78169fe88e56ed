import json

import pytest

from ruffshift.config import globs
from tests.support import Project

PATHS = [
    "setup.py",
    "a/setup.py",
    "a/b/setup.py",
    "a/b/c.py",
    "i.py",
    "[id].py",
    "{a,b}.py",
    "t_x/y.py",
]
PATTERNS = [
    "setup.py",
    "./setup.py",
    "a/*.py",
    "a/**",
    "a",
    "**/b/**",
    "[id].py",
    "{a,z}/setup.py",
    "t_*",
    "a/**/c.py",
    "?.py",
    *map(globs.exactly, PATHS[-3:]),
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns_match_as_in_ruff(tmp_path, pattern):
    project = Project(tmp_path).write(dict.fromkeys(PATHS, "import os\n"))
    project.write(
        {"ruff.toml": f"lint.select = ['F']\n[lint.per-file-ignores]\n'{pattern}' = ['F']\n"}
    )
    found = json.loads(project.ruff("check", "--output-format=json", expect=None).stdout)
    reported = {
        (tmp_path / finding["filename"]).relative_to(tmp_path).as_posix() for finding in found
    }
    assert set(filter(globs.matcher([pattern]), PATHS)) == set(PATHS) - reported


@pytest.mark.parametrize(
    ("regex", "expected"),
    [
        (r"^(docs|gen/old)/", ["docs/**", "gen/old/**"]),
        (r"migrations/.*", ["**/migrations/**"]),
        (r".*_pb2(_grpc)?\.py$", ["*_pb2_grpc.py", "*_pb2.py"]),
        ("(?x)^(\n  setup\\.py |  # why\n  a/b\\.py\n)$", ["./setup.py", "a/b.py"]),
        (r"^[a-f]+/", []),
    ],
)
def test_guesses_from_a_regex(regex, expected):
    assert globs.guesses(regex) == expected
