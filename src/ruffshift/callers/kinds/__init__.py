"""The kinds of file that hold commands. Each only says where its commands are."""
