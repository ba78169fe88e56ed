"""Making over-long comments, strings and values fit."""
