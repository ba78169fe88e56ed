"""Wrapping the prose in a docstring."""
