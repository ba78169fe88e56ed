"""Finding the reformat from history alone, however it was made."""

from tests.branches.story import (
    CART,
    RUFF_HOOKS,
    changed_lines,
    cross,
    edit,
    migrate,
    on,
    swapped,
)
from tests.support import NEWEST, OLDEST, hook, hooks


def test_a_squashed_migration_with_a_hand_edit(shop, command):
    edit(shop, "'first'", "'mine'")
    migrate(shop).git("reset", "--soft", "HEAD~3")
    edit(shop, '"second"', '"by hand"', message="Tidy up")

    cross(shop, command)

    assert changed_lines(shop) == swapped("first", "mine")


def test_by_hand_with_the_config_in_a_later_commit_and_sorting_in_another(shop):
    edit(shop, "import os\n", "import os\nimport abc\n").commit({"new.py": 'x = { "a":1 }\n'})
    config = '[lint]\nselect = ["I"]\n[format]\nquote-style = "single"\n'
    on(shop, "main").ruff("format", "--config=format.quote-style='single'", "shop")
    shop.commit(message="Tidy up").commit({"ruff.toml": config, **RUFF_HOOKS})
    shop.ruff("check", "--fix", "shop")

    cross(shop.commit(message="More"), "rebase")

    assert changed_lines(shop) == ["+x = {'a': 1}", "+import abc"]
    shop.ruff("check", ".")


def test_by_hand_with_fixes_that_delete_imports(shop):
    old = "import json\nimport re\n\nx = 'a'\ny = dict((k, 1) for k in x)\nz = f'z'\n"
    on(shop, "main").commit({"old.py": old})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "z = f'z'\n", "z = f'z'\nw = json.dumps(z)\n", "old.py")
    on(shop, "main").write({"ruff.toml": 'lint.select = ["F"]\n', **RUFF_HOOKS})
    shop.ruff("check", "--fix", ".")
    shop.ruff("format", ".")

    cross(shop.commit(message="Use ruff"), "rebase")

    assert changed_lines(shop) == ["+import json", "+", "+w = json.dumps(z)"]


def test_by_hand_with_a_layout_that_the_config_does_not_give(shop):
    edit(shop, "'first'", "'mine'")
    on(shop, "main").write({"ruff.toml": "", **RUFF_HOOKS}).ruff("format", ".")
    exploded = 'max(\n        items,\n        default="first",\n    )'
    edit(shop, 'max(items, default="first")', exploded, message="Use ruff")

    cross(shop, "rebase")

    assert changed_lines(shop)[-1] == swapped("first", "mine")[-1]
    assert "first" not in shop.read("shop/cart.py").replace("def first", "")


def test_by_hand_with_a_sort_that_the_guard_would_not_make(shop):
    old = "from math import sqrt\nfrom cmath import sqrt\nimport sys\n"
    on(shop, "main").commit({"roots.py": old})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "import sys", "import re", "roots.py")
    on(shop, "main").write({"ruff.toml": 'lint.select = ["I"]\n'}).ruff("check", "--fix", ".")

    cross(shop.commit(message="Sort with ruff"), "merge")

    assert changed_lines(shop) == ["-import sys", "+import re"]


def test_in_stages(shop):
    on(shop, "main").commit({"tools/report.py": CART})
    on(shop, "topic").git("merge", "-q", "main")
    edit(edit(shop, "'first'", "'mine'"), "'first'", "'mine'", "tools/report.py")
    shop.git("branch", "early")
    edit(migrate(shop, "--only", "shop"), "'second'", "'between'", "tools/report.py")
    on(shop, "early").ruffshift("rebase", "main")
    assert changed_lines(shop, "main", "early")[-1] == "+               default='mine')"

    cross(migrate(shop), "rebase")
    on(shop, "early").ruffshift("rebase", "main")

    assert changed_lines(shop) == swapped("first", "mine") * 2
    assert changed_lines(shop, "early", "topic") == []


def test_upstreams_version_and_its_dropped_pragmas_are_used(shop):
    table = "# yapf: disable\nx = [ 1,\n      2 ]\n# yapf: enable\n"
    on(shop, "main").commit({"table.py": table})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "2 ]", "3 ]", "table.py")
    migrate(shop, "--drop-pragmas", "--ruff-version", OLDEST).git("reset", "--soft", "HEAD~3")

    assert f"ruff {OLDEST}" in cross(shop.commit(message="Squashed"), "rebase")

    assert changed_lines(shop) == ["-x = [1, 2]", "+x = [1, 3]"]


def test_without_a_reformat_nothing_is_restyled(shop, command):
    edit(shop, "'first'", "'mine'").commit({"new.py": "x = 'a'\n"})
    on(shop, "main").commit({"ruff.toml": ""}, "Lint with ruff")
    edit(shop, "items,\n                  key", "items, key", message="Run the formatter")

    assert f"a plain {command}" in cross(shop, command)

    assert changed_lines(shop)[::2] == ["+x = 'a'", "+               default='mine')"]


def test_upstreams_unused_imports_go_and_the_branchs_own_stay(shop, command):
    on(shop, "main").commit({"old.py": "import json\nimport os\n\nx = 'a' + os.sep\n"})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "import json\n", "import json\nimport plugin  # registers\n", "old.py")
    on(shop, "main").write({"ruff.toml": 'lint.select = ["F"]\n', **RUFF_HOOKS})
    shop.ruff("check", "--fix", ".")
    shop.ruff("format", ".")

    assert "`plugin` imported but unused" in cross(shop.commit(message="Use ruff"), command)

    assert changed_lines(shop) == ["+import plugin  # registers"]


def test_upstreams_unguarded_sort_does_not_extend_to_the_branchs_imports(shop):
    old = "from math import sqrt\nfrom cmath import sqrt\n"
    own = "from pickle import load\nfrom json import load\n"
    on(shop, "main").commit({"roots.py": old})
    on(shop, "topic").git("merge", "-q", "main")
    shop.commit({"roots.py": old + own})
    on(shop, "main").write({"ruff.toml": 'lint.select = ["I"]\n'}).ruff("check", "--fix", ".")

    assert "imports not sorted" in cross(shop.commit(message="Sort with ruff"), "merge")

    shop.ruff("check", "--fix", ".")
    assert shop.read("roots.py") == old + own


def test_a_new_file_of_a_type_that_the_hooks_do_not_get_is_left_alone(shop, command):
    code = "x: undefined = 'a'\n"
    shop.commit({"new.py": code, "new.pyi": code})
    steps = [hook(step, "types_or: [python]", rev=f"v{NEWEST}") for step in ("ruff", "ruff-format")]
    on(shop, "main").write({"ruff.toml": "", **hooks(*steps)}).ruff("format", ".")

    report = cross(shop.commit(message="Use ruff"), command)

    assert shop.read("new.pyi") == code != shop.read("new.py")
    assert "new.py:1  F821" in report and "new.pyi" not in report


def test_a_config_that_only_an_old_ruff_takes(shop):
    edit(shop, "'first'", "undefined")
    on(shop, "main").ruff("format", ".")
    config = 'show-source = true\nrequired-version = "0.2.0"\nselect = ["F", "PLR1706"]\n'
    shop.commit({"ruff.toml": config, **hooks(hook("ruff-format", rev="v0.2.0"))}, "Use ruff")

    assert "F821" in cross(shop, "rebase")

    assert changed_lines(shop)[-1] == "+    return max(items, default=undefined)"
    assert shop.read("ruff.toml") == config
