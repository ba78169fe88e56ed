import re
from textwrap import indent

import pytest

from tests.rewrite.tools import FIXTURES, Project

CHAIN = "account.negotiated_contract.standard_tariff.weekday.rate_for_small_parcels"
LONGER = "account.negotiated_contract.standard_tariff.weekend_supplement.rate_for_small_parcels"
TERNARY = f"rate if urgent else {CHAIN}_abroad"


def function(body):
    return f"def quote(account, rate, urgent):\n{indent(body, '    ')}\n"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(
    ("name", "style", "expected"),
    [
        ("chain", "auto", "chain.auto"),
        ("chain", "if-else", "chain.auto"),
        ("chain", "hoist", "chain.hoist"),
        ("statements", "auto", "statements.auto"),
    ],
)
def test_fixtures_fit_and_stay_so(project, name, style, expected):
    fitted = project.fit((FIXTURES / "ternaries" / f"{name}.py").read_text(), style)
    assert fitted.text == (FIXTURES / "ternaries" / f"{expected}.py").read_text()
    assert not fitted.unfit
    assert not project.codes(fitted.text, "--select=E501,SIM108")
    assert project.fit(fitted.text, style).text == fitted.text
    tidy = fitted.text.replace("[ price,parcel ]", "[price, parcel]")
    assert project.format(tidy) == tidy


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (function(f"return lambda: {TERNARY}"), "lambda"),
        (function(f"return [{TERNARY} for _ in rate]"), "comprehension"),
        (function(f"def inner(x={TERNARY}):\n    pass"), "default value"),
        (function(f"x: Final = {TERNARY}"), "Final"),
        (function(f"x: 'typing.Final[int]' = {TERNARY}"), "Final"),
        ("from typing import Final as Fixed\n" + function(f"x: Fixed = {TERNARY}"), "Final"),
        (function(f"assert rate, {TERNARY}"), "assertion"),
        (function(f"while {TERNARY}:\n    pass"), "loop"),
        (function(f"if rate:\n    pass\nelif {TERNARY}:\n    pass"), "elif"),
        (function(f"return account and ({TERNARY})"), "some paths"),
        (function(f"return max(account.first(), {TERNARY})"), "order"),
        (function(f"return max(account.first, {TERNARY})"), "order"),
        (function(f"return max(*account, {TERNARY})"), "order"),
        (function(f"global top\nreturn max(top, {TERNARY})"), "order"),
        (function(f"return max(rate, 1 if (rate := 2) else {LONGER})"), "order"),
        (function(f"account.next().total += {TERNARY}"), "order"),
        (function(f"account[{TERNARY}] = 1"), "no statement"),
        (function(f"x = rate if urgent else {LONGER}\nreturn locals()"), "own variables"),
        (function(f"x = {TERNARY}  # type: ignore"), "type: ignore"),
        (function(f"# pylint: disable-next=no-member\nx = {TERNARY}"), "disable-next"),
        (function(f"x = rate if urgent else '{'word ' * 20}'"), "too wide"),
        (f"class Rate(Enum):\n    LOW = 1 if urgent else {LONGER}\n", "attribute of the class"),
        (f"class Rate:\n    low = max(1, {TERNARY})\n", "attribute of the class"),
        (f"class Rate(NamedTuple):\n    low: int = {TERNARY}\n", "field"),
    ],
)
def test_what_has_no_safe_rewrite_is_left_with_a_reason(project, text, reason):
    fitted = project.fit(text)
    assert fitted.text == text
    [unfit] = fitted.unfit
    assert reason in unfit.reason
    assert " else " in text.splitlines()[unfit.old_row - 1]


@pytest.mark.parametrize(
    "body",
    [
        f"x = {TERNARY}  # fmt: skip",
        f"x = {TERNARY}  # yapf: disable",
        f"# fmt: off\nx = {TERNARY}\n# fmt: on",
        f"# yapf: disable\nif rate:\n    # yapf: enable\n    x = {TERNARY}",
        f"x = rate if urgent else 0  # {'only the comment is long ' * 4}",
        f"x = '{TERNARY} {TERNARY}'",
        f"x = f'{{{TERNARY}}}'",
        f'x = (\n    """\n{"long text " * 10}\n"""\n    if urgent\n    else ""\n)',
        f"for x in rate:\n    pass\nelse: print({LONGER}, 1)",
    ],
)
def test_what_is_protected_or_no_long_ternary_is_passed_over(project, body):
    assert project.fit(function(body)) == (function(body), 0, [])


@pytest.mark.parametrize(
    "before",
    [
        "    # fmt: off\n    a = 1\n    # fmt: on\n",
        "    if a:\n        # fmt: off\n        a = 1\n",
    ],
)
def test_protection_ends_where_the_formatter_resumes(project, before):
    assert project.fit(f"def f():\n{before}    x = {TERNARY}\n").rewritten == 1


