import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.config import yaml_edit
from ruffshift.config.precommit import HookFile
from ruffshift.config.reading import MAX_BYTES, read_text
from ruffshift.model import UserError

TEXT = st.text("ab1 :#'\"[]{},*&é|-\\\n", max_size=8)
HOOKS = st.fixed_dictionaries(
    {"id": st.sampled_from("abc")}, optional={"args": st.lists(TEXT, max_size=2), "files": TEXT}
)
REPOS = st.fixed_dictionaries(
    {"repo": st.just("r"), "hooks": st.lists(HOOKS, min_size=1, max_size=3)}
)


@st.composite
def hook_files(draw):
    data = {"repos": draw(st.lists(REPOS, min_size=1, max_size=3)), "last": 1}
    text = yaml.safe_dump(
        data,
        default_flow_style=draw(st.sampled_from([False, None, True])),
        indent=draw(st.sampled_from([2, 4])),
        line_break=draw(st.sampled_from(["\n", "\r\n"])),
        sort_keys=draw(st.booleans()),
        allow_unicode=True,
    )
    return HookFile("f.yaml", draw(st.sampled_from(["", "\ufeff"])) + text)


@given(hook_files(), st.data(), REPOS)
def test_an_entry_can_be_inserted_anywhere_and_removed_without_trace(file, data, entry):
    before = file.text
    index = data.draw(st.integers(0, len(file.data["repos"])))
    file.insert(("repos",), index, entry)
    assert yaml.safe_load(file.text)["repos"][index] == entry
    file.delete(("repos", index))
    assert file.text == before


@given(hook_files(), st.data(), st.lists(TEXT, max_size=3), TEXT)
def test_any_hook_can_be_edited_or_removed(file, data, words, pattern):
    index = data.draw(st.integers(0, len(file.hooks) - 1))
    file.set_arguments(file.hooks[index], words)
    file.set((*file.hooks[index].place, "files"), pattern)
    assert (file.hooks[index].arguments(), file.hooks[index].settings["files"]) == (words, pattern)
    file.unset(file.hooks[index], "files", "")
    others = [hook.settings for n, hook in enumerate(file.hooks) if n != index]
    file.remove_hook(file.hooks[index])
    assert [hook.settings for hook in file.hooks] == others


def test_a_block_scalar_ends_where_its_text_does():
    file = HookFile(
        "f",
        "repos:\n- repo: r\n  hooks:\n  - id: a\n    files: |\n      x\n\n  # next\n  - id: b\n",
    )
    file.remove_hook(file.hooks[0])
    assert file.text == "repos:\n- repo: r\n  hooks:\n\n  # next\n  - id: b\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 100 + "]" * 100, "levels deep"),
        ("a: " + "[" * 100_000, "nest"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases",
        ),
        ("a: &a [*a]", "aliases"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
    ids=["deep", "deeper", "doubling", "circular", "code"],
)
def test_limits(text, cause):
    with pytest.raises(UserError, match=cause):
        yaml_edit.parse(text, "f")


def test_a_config_past_the_size_limit_is_refused():
    with pytest.raises(UserError, match="the limit"):
        read_text(lambda path: b" " * (MAX_BYTES + 1), "f")
