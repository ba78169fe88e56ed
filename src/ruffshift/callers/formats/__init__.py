"""Values in INI, JSON, TOML and YAML, each with its place in the file."""
