"""One module per command, each with `main(argv, course)` returning the exit status."""
