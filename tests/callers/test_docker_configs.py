"""An image that now runs ruff needs ruff's config."""


def test_a_dockerfile_that_copies_only_the_old_config_is_listed(project):
    copies = {
        "old": "COPY .flake8 ./",
        "json": 'COPY --chown=me ["./.flake8", "./"]',
        "both": "COPY .flake8 \\\n  pyproject.toml ./",
        "star": "COPY .flake8 *.toml ./",
        "all": "COPY .flake8 ./\nCOPY . .",
    }
    files = {".flake8": "[flake8]\nmax-line-length = 120\n", "app/a.py": "x = 1\n"}
    for name, copy in copies.items():
        run = "RUN pip install flake8 && flake8 app"
        files[f"docker/{name}.Dockerfile"] = f"FROM python\n{copy}\nCOPY app app\n{run}\n"
    todos = project.commit(files).migrate()["todos"]
    found = [todo for todo in todos if "but not pyproject.toml" in todo["text"]]
    assert [(todo["path"], todo["row"], todo["urgent"]) for todo in found] == [
        ("docker/json.Dockerfile", 2, True),
        ("docker/old.Dockerfile", 2, True),
    ]
