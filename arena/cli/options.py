"""The options that several commands share."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS
from arena.sandbox.trust import is_trusted

if TYPE_CHECKING:
    from arena.model.tournament import Tournament
    from arena.store import Store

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
# For commands that run only the bots that the user names. After `arena trust`, the flag is always on.
OwnBotsNoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help=_NO_SANDBOX, callback=lambda is_given: is_given or is_trusted())
]
Insecure = Annotated[
    bool, typer.Option("--insecure", help="Let secrets cross the network unencrypted. Only on one that you trust.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Games at once.  [default: one for each core]")
]
ResultsBesideContest = Annotated[
    Path | None,
    typer.Option("--results", metavar="DIR", help="The results folder.  [default: beside the tournament file]"),
]
ContestFile = Annotated[
    Path | None,
    typer.Option("--contest", metavar="FILE", help="Use the rules, limits and sandbox of a tournament file."),
]

_SECONDS_IN_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_NEXT_SMALLER_UNIT = {"d": "h", "h": "m", "m": "s", "s": "s"}
# A unit is a letter or a word, such as `m`, `min` or `minutes`. The last number may have none.
_NUMBER_AND_UNIT = r"(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|$)\s*"


def find_entrant(store: "Store", typed: str, tournaments: "Iterable[Tournament]") -> str:
    """Read a typed name or label as that of an entrant, or of any bot in these tournaments. Raises UsageError."""
    from arena.tournament.lookup import entrant_named

    labels = {}
    for tournament in tournaments:
        for participant in tournament.participants:
            labels[participant.bot.name] = participant.label
    return entrant_named(store, typed, also=labels)


def results_beside(contest: Path) -> Path:
    """The default results folder of a tournament file. `contest` is the file, or the folder that holds it."""
    folder = contest if contest.is_dir() else contest.parent
    return folder / DEFAULT_RESULTS


def time_received(typed: str | None) -> datetime | None:
    """Read the time given with --received."""
    from arena import times

    if not typed:
        return None
    try:
        time = times.with_offset(times.parse_time(typed))
    except ValueError as error:
        raise UsageError(f"--received: {error}") from None
    if time > times.now():
        raise UsageError(f"--received: {times.show_time(time)} is in the future. Check its date and its time zone.")
    return time


def seconds_in(duration: str) -> float:
    """Read a duration such as `90`, `90s`, `45m`, `2h` or `1h30m` as seconds.

    A last number with no unit is in the next smaller unit, as people say it: `1h30` is 90 minutes.
    """
    text = duration.strip().lower()
    if len(text) > 100 or not re.fullmatch(f"(?:{_NUMBER_AND_UNIT})+", text):
        raise UsageError(f"--max-time: '{duration}' is not a length of time. Write it like 90s, 45m, 2h or 1h30m.")
    seconds = 0.0
    unit = "s"
    for number, word in re.findall(_NUMBER_AND_UNIT, text):
        unit = word[:1] or _NEXT_SMALLER_UNIT[unit]
        seconds += float(number) * _SECONDS_IN_UNIT[unit]
    return seconds
