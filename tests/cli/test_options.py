import pytest

from arena.cli.options import seconds_in
from arena.errors import UsageError

DURATIONS = {
    90: ["90", "90s", " 90 Seconds ", "1m30", "1.5 min"],
    2700: ["45m", "45 minutes", "0.75h"],
    5400: ["1h30", "1h30m", "1 hr 30", "1 hour 30 mins"],
    5415: ["1h30m15"],
    129_600: ["1d12", "1.5 days"],
}


@pytest.mark.parametrize(("text", "seconds"), [(text, key) for key, texts in DURATIONS.items() for text in texts])
def test_durations(text, seconds):
    assert seconds_in(text) == seconds


@pytest.mark.parametrize("text", ["", "soon", "5ms", "1:30", "-5", "1 30", "1s" * 50 + "?"])
def test_what_is_not_a_duration_is_refused(text):
    with pytest.raises(UsageError, match="like 90s"):
        seconds_in(text)
