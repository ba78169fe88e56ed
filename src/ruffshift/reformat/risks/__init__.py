"""The fixes that are known to break working code, and so are left for a person."""
