"""A check for each classic test, and for each question's points."""

from pathlib import Path

from rlcourse.folders.assignment import checks_of

globals().update(checks_of(Path(__file__).parent / "test_cases"))
