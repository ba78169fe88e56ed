"""Isort itself is the oracle: after a migration, ruff orders and groups imports as it did."""

import re
from pathlib import Path

import isort
import pytest
from isort.profiles import profiles

from ruffshift.legacy.isort import ISORT, PROFILES
from ruffshift.legacy.settings import Fate
from tests.support import fates, hook, hooks

IMPORTS = """\
from shop.cart import total, Cart, TAX
import shop
import sys
from . import sibling
from django.db import models
import requests
from os import path, sep
import django
from collections import OrderedDict
import os
from .. import parent
"""
SETTINGS = [
    "",
    *(
        f"profile = {name}"
        for name in ("black", "django", "pycharm", "attrs", "plone", "hug", "wemake")
    ),
    "force_single_line = true\nsingle_line_exclusions = os",
    "order_by_type = false",
    "from_first = yes",
    "force_to_top = sys",
    "reverse_relative = true",
    "known_third_party = shop\nknown_first_party =\n  requests\n  django",
    "known_django = django\nsections = FUTURE,STDLIB,DJANGO,THIRDPARTY,FIRSTPARTY,LOCALFOLDER",
    "default_section = FIRSTPARTY",
    "extra_standard_library = requests",
    "lines_between_types = 1",
    "length_sort = true",
    'import_heading_stdlib = The "std"',
    "add_imports = from __future__ import division,from __future__ import annotations",
]


def groups(text):
    """The imports by paragraph, however their lines are wrapped."""
    return [re.findall(r"[\w.]+", paragraph) for paragraph in text.strip().split("\n\n")]


@pytest.mark.parametrize("settings", SETTINGS)
def test_order_and_grouping(project, settings):
    config = f"[settings]\n{settings}\nline_length = 99\n"
    project.commit(hooks("isort") | {".isort.cfg": config, "shop/cart.py": "", "a/b/m.py": IMPORTS})
    theirs = isort.code(IMPORTS, config=isort.Config(settings_path=str(project.path)))
    project.ruffshift("migrate")
    project.ruff(
        "check", "--select=I", "--fix", "--config=lint.per-file-ignores={}"
    )  # it was parked
    assert groups(project.read("a/b/m.py")) == groups(theirs)


@pytest.mark.parametrize(
    "files",
    [
        {
            ".isort.cfg": "[isort]\nline_length = 1\n",
            "pyproject.toml": "[tool.isort]\nline_length = 2\n",
        },
        {
            "pyproject.toml": "[tool.isort]\nline_length = 2\n",
            "setup.cfg": "[isort]\nline_length = 3\n",
        },
        {"pyproject.toml": "[project]\n", "setup.cfg": "[tool:isort]\nLINE_LENGTH = 3\n"},
        {"tox.ini": "[isort]\nprofile = hug\n", ".editorconfig": "[*]\nmax_line_length = 5\n"},
        {
            ".editorconfig": "root = true\n[*]\nmax_line_length = 5\n[*.{md, py}]\nmax_line_length = 6\n"
        },
        {"setup.cfg": "[isort]\nprofile = black\nline_length = 7\n"},
    ],
)
def test_the_config_that_isort_would_read(project, uses, files):
    (use,) = uses("isort", hooks("isort") | files)
    assert use.equivalent.width == isort.Config(settings_path=str(project.path)).line_length


def test_skips(project, uses, monkeypatch):
    paths = [
        "a/__init__.py",
        "gen/x.py",
        "a/gen/x.py",
        "a/one.py",
        "b/a/one.py",
        "a/x_pb2.py",
        "docs/c.py",
        "build/x.py",
    ]
    config = "[settings]\nextend_skip = __init__.py,gen,a/one.py\nskip_glob = *_pb2.py,/docs/*\n"
    (use,) = uses("isort", hooks("isort") | {".isort.cfg": config} | dict.fromkeys(paths, ""))
    monkeypatch.chdir(project.path)
    theirs = isort.Config(settings_path=str(project.path))
    assert use.files - {"m.py"} == {path for path in paths if not theirs.is_skipped(Path(path))}


@pytest.mark.parametrize("name", profiles)
def test_profiles_hold_every_setting_that_ruff_can_take(name):
    def carried(settings):
        defaults = {"line_length": 79} | settings
        return {k for k, v in defaults.items() if v and ISORT.outcome(k).fate is Fate.CARRIED}

    assert carried(PROFILES[name]) == carried(profiles[name])
    assert PROFILES[name].get("line_length", 79) == profiles[name].get("line_length", 79)


def test_hook_arguments_override_the_config_and_each_setting_has_a_fate(project):
    entry = hook(
        "isort",
        "args: [--profile black, -l100, -p, one, --project=two, --sl, --float-to-top, -m, '3']",
    )
    project.commit(
        hooks(entry)
        | {".isort.cfg": "[settings]\nline_length = 70\nnot_a_setting = 1\n"}
        | {"m.py": "import one\nimport two\n"}
    )
    report = project.migrate()
    assert project.settings()["line-length"] == 100
    assert project.settings()["lint"]["isort"] == {
        "force-single-line": True,
        "known-first-party": ["one", "two"],
    }
    assert fates(report, "isort") == {
        **dict.fromkeys(
            ["line_length", "profile", "known_first_party", "force_single_line"], "carried"
        ),
        "split_on_trailing_comma": "carried",
        "multi_line_output": "unnecessary",
        **dict.fromkeys(["not_a_setting", "float_to_top"], "lost"),
    }
