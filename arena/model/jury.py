"""What the organiser has decided about a contest, as its jury."""

from datetime import datetime
from typing import Literal, NamedTuple

Action = Literal["freeze", "unfreeze", "extension", "disqualify", "reinstate", "rejudge"]


class JuryAct(NamedTuple):
    """One entry of the jury's log."""

    at: datetime
    action: Action
    tournament: str | None  # None: every tournament
    bot: str | None
    reason: str  # in the organiser's own words
    games: int = 0  # how many were played again
