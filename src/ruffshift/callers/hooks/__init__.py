"""Pre-commit's and prek's hooks, and the commands that name them."""
