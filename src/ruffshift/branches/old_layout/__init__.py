"""Making an edit that was written in the new style to a file that is in the old one.

Each step has three texts: `old`, `formatted` (what the reformat makes of `old`), and `later`
(`formatted` with the edit).
"""
