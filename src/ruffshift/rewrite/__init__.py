"""Rewrites that make long lines fit."""
