"""Dates and times as people type them. One that could be read two ways is refused."""

import re
import warnings
from datetime import date, datetime, tzinfo

from dateutil.parser import UnknownTimezoneWarning, parse

# A part that the text leaves out is taken from here; two defaults show whether the date had any.
_END_OF_DAY = datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 3, 23, 59)


def read_time(value: object, zone: tzinfo) -> datetime:
    """Return the minute that is meant, in `zone`. A bare date means its end. Raises ValueError."""
    if not isinstance(value, str | date):
        raise ValueError(f"{value} is not a date; write it as 2026-10-05 23:59:00")
    text = str(value).strip()
    day_first = (False,) if re.match(r"\d{4}", text) else (False, True)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UnknownTimezoneWarning)
            readings = [
                parse(text, default=default, dayfirst=order)
                for default in _END_OF_DAY
                for order in day_first
            ]
            at_midnight = parse(text, default=datetime(2000, 1, 1), dayfirst=day_first[0])
    except (ValueError, OverflowError, UnknownTimezoneWarning):
        readings = []
    if len(set(readings)) != 1:
        fault = "could be more than one date" if readings else "is not a date that can be read"
        raise ValueError(f"{text!r} {fault}; write it as 2026-10-05 23:59:00")
    has_hour = at_midnight.hour == readings[0].hour  # "5 pm" is 17:00, not 17:59
    return to_minute(at_midnight if has_hour else readings[0], zone)


def to_minute(time: datetime, zone: tzinfo) -> datetime:
    """Drop the seconds, so that 23:59:30 meets a deadline of 23:59."""
    time = time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
    return time.replace(second=0, microsecond=0)
