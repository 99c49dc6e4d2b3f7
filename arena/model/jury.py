"""What the organiser has decided about a contest, as its jury."""

from datetime import datetime
from typing import Literal, NamedTuple

Action = Literal["freeze", "unfreeze", "extension", "lengthen", "disqualify", "reinstate", "rejudge", "release"]


class JuryAct(NamedTuple):
    """One entry of the jury's log."""

    at: datetime
    action: Action
    tournament: str | None  # None: every tournament that is not `spared`, future ones too
    bot: str | None
    reason: str  # in the organiser's own words
    games: int = 0  # how many were played again
    spared: tuple[str, ...] = ()  # the tournaments that were archived at the time
