"""Getting a program started: the right Python, its packages, and the modules that a copy lacks."""
