"""An entrant, its members on the roster, and the bots that it hands in."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from arena.model.bot import Bot

Via = Literal["listed", "placed", "submitted", "uploaded", "returned"]
"""How a hand-in came. In order: listed under `bots`, put in the submissions folder, given to `arena submit`, uploaded,
or made by going back to an earlier version."""

Verdict = Literal["queued", "checking", "accepted", "refused", "withdrawn", "unchecked", "failed"]
"""A `refused` hand-in did not pass the full check, and never plays. Files that were listed or put in place get no such
check: they are `unchecked` until a run needs them, and `failed` if they then do not start."""

WAITING_VERDICTS: tuple[Verdict, ...] = ("queued", "checking")


@dataclass(frozen=True, slots=True)
class Entrant:
    """A person, a team or one of the organiser's bots. Its `name` never changes, and never passes to another."""

    name: str
    label: str
    listed: bool | None = None  # whether it was last seen under `bots`; None if no run has seen it yet
    folder: str | None = None  # the name that its bot last had in the submissions folder
    team: str | None = None  # its team's last name on the roster: "" for one person, None if it was never on one
    number: int | None = None  # its number in a server's addresses; None until someone is given access to it
    own_label: str = ""  # the label that it has chosen for itself on a server
    is_retired: bool = False  # by its own choice, it plays only where the field is frozen
    is_anonymous: bool = False  # its last member has deleted their account, so it is shown as a number


class Membership(NamedTuple):
    """A person on the roster is, or once was, a member of an entrant."""

    key: str  # the person's id or address, or their name if they have neither
    entrant: str
    is_present: bool = True


class Span(NamedTuple):
    """The time between two moments."""

    start: datetime
    end: datetime

    def holds(self, moment: datetime) -> bool:
        """Whether a moment is at or after the start, and before the end."""
        return self.start <= moment < self.end


@dataclass(frozen=True, slots=True)
class HandIn:
    """A bot that an entrant handed in, from its receipt to its verdict. One that has a `number` is a version.

    The bot's hash is empty until its files have been read, and stays so if they cannot be.
    """

    bot: Bot
    received: datetime | None  # None in results that were stored before times were kept
    verdict: Verdict
    via: Via = "placed"
    number: int = 0  # 0 while it waits, and permanently if it is withdrawn or repeats the latest version
    detail: str = ""  # why it was refused or why it failed, with the evidence
    summary: str = ""  # a line on its check's progress, or on what the check found
    late: bool = False  # whether a course site marked it as late
    doubt: Span | None = None  # when it may really have come, if `received` cannot be trusted
    folder: str = ""  # where its files are kept as they came, relative to the results folder
    title: str = ""  # for an upload: its files' names, or the version that it goes back to
    upload_id: int | None = None  # its id in a server's API
    upload_hash: str = ""  # the hash of its files as they came, to tell damage to them from a fault of the bot
    disk_bytes: int = 0  # the space that an upload takes, with its snapshot and its builds
    started: datetime | None = None  # when its check last began
    retry_at: datetime | None = None  # when to check it again, after a failure of the host
    id: int = 0  # the order of storing; 0 until it is stored

    @property
    def name(self) -> str:
        """Its entrant's name."""
        return self.bot.name

    @property
    def is_waiting(self) -> bool:
        """Whether its check is still to come, or under way."""
        return self.verdict in WAITING_VERDICTS

    @property
    def may_play(self) -> bool:
        """Whether the hand-in is a version, and was not refused."""
        return bool(self.number) and self.verdict != "refused"

    def came_by(self, cutoff: datetime | None) -> bool:
        """Whether the hand-in was received in time. It always was if there is no cutoff, or no time of receipt."""
        if cutoff is None or self.received is None:
            return True
        return self.received <= cutoff
