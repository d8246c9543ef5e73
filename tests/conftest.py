import os
import signal

import pytest
from hypothesis import settings
from support.courses import make_course

# Property tests repeat exactly, keep no database, and are never timed.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

os.environ["CI"] = "true"  # so that no demo opens the desktop's browser

# A run in the background ignores Ctrl-C, and would hand that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def sums(tmp_path):
    """A tiny assignment in a course of its own."""
    return make_course(tmp_path)


def pytest_collection_modifyitems(items):
    """A test with a time limit of its own is long. Started last, it would keep the run waiting."""
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)
