import sys

from tests.support import TOOLS_ON_PATH

BLACK = {"pyproject.toml": '[tool.black]\nextend-exclude = "/data/"\n', "data/table.py": "x = 1\n"}


def test_a_generator_still_formats_a_file_that_is_excluded(project):
    generator = """
        import os
        import sys

        with open(sys.argv[1], "w") as file:
            file.write("x = ( 2 )")
        os.system(f"black {sys.argv[1]}")
    """
    project.commit({**BLACK, "Makefile": "lint:\n\tblack --check *.py\n", "make.py": generator})
    project.migrate()
    project.run(sys.executable, "make.py", "data/table.py", env=TOOLS_ON_PATH)
    assert project.read("data/table.py") == "x = 2\n"


def test_so_does_a_recipe_that_names_a_file_which_git_does_not_have(project):
    recipes = "lint:\n\tblack --check src\ntable:\n\tblack data/new.py\n\tblack src/a.py\n"
    project.commit({**BLACK, "src/a.py": "x = 1\n", "Makefile": recipes}).migrate()
    assert project.read("Makefile").splitlines()[3:] == [
        "\truff format --no-force-exclude data/new.py",
        "\truff format src/a.py",
    ]


def test_an_exclude_that_black_forced_stays_forced(project):
    config = {"pyproject.toml": '[tool.black]\nforce-exclude = "/data/"\n'}
    recipes = "lint:\n\tblack --check .\ntable:\n\tblack data/table.py\n"
    project.commit({**BLACK, **config, "a.py": "x = 1\n", "Makefile": recipes}).migrate()
    assert "--no-force-exclude" not in project.read("Makefile")
