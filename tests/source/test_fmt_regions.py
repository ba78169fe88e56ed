"""Ruff's formatter is the oracle for which comments keep it off which statements."""

import random

import pytest

from ruffshift.obtain import obtain
from ruffshift.source.source import Source
from tests.support import NEWEST, OLDEST

OFFS = ["# fmt: off", "#fmt:off", "#  fmt:\toff ", "# yapf: disable", "#yapf:disable"]
ONS = ["# fmt: on", "#fmt:on", "# yapf: enable"]
SKIPS = ["# fmt: skip", "#fmt:skip", "# noqa # fmt:  skip # why"]
IGNORED = ["# fmt: off # why", "# FMT: OFF", "# fmt : off", "# fmt: on # why", "# fmt: skip why"]
SKELETON = """\
a  =  1
if b:
    c  =  2
    for d in e:
        f  =  3
    g  =  4
else:
    h  =  5
@i
def j():
    k  =  [
        6,
    ]
    m  =  7
n  =  8
""".splitlines()


def with_comments(chance):
    lines = list(SKELETON)
    rows = sorted(chance.sample(range(len(lines)), 2), reverse=True)
    # Not right below the `off`: versions of ruff differ on whether a `skip` there cancels it.
    row = chance.choice([row for row, line in enumerate(lines) if "=" in line and row != rows[1]])
    lines[row] += "  " + chance.choice(OFFS + ONS + SKIPS + IGNORED)
    for row, comments in zip(rows, [ONS + IGNORED[3:4], OFFS + IGNORED[:3]], strict=True):
        lines.insert(row, " " * chance.choice([0, 4, 8]) + chance.choice(comments))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_the_honoured_regions_are_what_ruff_leaves_alone(version, tmp_path):
    chance = random.Random(0)
    texts = {f"{number}.py": with_comments(chance) for number in range(600)}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    obtain(version).format(str(tmp_path), texts, "--isolated")
    for name, text in texts.items():
        formatted = (tmp_path / name).read_text()
        regions = [region for region in Source(text).unformatted_regions if region.is_honoured]
        for variable in "acfghkmn":
            spaced = f"{variable}  =  "
            is_inside = any(start <= text.index(spaced) < end for start, end, _ in regions)
            assert is_inside == (spaced in formatted), f"{variable} in:\n{text}"


@pytest.mark.parametrize(
    "text",
    [
        "# fmt: off  # why\nx = 1\n# fmt: on\ny = 2\n",
        "x = [  # fmt: skip\n    1,\n]\ny = 2\n",
        "@a\n# yapf: disable\n@b(x)\n# yapf: enable\ndef f(): y\n",
    ],
)
def test_a_request_that_ruff_ignores_still_keeps_the_rewrites_off(text):
    source = Source(text)
    assert not any(region.is_honoured for region in source.unformatted_regions)
    assert source.is_hands_off(source.line(text.index("x")))
    assert not source.is_hands_off(source.line(text.rindex("y")))
