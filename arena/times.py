"""Moments in time, as people type and read them."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from arena.text import suggestion

_EXAMPLE = "Write it like 2027-02-05 23:59 +01:00, or 2027-02-05 23:59 Europe/Berlin."
_TYPED = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:,? +|T)(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,6}))?)? *(\S*)")


def now() -> datetime:
    """The present moment, in UTC."""
    return datetime.now(UTC)


def parse_time(text: str) -> datetime:
    """A typed date and time. It has no `tzinfo` if the text names no zone. Raises ValueError with the fix."""
    if not (found := _TYPED.fullmatch(text.strip())):
        raise ValueError(f"it needs a date, year first, and a time on the 24-hour clock. {_EXAMPLE}")
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    if not 1970 < year < 9000:
        raise ValueError(f"the year {year} is out of range. {_EXAMPLE}")
    zone = _zone(found[8]) if found[8] else None
    try:
        moment = datetime(year, month, day, hour, minute, second, int((found[7] or "").ljust(6, "0")), zone)
    except ValueError as error:
        raise ValueError(f"there is no such time: {error}. {_EXAMPLE}") from None
    if moment.timestamp() != moment.replace(fold=1).timestamp():
        raise ValueError("the clocks change in that hour, so it is not one moment. Give an offset, such as +01:00.")
    return moment


def with_offset(moment: datetime) -> datetime:
    """The moment with a fixed offset from UTC: that of its own zone, or else this machine's."""
    return datetime.fromisoformat(moment.isoformat()) if moment.tzinfo else moment.astimezone()


def show_time(moment: datetime) -> str:
    """A moment as `2027-02-05 23:59 +01:00`, with its seconds if it has any. `parse_time` reads it back."""
    clock = f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    return f"{clock} {moment.isoformat()[-6:] if moment.utcoffset() else 'UTC'}"


def show_moment(moment: datetime) -> str:
    """A moment that the program noted, to the second and in this machine's zone."""
    return show_time(moment.astimezone().replace(microsecond=0))


def iso_time(moment: datetime | None) -> str | None:
    """A moment as JSON gives it: ISO 8601 with its offset."""
    return moment.isoformat() if moment else None


def _zone(text: str) -> tzinfo | None:
    if offset := re.fullmatch(r"(?i:UTC|GMT)?([-+])([01]?\d)(?::?([0-5]\d))?", text):
        return datetime.strptime(f"{offset[1]}{offset[2]:0>2}{offset[3] or '00'}", "%z").tzinfo
    names = {name.casefold(): name for name in available_timezones() if "/" in name} | {"z": "UTC", "utc": "UTC"}
    if name := (names | {"gmt": "UTC"}).get(text.casefold()):
        return ZoneInfo(name)
    # An abbreviation is refused: CST names three zones, and people write EST in summer too.
    advice = suggestion(text, sorted(names.values())) if "/" in text else _EXAMPLE
    raise ValueError(f"'{text}' is not an offset or the full name of a time zone. {advice}")
