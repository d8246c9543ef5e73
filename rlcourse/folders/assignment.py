"""What the test_classic.py of such an assignment imports."""

from rlcourse.classic_tests.assignment import checks_of

__all__ = ["checks_of"]
