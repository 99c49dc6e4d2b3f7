"""What the web process and the background processes tell each other."""

import gzip
import hashlib
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from arena.site.routes import Page, Site


class Activity(StrEnum):
    """What a background process can be doing, in the words of the organiser's page."""

    STARTING = "Starting"
    RESTARTING = "Restarting"
    IDLE = "Idle"
    RETRYING = "Waiting to try again"
    CHECKING = "Checking"
    PLANNING = "Planning games"
    PLAYING = "Playing"
    CHALLENGES = "Playing challenges"
    LUCK = "Working out luck"
    PUBLISHING = "Working out the standings"


class Health(NamedTuple):
    """What a process is doing. With a `problem` it cannot do its job."""

    activity: Activity
    detail: str = ""
    problem: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def is_playing_rated_games(self) -> bool:
        return self.activity in (Activity.PLANNING, Activity.PLAYING)

    @property
    def is_good(self) -> bool:
        """Whether the process is doing its job."""
        return not self.problem and self.activity is not Activity.STARTING


@dataclass(frozen=True)
class ContestChanged:
    """The files in force, or the bots in the submissions folder, changed at this moment."""

    at: datetime


@dataclass(frozen=True)
class LuckKnown:
    """The runner has worked out the luck of every game."""


@dataclass(frozen=True)
class UploadsStoredQuestion:
    """The runner asks for an `UploadsStored`, before it takes a deadline to have passed."""


@dataclass(frozen=True)
class UploadsStored:
    """Every upload that had arrived by this moment is in the store. Later ones may still be waiting for a thread."""

    until: datetime


class Body(NamedTuple):
    """A public page, ready to send."""

    plain: bytes
    compressed: bytes
    content_type: str
    tag: str

    @classmethod
    def of(cls, page: Page) -> "Body":
        plain = page.text.encode(errors="replace")
        return cls(plain, gzip.compress(plain, 3), page.content_type, f'W/"{hashlib.sha256(plain).hexdigest()[:24]}"')


class Publication(NamedTuple):
    """The site as the results stood at one moment, with those of its files that are slow to write."""

    site: Site
    files: dict[str, Body]
