from hypothesis import given
from hypothesis import strategies as st

from ruffshift.callers.hooks.stage_filters import add_stage_filter, remove_stage_filters
from ruffshift.config import toml
from ruffshift.config.precommit import HookFile

EXCLUDES = [None, "^gen/", "(?x)^gen/  # why", {"glob": "gen/**"}, {"glob": ["gen/**", "*.pyi"]}]
DIRECTORIES = st.lists(st.text("ab+[{,é ", min_size=1, max_size=4), min_size=1, max_size=3)


@given(st.sampled_from(EXCLUDES), DIRECTORIES)
def test_a_stage_filter_matches_its_directories_and_leaves_no_trace(exclude, done):
    before = '[[repos]]\nrepo = "x"\n\n[[repos.hooks]]\nid = "yapf"\n'
    if exclude:
        before += f"exclude = {toml.render(exclude)}\n"
    file = HookFile("prek.toml", before)
    add_stage_filter(file, file.hooks[0], "exclude", done)
    passes = file.path_filter(file.hooks[0])
    assert not any(passes(f"{directory}/m.py") for directory in done)
    assert (passes("other/m.py"), passes("gen/m.py")) == (True, exclude is None)
    remove_stage_filters(file)
    assert file.text == before
