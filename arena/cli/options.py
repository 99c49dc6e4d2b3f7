"""The options that several commands share."""

import re
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from arena.errors import UsageError
from arena.sandbox.trust import is_trusted

_NO_SANDBOX = "Run bots with all your rights. Only for bots you trust."

Bot = Annotated[
    str,
    typer.Argument(metavar="BOT", help="A folder, a source file, an executable or an archive. @REVISION may follow."),
]
Arguments = Annotated[
    str, typer.Option("--args", metavar="ARGS", help="More arguments for the first bot, such as '--wild=9'.")
]
Results = Annotated[Path, typer.Option("--results", metavar="DIR", help="The results folder.")]
OnlyTournament = Annotated[str | None, typer.Option("--tournament", metavar="NAME", help="Only this tournament.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help=_NO_SANDBOX)]
OwnBotsNoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help=_NO_SANDBOX, callback=lambda is_given: is_given or is_trusted())
]
Insecure = Annotated[
    bool, typer.Option("--insecure", help="Let secrets cross the network unencrypted. Only on one that you trust.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Games at once.  [default: one for each core]")
]
OwnResults = Annotated[
    Path | None,
    typer.Option("--results", metavar="DIR", help="The results folder.  [default: beside the tournament file]"),
]
ContestFile = Annotated[
    Path | None,
    typer.Option("--contest", metavar="FILE", help="Use the rules, limits and sandbox of a tournament file."),
]

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_NEXT_SMALLER = {"d": "h", "h": "m", "m": "s", "s": "s"}
_PART = r"(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|$)\s*"


def time_received(typed: str | None) -> datetime | None:
    """Read the time given with --received."""
    from arena import times

    try:
        time = times.with_offset(times.parse_time(typed)) if typed else None
    except ValueError as error:
        raise UsageError(f"--received: {error}") from None
    if time and time > times.now():
        raise UsageError(f"--received: {times.show_time(time)} is in the future. Check its date and its time zone.")
    return time


def seconds_in(duration: str) -> float:
    """Read a duration such as `90`, `90s`, `45m`, `2h` or `1h30m` as seconds.

    A last number with no unit is in the next smaller unit, as people say it: `1h30` is 90 minutes.
    """
    text = duration.strip().lower()
    if len(text) > 100 or not re.fullmatch(f"(?:{_PART})+", text):
        raise UsageError(f"--max-time: '{duration}' is not a length of time. Write it like 90s, 45m, 2h or 1h30m.")
    seconds = 0.0
    unit = "s"
    for number, word in re.findall(_PART, text):
        unit = word[:1] or _NEXT_SMALLER[unit]
        seconds += float(number) * _SECONDS[unit]
    return seconds
