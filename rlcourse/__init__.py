"""An autograded reinforcement-learning course."""

# Every launcher comes here first, perhaps with a Python that can read none of our other files.
import sys

if sys.version_info < (3, 10):  # noqa: UP036
    from autograder.launch.old_python import find_newer_python

    find_newer_python()

from autograder.launch.withheld import explain_missing_modules

explain_missing_modules()
