"""Dates and times as people type them. One that could be read two ways is refused."""

import re
from collections.abc import Collection
from datetime import date, datetime, tzinfo
from functools import lru_cache, partial

from dateutil.parser import parse

# A part that the text leaves out is taken from here; two defaults show whether the date had any.
_END_OF_DAY = datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 3, 23, 59)


def read_time(value: object, zone: tzinfo) -> datetime:
    """Return the minute that is meant, in `zone`. A bare date means its end. Raises ValueError."""
    if not isinstance(value, str | date):
        raise ValueError(f"{value} is not a date; write it as 2026-10-05 23:59:00")
    return _read_text(str(value).strip(), zone)


@lru_cache(maxsize=2**14)  # dateutil is slow, and a class is settled again and again
def _read_text(text: str, zone: tzinfo) -> datetime:
    # dateutil would read GMT+2 as two hours behind GMT.
    standard = re.sub(r"(GMT|UTC) ?(?=[+-]\d)", "", text.upper())
    read = partial(parse, standard, tzinfos=partial(_zone, zone))
    day_first = (False,) if re.match(r"\d{4}", text) else (False, True)
    try:
        readings = [
            read(default=default, dayfirst=order) for default in _END_OF_DAY for order in day_first
        ]
        at_midnight = read(default=datetime(2000, 1, 1), dayfirst=day_first[0])
    except (ValueError, OverflowError):
        readings = []
    if len(set(readings)) != 1:
        fault = "could be more than one date" if readings else "is not a date that can be read"
        raise ValueError(f"{text!r} {fault}; write it as 2026-10-05 23:59:00")
    has_hour = at_midnight.hour == readings[0].hour  # "5 pm" is 17:00, not 17:59
    return to_minute(at_midnight if has_hour else readings[0], zone)


def translate_times(texts: Collection[str]) -> dict[str, str]:
    """Respell times that name their month in one foreign language. Those in doubt are left out."""
    worded = [text for text in texts if re.search(r"[^\W\d_]", text) and ":" in text]
    if not worded:
        return {}
    from dateparser.date import DateDataParser  # it is slow to import

    def parser(locales: list[str] | None) -> DateDataParser:
        return DateDataParser(
            locales=locales, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        )

    # To try every language takes long, so the first few texts must tell which one it is.
    languages = (parser(None).get_date_data(text).locale for text in worded[:3])
    language = next(filter(None, languages), None)
    if language is None:
        return {}
    read = parser([language]).get_date_data
    return {text: str(time) for text in worded if (time := read(text).date_obj)}


def to_minute(time: datetime, zone: tzinfo) -> datetime:
    """Drop the seconds, so that 23:59:30 meets a deadline of 23:59."""
    time = time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
    return time.replace(second=0, microsecond=0)


def _zone(own: tzinfo, name: str | None, offset: int | None) -> tzinfo | int:
    """Accept only the course's own abbreviations: CST and IST each name several zones."""
    if offset is not None:
        return offset
    if name in (None, own.tzname(datetime(2026, 1, 1)), own.tzname(datetime(2026, 7, 1))):
        return own
    raise ValueError(name)
