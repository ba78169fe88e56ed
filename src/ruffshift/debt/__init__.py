"""Parked entries: read, count, compare, write."""
