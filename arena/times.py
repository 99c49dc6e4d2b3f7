"""Moments in time, as people type and read them."""

import re
from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from arena.text import suggestion

_EXAMPLE = "Write it like 2027-02-05 23:59 +01:00, or 2027-02-05 23:59 Europe/Berlin."
_TYPED_TIME = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)"  # year, month and day
    r"(?:,? +|T)"
    r"(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,6}))?)?"  # hour and minute, and perhaps a second and its fraction
    r" *(\S*)"  # the zone, if any
)


def now() -> datetime:
    """The present moment, in UTC."""
    return datetime.now(UTC)


def parse_time(text: str) -> datetime:
    """Parse a date and time. The result has no `tzinfo` if the text names no zone. Raises ValueError with the fix."""
    match = _TYPED_TIME.fullmatch(text.strip())
    if not match:
        raise ValueError(f"it needs a date, year first, and a time on the 24-hour clock. {_EXAMPLE}")
    *numbers, fraction, zone_name = match.groups(default="")
    year, month, day, hour, minute, second = (int(number or 0) for number in numbers)
    microsecond = int(fraction.ljust(6, "0"))
    if not 1970 < year < 9000:
        raise ValueError(f"the year {year} is out of range. {_EXAMPLE}")
    zone = _parse_zone(zone_name) if zone_name else None
    try:
        moment = datetime(year, month, day, hour, minute, second, microsecond, zone)
    except ValueError as error:
        raise ValueError(f"there is no such time: {error}. {_EXAMPLE}") from None
    if moment.timestamp() != moment.replace(fold=1).timestamp():
        raise ValueError("the clocks change in that hour, so it is not one moment. Give an offset, such as +01:00.")
    return moment


def with_offset(moment: datetime) -> datetime:
    """Return the moment with a fixed offset from UTC: its zone's offset, or this machine's if it has no zone."""
    return datetime.fromisoformat(moment.isoformat()) if moment.tzinfo else moment.astimezone()


def show_time(moment: datetime) -> str:
    """Write a moment as `2027-02-05 23:59 +01:00`, with its seconds unless they are 0. `parse_time` reads it back."""
    date_and_time = f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    offset = moment.isoformat()[-len("+01:00") :] if moment.utcoffset() else "UTC"
    return f"{date_and_time} {offset}"


def show_moment(moment: datetime) -> str:
    """Write a moment as `show_time` does, but in this machine's zone. It is for times that the program recorded."""
    return show_time(moment.astimezone().replace(microsecond=0))


def iso_time(moment: datetime | None) -> str | None:
    """Write a moment for JSON, in ISO 8601 with its offset. None stays None."""
    return moment.isoformat() if moment else None


def _parse_zone(text: str) -> tzinfo | None:
    """Parse an offset such as `+01:00`, or a zone's name such as `Europe/Berlin`. Raises ValueError with the fix."""
    if offset := re.fullmatch(r"(?i:UTC|GMT)?([-+])([01]?\d)(?::?([0-5]\d))?", text):
        sign, hours, minutes = offset.groups(default="00")
        return datetime.strptime(f"{sign}{hours:0>2}{minutes}", "%z").tzinfo
    if text.casefold() in ("z", "utc", "gmt"):
        return ZoneInfo("UTC")
    names = _zone_names()
    if name := names.get(text.casefold()):
        return ZoneInfo(name)
    # An abbreviation is refused: CST names three zones, and people write EST in summer too.
    advice = suggestion(text, sorted(names.values())) if "/" in text else _EXAMPLE
    raise ValueError(f"'{text}' is not an offset or the full name of a time zone. {advice}")


@cache  # listing them opens some 600 files
def _zone_names() -> dict[str, str]:
    """The full name of every time zone, by its name in lower case."""
    return {name.casefold(): name for name in available_timezones() if "/" in name}
