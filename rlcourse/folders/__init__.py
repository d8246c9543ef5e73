"""The names of `rlcourse.classic_tests` in assignments that release 0.2.0 made with `new`."""
