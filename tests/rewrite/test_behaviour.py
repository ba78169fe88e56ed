"""Generated code does the same after each rewrite."""

import ast
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rewrite.tools import Project

WORDS = ["settings", "transport_options", "retry_policy", "upper_bound", "regional_carrier"]


class Traced:
    """Logs all that is done to it, and fails at a chosen step."""

    def __init__(self, name, world):
        vars(self).update(name=name, world=world)

    def step(self, what):
        name = f"{self.name}{what}"
        self.world.log.append(name)
        if len(self.world.log) == self.world.fails_at:
            raise LookupError(name)
        return Traced(name, self.world)

    def __repr__(self):
        return self.name

    def __bool__(self):
        self.step("?")
        return next(self.world.truths)

    def __getattr__(self, name):
        return self.step(f".{name}")

    def __setattr__(self, name, value):
        self.step(f".{name} = {value}")

    def __getitem__(self, key):
        return self.step(f"[{key}]")

    def __setitem__(self, key, value):
        self.step(f"[{key}] = {value}")

    def __call__(self, *arguments, **named):
        return self.step(f"({arguments}, {named})")

    def __add__(self, other):
        return self.step(f" + {other}")

    def __iadd__(self, other):
        return self.step(f" += {other}")


class World:
    def __init__(self, text, truths, fails_at):
        self.log = []
        self.truths = iter(truths * 50)
        self.fails_at = fails_at
        namespace = {}
        exec(text, namespace)
        try:
            self.outcome = repr(namespace["run"](*(Traced(name, self) for name in "abcx")))
        except (LookupError, TypeError) as error:
            self.outcome = repr(error)


def chains(roots, sizes):
    words = st.lists(st.sampled_from(WORDS), min_size=sizes[0], max_size=sizes[1])
    return st.builds(lambda root, rest: ".".join([root, *rest]), st.sampled_from(roots), words)


tests = st.one_of(
    chains("cccax", (0, 2)),
    st.sampled_from(["c", "c is None", "not c", "c()", "c and a", "(x := c.flag)"]),
)
values = st.one_of(
    chains("ab", (3, 5)),
    chains("ab", (3, 4)),
    chains("abx", (0, 1)),
    chains("ab", (2, 4)).map("{}(x)".format),
    chains("ab", (2, 4)).map("b({})".format),
    chains("ab", (3, 4)).map("a or {}".format),
)
ternaries = st.recursive(
    st.builds("{} if {} else {}".format, values, tests, values),
    lambda inner: st.one_of(
        st.builds("{} if {} else {}".format, values, tests, inner),
        st.builds("({}) if {} else {}".format, inner, tests, values),
        st.builds("{} if {} else b({})".format, values, tests, inner),
    ),
    max_leaves=2,
)
statements = st.builds(
    str.format,
    st.sampled_from(
        [
            "x = {}",
            "x = x if c is not None else ({})",
            "x = x if c and a else ({})",
            "x = a.first = {}",
            "a[b()] = {}",
            "x: int = {}",
            "a.total: int = {}",
            "x += {}",
            "a.total += {}",
            "a[b] += {}",
            "a.b().total += {}",
            "return {}",
            "{}",
            "x = a(x, key={})",
            "x = a(({}), ({}), b())",
            "x = a(b(), {})",
            "x = a.method({})",
            "x = a(key=({}), *[b()])",
            "x = [x, ({}), a.last]",
            "x = {{'first': ({}), 'second': ({})}}",
            "x = x + ({})",
            "x = c or ({})",
            "x = ({}).last",
            "if {}:\n    x = a.taken",
        ]
    ),
    ternaries,
    ternaries,
)
programs = statements.map(lambda s: f"def run(a, b, c, x):\n{indent(s, '    ')}\n    return x\n")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"), "line-length = 60")


def without_reads(log):
    return [step for step in log if not step.rpartition(".")[2].isidentifier()]