@pytest.mark.parametrize(
    "line",
    [
        "if {}:\n    pass",
        "if rate:\n    pass\nelif {}:\n    pass",
        "if rate: x = {}",
        "y = 1; x = {}",
        "with open({}) as file:\n    pass",
        "try:\n    pass\nexcept pick({}):\n    pass",
        "match {}:\n    case _:\n        pass",
        "match rate:\n    case 1 if ({}):\n        pass",
        "@cached({})\ndef inner():\n    pass",
        "x = \\\n    {}",
        "return [{} for _ in rate]",
    ],
)
def test_any_statement_is_wrapped_as_the_formatter_would(project, line):
    text = function(line.format(f"account.{'a' * 30} if urgent else account.{'b' * 30}"))
    assert project.fit(text).text == project.format(text)


@pytest.mark.parametrize(
    ("comment", "kept"),
    [
        ("# noqa: E501", []),
        ("# noqa: E501, B009", ["# noqa: B009"]),
        ("# noqa: E501 - see the tariff", ["# see the tariff"]),
    ],
)
def test_a_needless_noqa_goes(project, comment, kept):
    text = function(f"return (\n    rate\n    if urgent\n    else {CHAIN}_eu  {comment}\n)")
    assert re.findall("#.*", project.fit(text).text) == kept


def test_a_noqa_that_another_line_needs_stays(project):
    other = f'note="{"word " * 20}",  # noqa: E501'
    text = function(f"book(\n    price={TERNARY},  # noqa: E501\n    {other}\n)")
    fitted = project.fit(text)
    assert fitted.text.count("noqa") == 1
    assert other in fitted.text
    assert not project.codes(fitted.text, "--select=E501,RUF100")


@pytest.mark.parametrize(
    ("before", "name"),
    [
        ("", "weekend_supplement"),
        ("weekend_supplement = 1\n", "standard_tariff_weekend_supplement"),
        ("def weekend_supplement(): ...\n", "standard_tariff_weekend_supplement"),
        ("def other(weekend_supplement): ...\n", "weekend_supplement"),
    ],
)
def test_a_new_name_hides_no_global(project, before, name):
    fitted = project.fit(before + function(f"return rate if urgent else {LONGER}"))
    assert f" {name}.rate_for_small_parcels" in fitted.text


def test_a_new_name_hides_no_builtin_and_none_in_an_f_string(project):
    body = f'print(f"{{price}}")\nbook(type={TERNARY}, price={TERNARY})'
    fitted = project.fit(function(body))
    assert not fitted.unfit
    assert " type =" not in fitted.text
    assert " price =" not in fitted.text


@pytest.mark.parametrize(("condition", "first"), [("urgent", "total ="), ("urgent is None", "if")])
def test_an_updated_attribute_is_read_ahead_of_a_condition_that_runs_code(
    project, condition, first
):
    text = function(f"account.total += rate if {condition} else {CHAIN}_e")
    assert project.fit(text).text.splitlines()[1].lstrip().startswith(first)


@pytest.mark.parametrize(
    ("callee", "rewritten"),
    [("math.pow", 1), ("self.plain", 1), ("self.computed", 0), ("self.x", 0)],
)
def test_a_ternary_moves_ahead_of_a_lookup_that_runs_no_code(project, callee, rewritten):
    methods = "def plain(self): ...\n@property\ndef computed(self): ...\n"
    body = f"{methods}def quote(self):\n    return {callee}(1, {TERNARY})\n"
    assert project.fit(f"import math\nclass A:\n{indent(body, '    ')}").rewritten == rewritten


@pytest.mark.parametrize(
    ("value", "header"),
    [
        ("rate if rate is not None else {}", "if rate is None:"),
        ("rate if not urgent else {}", "if urgent:"),
        ("rate if urgent or account else {}", "if not (urgent or account):"),
        ("{} if rate is None else rate", "if rate is None:"),
    ],
)
def test_a_parameter_is_not_assigned_to_itself(project, value, header):
    fitted = project.fit(function(f"rate = {value.format(CHAIN + '_e')}"), "if-else")
    assert fitted.text == function(f"{header}\n    rate = (\n        {CHAIN}_e\n    )")


@pytest.mark.parametrize(
    ("before", "branches"), [("x = 1", 1), ("if account:\n    x = 1", 2), ("x = 1\ndel x", 2)]
)
def test_reading_a_variable_that_may_be_unbound_is_kept(tmp_path, before, branches):
    project = Project(tmp_path, 'lint.select = ["E"]')
    fitted = project.fit(function(f"{before}\nx = x if urgent else {CHAIN}_e"), "if-else")
    assert fitted.text.partition("urgent:")[2].count("x = ") == branches


def test_a_loop_variable_is_not_assigned_to_itself(tmp_path):
    project = Project(tmp_path, 'lint.select = ["SIM"]')
    text = function(f"for _, x in rate:\n    x = x if urgent else {CHAIN}_e")
    assert "        if not urgent:\n" in project.fit(text, "if-else").text


