"""One module per lab, each with `main(argv, course)` returning the exit status."""
