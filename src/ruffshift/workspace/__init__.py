"""Where edits happen: a scratch copy first, the user's tree last."""
