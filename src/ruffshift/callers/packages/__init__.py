"""The lists and commands that install the tools."""
