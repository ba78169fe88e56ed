"""Decisions: from the old set-up to the text of the new one."""
