"""The files of a repository that read its source as text."""
