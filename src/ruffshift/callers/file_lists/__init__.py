"""Which files a command gets from a list that its script makes, as in `find src | xargs black`."""
