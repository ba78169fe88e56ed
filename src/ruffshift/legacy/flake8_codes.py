"""How the codes of flake8 and its plugins pair off with ruff's."""

from ruffshift.config.renamed_rules import old_code
from ruffshift.legacy.settings import NEWEST, Version
from ruffshift.ruff import release

# Ruff's own additions to a plugin's family.
RUFF_ONLY = ("N999", "PIE810", "PTH2", "ICN002", "ICN003")
# Plugins add these to flake8's default `ignore`.
OFF_BY_DEFAULT = ("ANN401", "ANN402", "DJ10", "DJ11", "N818", "Y090", "Y091")

# Flake8's own checks that some ruff lacks. Nearly every migration from flake8 loses some.
LACKING = {
    "E266": "a block comment that starts with `##`",
    "F542": "a t-string with no placeholder",
    "F723": "a syntax error in a type comment",
    "F824": "a `global` or `nonlocal` name that is never assigned",
    "F851": "a lazily imported name that is used at once",
    "W601": "a call to `.has_key()`",
}

# Checks that some supported ruff lacks, or has only as a preview. Syntax errors are left out,
# since ruff reports those, and so is what the formatter sees to.
_OTHERS = {
    "flake8": " ".join(LACKING),
    "flake8-annotations": "ANN101 ANN102 ANN203 ANN402",
    "flake8-async": (
        "ASYNC101 ASYNC102 ASYNC103 ASYNC104 ASYNC106 ASYNC111 ASYNC112 ASYNC113 ASYNC114 ASYNC118 "
        "ASYNC119 ASYNC120 ASYNC121 ASYNC122 ASYNC123 ASYNC124 ASYNC211 ASYNC231 ASYNC232 ASYNC300"
    ),
    "flake8-bandit": "S401 S402 S403 S404 S405 S406 S407 S408 S409 S411 S412 S413 S415 S703",
    "flake8-django": "DJ07 DJ10 DJ11",
    "flake8-errmsg": "EM104 EM105",
    "flake8-logging": "LOG003 LOG004 LOG005 LOG006 LOG008 LOG010 LOG011 LOG012 LOG013 LOG014",
    "flake8-logging-format": "G100 G200",
    "flake8-pie": (
        "PIE781 PIE783 PIE784 PIE785 PIE786 PIE787 PIE788 PIE789 PIE791 PIE792 PIE793 PIE795 "
        "PIE797 PIE798 PIE799 PIE801 PIE802 PIE803 PIE805 PIE806 PIE809"
    ),
    "flake8-print": "T202 T204",
    "flake8-pyi": "Y022 Y023 Y028 Y031 Y037 Y038 Y039 Y040 Y060 Y065 Y067 Y068 Y090 Y091",
    "flake8-pytest-style": "PT004 PT005 PT028 PT029 PT030 PT031",
    "flake8-simplify": "SIM104 SIM111 SIM120 SIM203 SIM901 SIM904 SIM906 SIM907 SIM908 SIM909",
    "flake8-tidy-imports": "I250",
    "flake8-type-checking": "TC008 TC009",
    "pep8-naming": "N808",
}
# The first version with each code, where that matters.
_SINCE = {
    "flake8": {
        "3.8": "F501 F502 F503 F504 F505 F506 F507 F508 F509 F521 F522 F523 F524 F525 F541 F634",
        "6.0": "F842",
        "7.2": "F824",
        "7.3": "F542",
        "7.4": "F851",
    },
    "flake8-bugbear": {
        "17.3": "B001 B901 B902 B903 B950",
        "20.11": "B015 B016",
        "21.4": "B017",
        "21.9": "B904",
        "21.11": "B018",
        "22.1": "B019 B020 B021 B022",
        "22.7": "B023",
        "22.8": "B024",
        "22.9": "B025 B026",
        "22.10": "B027",
        "22.12": "B905",
        "23.1": "B028 B906 B907",
        "23.2": "B029 B030 B031 B032",
        "23.3.23": "B033",
        "23.5": "B908",
        "23.7": "B034",
        "23.11": "B035",
        "24.1": "B036 B037",
        "24.2": "B909",
        "24.8": "B039 B040 B910",
        "24.10": "B041",
        "24.12": "B911",
        "25.10": "B042 B912",
        "25.11": "B043",
        "26.9": "B044 B913",
        "26.10": "B045 B046 B047 B049",
        "26.11": "B048 B914",
        "26.12": "B050 B915 B916 B917",
    },
    "flake8-pytest-style": {"2.1": "PT028 PT029 PT030 PT031"},
    "pep8-naming": {"0.12": "N818", "0.15": "N808"},
}
_UNTIL = {"F723": (6,), "W601": (6,)}


def in_flake8(rule: str, version: Version = NEWEST) -> str:
    """`version` is that of the rule's plugin."""
    if rule.startswith("T20") and version < (5,):
        return rule.replace("T20", "T00")
    return old_code(rule)


def not_yet_in(package: str, version: Version) -> set[str]:
    codes = set()
    for first, listed in _SINCE.get(package, {}).items():
        if version < release(first):
            codes.update(listed.split())
    return codes


def known_in(package: str, version: Version) -> set[str]:
    """Some codes of that version, and among them all that ruff lacks."""
    codes = " ".join([_OTHERS.get(package, ""), *_SINCE.get(package, {}).values()]).split()
    present = {code for code in codes if code not in _UNTIL or version < _UNTIL[code]}
    return {in_flake8(code, version) for code in present} - not_yet_in(package, version)
