"""What the manifest of such an assignment preloads."""

import rlcourse.classic_tests.harness  # noqa: F401
