"""For tests that run `batch` many times, and install nothing between the runs."""

from functools import cache
from types import SimpleNamespace

import pytest

from autograder.staff.folder.installed import Installed

_INSTALLED = SimpleNamespace(versions=cache(Installed().versions))


@pytest.fixture(autouse=True)
def same_packages(monkeypatch):
    """Look up each package's version only once. That is most of a small run's time."""
    monkeypatch.setattr("autograder.staff.folder.result_keys.Installed", lambda: _INSTALLED)
