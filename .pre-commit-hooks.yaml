# `python3` is the Python that pre-commit runs on. It overrides a project's
# `default_language_version`, which may be too old for ruffshift.
- id: ruffshift-check
  name: ruffshift check
  description: Parked ruff violations only go down
  entry: ruffshift check
  language: python
  language_version: python3
  types_or: [python, pyi, jupyter, toml]
  # A commit that only deletes a file must still drop that file's entry.
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: ruffshift-ternaries
  name: ruffshift ternaries
  description: Make over-long conditional expressions fit the line
  entry: ruffshift ternaries
  language: python
  language_version: python3
  types: [python]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
