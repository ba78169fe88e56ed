"""pyupgrade."""

from ruffshift.config.ruff_config import selects
from ruffshift.legacy.tool import (
    HOW_IT_RUNS,
    Reading,
    Role,
    Tool,
    ToolSettings,
    approximated,
    carried,
    python_version,
)

# Ruff goes by the project's target version, which can be newer than what pyupgrade was told.
_SINCE = {
    **dict.fromkeys(["UP013", "UP014", "UP032"], (3, 6)),
    **dict.fromkeys(["UP021", "UP022"], (3, 7)),
    "UP011": (3, 8),
    **dict.fromkeys(["UP006", "UP033", "UP035"], (3, 9)),
    **dict.fromkeys(["UP007", "UP045"], (3, 10)),
    **dict.fromkeys(["UP017", "UP044"], (3, 11)),
    "UP043": (3, 13),
}
_RUFF_ONLY = {"UP038", "UP040", "UP042", "UP046", "UP047", "UP049"}
_KEPT_BY = {
    "keep_percent_format": {"UP031"},
    "keep_mock": {"UP026"},
    "keep_runtime_typing": {"UP006", "UP007", "UP045"},
}


def _read(values: ToolSettings) -> Reading:
    values.assume({"rewrites": "all"})
    told = filter(None, (python_version(name) for name in values.given if name.startswith("py")))
    python = max(told, default=None)
    kept = {rule for name, rules in _KEPT_BY.items() if values.flag(name) for rule in rules}
    rules = {rule for rule in values.project.stable_rules if selects("UP", rule)}
    too_new = {rule for rule, since in _SINCE.items() if since > (python or (3, 0))}
    return Reading(python=python, rules=frozenset(rules - too_new - kept - _RUFF_ONLY))


PYUPGRADE = Tool(
    name="pyupgrade",
    role=Role.LINT,
    read=_read,
    table={
        "rewrites": approximated(
            "the UP rules are selected; they report more than pyupgrade fixed"
        ),
        "py*_plus": carried(None, "chooses the UP rules, and the target if none is declared"),
        **{
            name: carried(None, f"{', '.join(sorted(rules))} stays off")
            for name, rules in _KEPT_BY.items()
        },
        "exit_zero_even_if_changed": HOW_IT_RUNS,
    },
)
