from zoneinfo import ZoneInfo

import pytest

from autograder.staff.roster.times import read_time

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-15",
        "10/15/2026 23:59",
        "15.10.2026 23:59:30",
        "Thursday, 15 October 2026, 11:59\N{NARROW NO-BREAK SPACE}PM",
        "Oct 15, 2026 11:59 pm EDT",
        "Oct 15, 2026 11:59 p.m.",
        "2026-10-16T03:59:00Z",
        "2026-10-16 03:59 UTC",
        "2026-10-16 05:59 GMT+2",
        "2026-10-15 20:59 utc-07:00",
    ],
)
def test_spellings_of_one_minute(text):
    assert str(read_time(text, NEW_YORK)) == "2026-10-15 23:59:00-04:00"


@pytest.mark.parametrize(
    "text", ["10/6/2026 0:30", "October 15", "46301.0208", "2026-10-15 23:59 CST", "11:59 PM", ""]
)
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(ValueError, match="write it as 2026-10-05 23:59:00"):
        read_time(text, NEW_YORK)
