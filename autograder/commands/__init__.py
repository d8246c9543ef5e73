"""One module per grader command, each with `main(argv, course)` returning the exit status."""
