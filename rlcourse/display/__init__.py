"""Pictures of the worlds: on a live page, in a terminal and in files."""
