"""Config files: text in, text out."""
