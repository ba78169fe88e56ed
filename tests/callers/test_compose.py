import shutil

import pytest

from ruffshift.config.arguments import program_index
from tests.support import TOOLS_ON_PATH, Project

FLAKE8 = "[flake8]\nexclude = settings.py\n"
INSTALL = "FROM python\nRUN pip install flake8\n"
CODE = {"app/shop/cart.py": "x = ( 1 )\n", "app/shop/settings.py": "import os\nx = ( 1 )\n"}


def compose(*lines):
    return "services:\n  web:\n" + "".join(f"    {line}\n" for line in lines)


def makefile(command):
    return f"lint:\n\t{command}\n"


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("docker compose run web flake8", "flake8"),
        ("sudo docker-compose -f a.yml run --rm -e A=1 -w /a web python -m flake8", "flake8"),
        ("podman compose --file=a.yml exec -T web poetry run black .", "black"),
        ("docker compose run --entrypoint sh web black", "docker"),
        ("docker compose up flake8", "docker"),
        ("docker compose run flake8", ""),
        ("docker run image flake8", "docker"),
    ],
)
def test_the_program_that_compose_runs(line, program):
    words = line.split()
    assert "".join(words[program_index(words) :][:1]) == program


@pytest.mark.parametrize(
    ("service", "recipe", "command"),
    [
        (["build: .", "volumes: [./app:/srv]"], "WORKDIR /srv", "flake8"),
        (["build: {context: .}"], "WORKDIR /srv\nCOPY ./app .", 'sh -c "flake8"'),
        (["build: ."], "ARG HOME=/srv\nWORKDIR $HOME\nCOPY app ${HOME}", "flake8 /srv/shop"),
        (["build: .", "working_dir: /a", "volumes: ['${SRC:-./app}:/a']"], "", "flake8 ."),
        (
            ["build: .", "volumes: [{type: bind, source: ., target: /srv}]"],
            "WORKDIR /srv",
            "sh -c 'cd app && flake8'",
        ),
    ],
)
def test_the_config_goes_where_the_container_sees_it(project, service, recipe, command):
    command = f"docker compose run --rm web {command}"
    files = {"compose.yaml": compose(*service), "Dockerfile": f"{INSTALL}{recipe}\n"}
    project.commit({**CODE, **files, "app/.flake8": FLAKE8, "Makefile": makefile(command)})
    report = project.migrate()
    assert project.read("Makefile") == makefile(command.replace("flake8", "ruff check"))
    assert not project.exists("app/.flake8")
    assert "extend =" not in project.read("app/ruff.toml")
    assert project.read("app/shop/settings.py") == CODE["app/shop/settings.py"]
    assert project.read("app/shop/cart.py") == "x = 1\n"
    assert not report["todos"]


def test_a_folder_that_is_mounted_alone_gets_a_config_that_stands_alone(project):
    files = {
        "compose.yaml": compose("build: .", "working_dir: /a", "volumes: [./app:/a]"),
        "Dockerfile": INSTALL,
        "Makefile": makefile("docker compose run web flake8 --ignore=F401\n\tflake8 tool.py"),
    }
    project.commit({**CODE, **files, "tool.py": "x = 1\n"}).migrate()
    alone = shutil.copytree(project.path / "app", project.path.parent / "alone")
    Project(alone).run("ruff", "check", env=TOOLS_ON_PATH)


def test_a_container_that_has_the_whole_repository_needs_no_config_of_its_own(project):
    files = {
        "compose.yaml": compose("build: .", "working_dir: /srv/app", "volumes: ['.:/srv:ro']"),
        "Dockerfile": INSTALL,
        "Makefile": makefile("docker compose run web flake8"),
    }
    project.commit({**CODE, **files, "other.py": "x = ( 1 )\n"}).migrate()
    assert not project.exists("app/ruff.toml")
    assert (project.read("app/shop/cart.py"), project.read("other.py")) == (
        "x = 1\n",
        "x = ( 1 )\n",
    )


@pytest.mark.parametrize(
    ("services", "recipe", "command"),
    [
        (
            compose("image: python", "working_dir: /a", "volumes: ['.:/a']"),
            "",
            "sh -c 'pip install flake8 && flake8 app'",
        ),
        (compose("image: me") + "  base: {build: ., image: me}\n", "COPY . .", "flake8 app"),
        (compose("build: .", "volumes: ['.:/code']"), "", "sh -c 'cd /code && flake8 app'"),
        (
            compose("build: {context: ., target: dev}", "volumes: ['.:/a']"),
            "FROM a AS dev\nWORKDIR /a\nFROM a\nWORKDIR /b",
            "flake8 app",
        ),
    ],
)
def test_other_ways_in_which_a_container_has_the_tool_and_the_code(
    project, services, recipe, command
):
    files = {"compose.yaml": services, "Dockerfile": INSTALL + recipe}
    project.commit({**CODE, **files, "Makefile": makefile(f"docker compose run web {command}")})
    assert project.migrate()["todos"] == []
    assert "ruff check app" in project.read("Makefile")


def test_a_project_that_is_copied_piece_by_piece(project):
    files = {
        "local.yml": compose("build: ."),
        "Dockerfile": f"{INSTALL}WORKDIR /srv\nCOPY pyproject.toml .\nCOPY app app\n",
        "pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\n",
        "Makefile": makefile("docker compose -f local.yml run web flake8 /srv/app"),
    }
    assert project.commit(CODE | files).migrate()["todos"] == []
    assert project.read("Makefile").endswith("web ruff check /srv/app\n")


@pytest.mark.parametrize(
    ("text", "recipe", "command", "reason"),
    [
        (compose("image: someone/linters"), "", "flake8", "valid YAML builds `web`"),
        (compose("image: someone/linters"), "", "sh -c 'flake8'", "no Compose file"),
        ("services: [", "", "flake8", "no Compose file"),
        ("services: 1", "", "flake8", "no Compose file"),
        (compose("build: ."), "FROM someone/linters\nCOPY . .", "flake8", "how its image"),
        (compose("build: ."), f"{INSTALL}COPY app app", "flake8", "would not see ruff's config"),
        (compose("build: ."), f"{INSTALL}WORKDIR /a\nCOPY . .", "flake8 /b", "what /b is"),
    ],
)
def test_a_container_in_which_ruff_may_not_work_is_listed(project, text, recipe, command, reason):
    before = makefile(f"docker compose run web {command}")
    files = {"docker-compose.yml": text, "Dockerfile": recipe, ".flake8": FLAKE8}
    todo = project.commit({**CODE, **files, "Makefile": before}).migrate()["todos"][0]
    assert project.read("Makefile") == before
    assert project.exists(".flake8")
    assert todo["urgent"]
    assert reason in str(todo)


def test_an_image_that_copies_only_the_old_config_is_listed(project):
    files = {"Dockerfile": "FROM python\nCOPY .flake8 .\n", "Makefile": makefile("flake8")}
    report = project.commit({**CODE, **files, ".flake8": FLAKE8}).ruffshift("migrate").stdout
    assert "copies .flake8 but not pyproject.toml" in " ".join(report.split())
