import pytest

from ruffshift.config.arguments import program_index

FLAKE8 = "[flake8]\nexclude = settings.py\n"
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
        (["build: app"], "", "flake8 ."),
        (["build: .", "working_dir: /srv/app", "volumes: ['.:/srv:ro']"], "", "flake8"),
        (["build: .", "volumes: [./app/shop:/srv/shop]"], "WORKDIR /srv", "flake8"),
        (
            ["build: .", "volumes: [{type: bind, source: ., target: /srv}]"],
            "WORKDIR /srv",
            "sh -c 'cd app && flake8'",
        ),
    ],
)
def test_the_config_goes_where_the_container_sees_it(project, service, recipe, command):
    command = f"docker compose run --rm web {command}"
    files = {"compose.yaml": compose(*service), "Dockerfile": f"FROM python\n{recipe}\n"}
    project.commit({**CODE, **files, "app/.flake8": FLAKE8, "Makefile": makefile(command)})
    report = project.migrate()
    assert project.read("Makefile") == makefile(command.replace("flake8", "ruff check"))
    assert not project.exists("app/.flake8")
    assert "extend =" not in project.read("app/ruff.toml")
    assert project.read("app/shop/settings.py") == CODE["app/shop/settings.py"]
    assert project.read("app/shop/cart.py") == "x = 1\n"
    assert not report["todos"]


@pytest.mark.parametrize("text", [compose("image: someone/linters"), "services: [", "services: 1"])
def test_a_tool_in_someone_elses_image_is_listed(project, text):
    before = makefile("docker compose run web flake8")
    project.commit({**CODE, "docker-compose.yml": text, ".flake8": FLAKE8, "Makefile": before})
    report = project.ruffshift("migrate").stdout
    assert project.read("Makefile") == before
    assert project.exists(".flake8")
    assert "does not build the image of `web`" in " ".join(report.split())


def test_an_image_that_copies_only_the_old_config_is_listed(project):
    files = {
        "local.yml": compose("build: ."),
        "Dockerfile": "FROM python\nWORKDIR /srv\nCOPY .flake8 .\nCOPY app app\n",
        "Makefile": makefile("docker compose -f local.yml run web flake8"),
    }
    report = project.commit({**CODE, **files, ".flake8": FLAKE8}).ruffshift("migrate").stdout
    assert "copies .flake8 but not pyproject.toml" in " ".join(report.split())
