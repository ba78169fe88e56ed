"""The checks that a migration adds, loses or leaves off."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckGroup:
    """Checks that changed for one reason."""

    codes: tuple[str, ...]  # all of them
    shown: str  # the same in fewer words, such as "E4, E7, E9 and F"
    reason: str


@dataclass(frozen=True)
class CheckChanges:
    added: tuple[CheckGroup, ...] = ()
    lost: tuple[CheckGroup, ...] = ()
    left_off: tuple[CheckGroup, ...] = ()  # would have been added, but the code is written so

    @property
    def by_change(self) -> list[tuple[str, CheckGroup]]:
        changes = {"lost": self.lost, "added": self.added, "left off": self.left_off}
        found = []
        for change, groups in changes.items():
            found += [(change, group) for group in groups]
        return found

    @property
    def turn_on_command(self) -> str | None:
        """It turns on those that were left off, and parks what they find."""
        codes = [code for group in self.left_off for code in group.codes]
        if not codes:
            return None
        return f"ruffshift ignore --extend-select {','.join(codes)}"
