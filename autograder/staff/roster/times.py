"""Dates and times as people type them. One that could be read two ways is refused."""

import re
from collections.abc import Collection, Iterable
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache, partial
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from dateutil.parser import parse

# A part that the text leaves out is taken from here; two defaults show whether the date had any.
_END_OF_DAY = datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 3, 23, 59)
# Three digits, as in -300, could be minutes, so they are left out.
_OFFSET = re.compile(
    r"(?=.)(Z|UTC|GMT)? ?((?P<sign>[+-])(?!\d{3}$)(?P<hours>1[0-4]|0?\d)(:?(?P<minutes>[0-5]\d))?)?"
)


class Span(NamedTuple):
    """The first and the last minute that a text may mean. They differ if it has only a date."""

    start: datetime
    end: datetime

    def in_zone(self, zone: tzinfo) -> "Span":
        return Span(to_minute(self.start, zone), to_minute(self.end, zone))


def read_time(value: object, zone: tzinfo) -> datetime:
    """Return the minute that is meant, in `zone`. A bare date means its end. Raises ValueError."""
    if not isinstance(value, str | date):
        raise ValueError(f"{value} is not a date; write it as 2026-10-05 23:59:00")
    return read_span(str(value).strip(), zone).in_zone(zone).end


@lru_cache(maxsize=2**14)  # dateutil is slow, and a class is settled again and again
def read_span(text: str, zone: tzinfo, day_first: bool | None = None) -> Span:
    """Read a time, which has no zone unless the text has one. Raises ValueError.

    `zone` is the one whose abbreviations are known.
    """
    if re.fullmatch(r"1\d{9}", text):  # seconds since 1970, as git and other programs give them
        time = datetime.fromtimestamp(int(text), timezone.utc).replace(second=0)
        return Span(time, time)
    # dateutil would read GMT+2 as two hours behind GMT.
    standard = re.sub(r"(GMT|UTC) ?(?=[+-]\d)", "", text.upper())
    standard = re.sub(r"(?<![A-Z])([AP])\. ?M\b\.?", r"\1M", standard)
    read = partial(parse, standard, tzinfos=partial(_zone, zone))
    orders = [False, True] if day_first is None else [day_first]
    if re.match(r"\d{4}", text):
        orders = [False]
    try:
        ends = {read(default=each, dayfirst=order) for each in _END_OF_DAY for order in orders}
        start = read(default=datetime(2000, 1, 1), dayfirst=orders[0])
    except (ValueError, OverflowError):
        ends = set()
    if len(ends) != 1:
        fault = "could be more than one date" if ends else "is not a date that can be read"
        raise ValueError(f"{text!r} {fault}; write it as 2026-10-05 23:59:00")
    start, end = (each.replace(second=0, microsecond=0) for each in (start, ends.pop()))
    has_hour = start.hour == end.hour  # "5 pm" is 17:00, not 17:59
    return Span(start, start if has_hour else end)


def read_zone(text: str, own: tzinfo) -> tzinfo:
    """Read a name such as Europe/Paris, an offset, or an abbreviation of the `own` zone."""
    if offset := _OFFSET.fullmatch(text.strip().upper()):
        ahead = timedelta(hours=int(offset["hours"] or 0), minutes=int(offset["minutes"] or 0))
        return timezone(-ahead if offset["sign"] == "-" else ahead)
    if text.strip().upper() in _abbreviations(own):
        return own
    if "/" in text and (zone := zone_named(text)):  # a bare EST would have no summer time
        return zone
    raise ValueError(
        f"it is not clear which time zone {text!r} is; write it as Europe/Paris or UTC+2,"
        " or remove it to use the policy's"
    )


def zone_named(name: str) -> tzinfo | None:
    """Return the zone with a name such as Europe/Paris, in any letter case."""
    known = _zone_names().get(name.strip().replace(" ", "_").casefold())
    return ZoneInfo(known) if known else None


def order_of_days(texts: Iterable[str]) -> bool | None:
    """Tell whether a column has the day before the month, if dates such as 25/10/2026 show it."""
    orders = set()
    for text in texts:
        if numbers := re.match(r"(\d\d?)[./-](\d\d?)[./-]\d", text):
            orders |= {at == 1 for at in (1, 2) if int(numbers[at]) > 12}
    return orders.pop() if len(orders) == 1 else None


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


def _zone(own: tzinfo, name: str | None, offset: int | None) -> tzinfo | int | None:
    """Accept only the course's own abbreviations: CST and IST each name several zones."""
    if offset is not None or name is None:
        return offset
    if name in _abbreviations(own):
        return own
    raise ValueError(name)


def _abbreviations(zone: tzinfo) -> set[str | None]:
    return {zone.tzname(datetime(2026, month, 1)) for month in (1, 7)}


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