@pytest.mark.parametrize("style", ["auto", "if-else", "hoist"])
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(texts=st.lists(programs, min_size=12, max_size=12))
def test_same_values_exceptions_and_order(project, style, texts):
    results = project.fit_all(texts, style)
    for text, fitted in zip(texts, results, strict=True):
        for truths in ([True], [False], [True, False], [False, False, True]):
            before, after = (World(t, truths, None) for t in (text, fitted.text))
            assert after.outcome == before.outcome, text + fitted.text
            if style == "hoist":
                assert without_reads(after.log) == without_reads(before.log)
                continue
            assert after.log == before.log, text + fitted.text
            for step in range(1, len(before.log) + 1):
                old, new = (World(t, truths, step) for t in (text, fitted.text))
                assert (new.outcome, new.log) == (old.outcome, old.log)
    done = "\n\n".join(each.text for each in results if each.rewritten and not each.unfit)
    assert project.format(done) == done
    assert not project.codes(done, "--select=E501,SIM108")


LONG = "a.settings.transport_options.retry_policy.upper_bound.upper_bound"


@pytest.mark.parametrize("value", [f"a or {LONG}", f"not (a and {LONG})"])
@pytest.mark.parametrize("header", ["if {}:", "if not ({}):", "if ({}) and x:"])
def test_truth_is_tested_as_often_as_before(project, value, header):
    test = header.format(f"({value}) if c else b")
    text = f"def run(a, b, c, x):\n    {test}\n        return 1\n"
    fitted = project.fit(text, "if-else")
    assert "tested twice" in fitted.unfit[0].reason
    for truths in ([True], [True, False]):
        assert World(fitted.text, truths, None).log == World(text, truths, None).log


@pytest.mark.parametrize("value", ["Made()", "[Made()]", "Made() + 1", "Made().same.same"])
def test_an_object_is_freed_as_early_as_before(project, value):
    text = f"""
class Made:
    same = property(lambda self: self)
    __add__ = lambda self, other: self
    __del__ = lambda self: log.append("freed")

def run(a_condition_with_a_name_that_is_rather_long):
    id({value} if a_condition_with_a_name_that_is_rather_long else None)
    log.append("done")

run(True)
"""
    fitted = project.fit(text, "if-else")
    log = []
    exec(fitted.text, {"log": log})
    assert log == ["freed", "done"]
    assert "live longer" in fitted.unfit[0].reason


plain_words = st.one_of(
    st.sampled_from(
        ["parcel", "a", "été", "字字", "'", "%s", "#", "  ", "https://example.com/a/b"]
    ),
    st.sampled_from([r"\n", r"\\", r"\x41", r"\N{BULLET}", r"\""]),
    st.sampled_from(["{{", "}}", "{x}", "{x!r:>{x}}", "{x = }", "{x['a b']}", "{x:#x}"]),
)
literals = st.builds(
    lambda prefix, words: f'{prefix}"{" ".join(words)}"',
    st.sampled_from(["", "", "f", "f", "r"]),
    st.lists(plain_words, min_size=4, max_size=25),
)
uses = st.builds(
    lambda shape, parts: shape.format(" ".join(parts)),
    st.sampled_from(
        [
            "x = {}",
            "f({}, 1)",
            "f(key={})",
            "x = [{}, 1]",
            "x = {{1: {}}}",
            "x = {}.strip()",
            "x = {} % y",
            "assert x, {}",
            "x = lambda: {}",
            "f(1)  # " + "some words " * 7,
        ]
    ),
    st.lists(literals, min_size=1, max_size=2),
)


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(lines=st.lists(uses, min_size=8, max_size=8))
def test_splitting_strings_keeps_the_tree(project, lines):
    text = project.format("".join(f"{line}\n" for line in lines))
    result = project.shorten(text)
    assert result.same_tree
    assert ast.dump(ast.parse(result.text)) == ast.dump(ast.parse(text))
    assert project.format(result.text) == result.text
    assert result.text.count("https://example.com/a/b") == text.count("https://example.com/a/b")
    rules = "--select=F541,ISC"
    assert project.codes(result.text, rules) <= project.codes(text, rules)
    assert not project.codes(result.text, "--select=E501")
