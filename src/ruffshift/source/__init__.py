"""A quick, version-agnostic view of Python text."""
