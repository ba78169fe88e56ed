"""A branch that crosses a payoff of long docstring lines."""

from tests.branches.story import FILES, assert_settled, cross, edit, migrate, on, ruffshift

SENTENCE = "The quick brown fox jumps over the lazy dog, and then it runs far away into the woods."
STORY = f'def story():\n    """Tell it.\n\n    {SENTENCE}\n    """\n'


def test_an_edit_to_a_line_that_was_wrapped(project):
    project.commit(FILES | {"a.py": STORY})
    project.git("branch", "topic")
    migrate(project)
    ruffshift(project, "unignore", "--commit")
    assert project.read("a.py") == STORY
    ruffshift(project, "unignore", "--commit", "--unsafe-fixes")
    upstreams = project.read("a.py")
    assert SENTENCE not in upstreams and project.parked() == {}

    edit(on(project, "topic"), "lazy", "idle", "a.py").commit()
    cross(project, "rebase")

    assert_settled(project)
    assert project.read("a.py") == upstreams.replace("lazy", "idle")
