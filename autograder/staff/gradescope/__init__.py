"""The Gradescope autograder: `build` makes its zip, and `__main__` runs inside the container."""
