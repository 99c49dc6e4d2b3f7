from datetime import UTC, datetime

import pytest

from arena.times import parse_time, show_time, with_offset

MOMENT = datetime(2027, 2, 5, 22, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *(f"2027-02-05 23:59 {zone}" for zone in ("+01:00", "+0100", "+1", "UTC+1", "Europe/Berlin", "europe/berlin")),
        *("2027-02-05T22:59:00Z", "2027-2-5  22:59 utc", "2027/02/05, 17:59 -05:00", "2027-02-06T04:29:00.0+05:30"),
    ],
)
def test_ways_to_type_one_moment(text):
    assert parse_time(text) == MOMENT == parse_time(show_time(with_offset(parse_time(text))))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2027-02-05", "needs a date, year first, and a time"),
        ("05/02/2027 23:59", "year first"),
        ("2027-02-30 23:59", "day is out of range"),
        ("2027-02-05 24:00", "hour must be"),
        ("2027-02-05 11:59 pm", "not an offset"),
        ("2027-02-05 23:59 CST", "not an offset or the full name"),
        ("2027-02-05 23:59 Europe/Berln", "Did you mean 'Europe/Berlin'"),
        ("2027-02-05 23:59 ../../etc/passwd", "not an offset"),
        ("2027-03-28 02:30 Europe/Berlin", "the clocks change"),
        ("2027-10-31 02:30 Europe/Berlin", "the clocks change"),
        ("0027-02-05 23:59", "out of range"),
    ],
)
def test_a_time_that_is_not_one_moment_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_time(text)
