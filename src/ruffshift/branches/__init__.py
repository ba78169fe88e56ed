"""Carrying an open branch across the reformat."""
