"""Which old tools go, and which stay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ruffshift.legacy import TOOLS
from ruffshift.legacy.discover import Use, is_opaque
from ruffshift.legacy.tool import Role, lost, unnecessary
from ruffshift.model import UNUSED_NOQA, UserError


@dataclass(frozen=True)
class Lineup:
    replaced: list[Use]  # ruff takes over all that it can of these
    kept: list[Use]

    @property
    def leaving(self) -> list[Use]:
        """Those of the replaced that have nothing left to do."""
        narrowed = {use.tool.name for use in self.replaced if use.reading.remainder is not None}
        return [use for use in self.replaced if use.tool.name not in narrowed]

    @property
    def staying(self) -> list[Use]:
        return [use for use in [*self.kept, *self.replaced] if use not in self.leaving]

    @property
    def has_work(self) -> bool:
        return any(use.tool.role is not Role.TOUCH_UP for use in self.replaced)


def with_role(uses: Sequence[Use], role: Role) -> list[Use]:
    return [use for use in uses if use.tool.role is role]


def is_narrowed(use: Use) -> bool:
    """It runs only checks that ruff lacks."""
    return use.reading.remainder is not None and not use.reading.rules


def line_up(uses: Sequence[Use], keep: Sequence[str], ruff_formats: bool) -> Lineup:
    """`ruff_formats` says that ruff's format hook was the formatter already."""
    names = {name.lower() for name in keep}
    if unknown := names - {tool.name for tool in TOOLS}:
        known = ", ".join(tool.name for tool in TOOLS)
        raise UserError(f"--keep {unknown.pop()}: no such tool", f"Name one of: {known}.")
    # Ruff wraps the imports that it sorts, and these two would wrap them back.
    names |= {"isort"} if names & {"yapf", "autopep8"} else set()
    a_hook_formats = ruff_formats or any(use.hook for use in with_role(uses, Role.FORMAT))
    lineup = Lineup([], [])
    for use in uses:
        if use.tool.role is Role.FORMAT and a_hook_formats and not use.hook:
            row = unnecessary("another formatter's hook is the one that ran")
            use.reading.rows |= dict.fromkeys(use.values.given, row)
            use = replace(use, files=frozenset(), takes=lambda path: False)
        (lineup.kept if use.tool.name in names or is_narrowed(use) else lineup.replaced).append(use)
    _spare_noqa_comments(lineup)
    _require_plain_hooks(lineup)
    return lineup


def _require_plain_hooks(lineup: Lineup) -> None:
    """Removing any other kind could drop a check, and its files and settings cannot be read."""
    for use in lineup.replaced:
        if use.hook and is_opaque(use.hook):
            name = use.tool.name
            raise UserError(
                f"the {use.hook.id} hook runs {name} from a script, or among other commands",
                f"Give {name} a hook whose entry runs it alone, or pass --keep {name}.",
                use.hook_path,
            )


def _spare_noqa_comments(lineup: Lineup) -> None:
    """Ruff cannot tell which `noqa` comments a flake8 that stays still needs."""
    if any(use.tool.checks_everything for use in lineup.staying):
        for use in (use for use in lineup.replaced if UNUSED_NOQA in use.reading.rules):
            use.reading.rules -= {UNUSED_NOQA}
            row = lost("it would strip the noqa comments of the flake8 that stays")
            use.reading.rows |= dict.fromkeys(use.values.given, row)
