"""The one pipeline that migrate, unignore, rebase and merge share."""
