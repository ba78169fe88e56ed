"""Each folder of fixtures/callers is a project `before`, and the files to expect `after`."""

import pytest

from tests.support import FIXTURES, NEWEST, Project

CASES = sorted(path.name for path in (FIXTURES / "callers").iterdir())


def expected_files(case):
    after = FIXTURES / "callers" / case / "after"
    files = {}
    for path in after.rglob("*"):
        if path.is_file():
            text = path.read_bytes().decode().replace("RUFF_VERSION", NEWEST)
            files[path.relative_to(after).as_posix()] = text
    assert files
    return files


@pytest.mark.parametrize("case", CASES)
def test_callers_are_rewritten(tmp_path, case):
    project = Project.create(tmp_path / "project", f"callers/{case}/before")
    report = project.migrate()
    for name, text in expected_files(case).items():
        assert project.read(name) == text
    assert [todo for todo in report["todos"] if todo["urgent"]] == []