def test_equal_ternaries_in_one_statement_get_names_of_their_own(project):
    item = f"rate.net if urgent else {CHAIN}_abroad"
    last = project.fit(function(f"return [{item}, {item}]")).text.partition("return [")[2]
    assert len(set(last.replace("]", "").replace(",", " ").split())) == 2


@pytest.mark.parametrize(
    "body",
    [
        f"return {CHAIN}_abroad if account else 0",
        f"return 0 if account is None else {CHAIN}_abroad",
        f"return 0 if has_account else {CHAIN}_abroad",
        f"return 0 if refresh() else {CHAIN}_abroad",
        f"known = account.negotiated_contract\nreturn 0 if not known else {CHAIN}_abroad",
        f"account = None\nreturn 0 if urgent else {CHAIN}_abroad",
        f"return 0 if urgent else {CHAIN}_abroad[0]",
    ],
)
def test_hoist_falls_back_where_the_early_read_could_matter(project, body):
    text = function(body.replace("_abroad if", "_abroad_by_air if"))
    assert project.fit(text, "hoist").text == project.fit(text, "auto").text != text


def test_if_else_expands_only_what_does_not_fit_one_line(project):
    wrapped = function(f"x = (\n    account.{'a' * 30}\n    if urgent\n    else rate.{'b' * 30}\n)")
    assert project.fit(wrapped).text == wrapped
    assert "    else:\n" in project.fit(wrapped, "if-else").text
    short = function("x = (rate if urgent\n     else 0)")
    assert project.fit(short, "if-else") == (short, 0, [])


def test_no_form_is_chosen_that_a_selected_rule_would_fix(tmp_path):
    project = Project(tmp_path, 'lint.select = ["RET", "PLR5501", "SIM"]')
    texts = [
        function(f"return {TERNARY}"),
        function(f"if rate:\n    x = 1\nelse:\n    x = {TERNARY}\nprint(x)"),
        function(f"x: dict[str, list[{'Name' * 10}]] = account.first_choice if urgent else rate"),
    ]
    for text, fitted in zip(texts, project.fit_all(texts, "if-else"), strict=True):
        assert fitted.text != text
        assert not project.codes(fitted.text)
        assert project.format(fitted.text) == fitted.text


@pytest.mark.parametrize(
    ("settings", "unit"),
    [("indent-width = 2", "  "), ('format.indent-style = "tab"', "\t"), ("", "\t")],
)
def test_indentation_quotes_and_width_follow_the_config(tmp_path, settings, unit):
    project = Project(tmp_path, f'line-length = 40\nformat.quote-style = "single"\n{settings}')
    text = f'def f():\n{unit}x = "a" if urgent else account.contract.tariff.small\n'
    lines = ["if urgent:", f"{unit}x = 'a'", "else:", f"{unit}x = account.contract.tariff.small"]
    fitted = project.fit(text.replace("small", "smal" + "l" * (unit == "  ") * 3), "if-else")
    assert fitted.text.splitlines()[1:4] == [unit + line for line in lines[:3]]
    assert not project.codes(fitted.text, "--select=E501,E101")


def test_wide_characters_count_twice(project):
    text = function(f'x = "{"字" * 20}" if urgent else "{"é" * 30}"')
    assert project.fit(text).text == project.format(text) != text


def test_a_multi_line_string_keeps_its_value_in_a_branch(project):
    text = function(f'return """a\n  b""" if urgent else (\n    rate if rate > 1 else {LONGER})')
    fitted = project.fit(text)
    assert fitted.rewritten
    assert '"""a\n      b"""' in fitted.text


def test_syntax_newer_than_the_running_python(project):
    text = f'type Rate = int\ndef f[T](x):\n    return f"{{x["a"]}}" if urgent else {LONGER}\n'
    assert "    if urgent:\n" in project.fit(text).text


def test_a_file_that_no_parser_knows_gets_only_the_rewrites_that_need_no_names(project):
    body = f"x = rate if urgent else {CHAIN}_e\nreturn max(rate, {TERNARY})"
    fitted = project.fit(function(body) + "syntax of the future\n", "if-else")
    assert fitted.rewritten == 1
    [unfit] = fitted.unfit
    assert "cannot parse the file" in unfit.reason


def test_a_branch_that_reads_an_attribute_of_an_item_names_the_variable(project):
    text = function(f"return max(1, rate[0].net if urgent else {CHAIN}_abroad)")
    assert "net = rate[0].net" in project.fit(text).text


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("name", ["chain", "statements"])
def test_line_ends_survive(project, name, newline):
    before = (FIXTURES / "ternaries" / f"{name}.py").read_text()
    after = (FIXTURES / "ternaries" / f"{name}.auto.py").read_text()
    assert project.fit(before.replace("\n", newline)).text == after.replace("\n", newline)
