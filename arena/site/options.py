"""What the organiser, or a server, can choose about the site."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.errors import UsageError


@dataclass(frozen=True, slots=True)
class Choices:
    """What to publish. `games` is how many replays to choose from each tournament."""

    title: str
    games: int
    tournament: str | None = None
    anonymous: bool = False
    show_stderr: bool = False
    gauntlet_games: bool = False
    grades: bool = False  # show a class every row of a gauntlet

    def __post_init__(self) -> None:
        if self.anonymous and self.show_stderr:
            raise UsageError("--anonymous cannot go with --show-stderr, since a bot's output may name its author.")


class HeaderLink(NamedTuple):
    """A link in the header of every page. Its `url` is used as it is."""

    text: str
    url: str


@dataclass(frozen=True, slots=True)
class Hosting:
    """What a live server adds to the pages. It may differ from one request to the next."""

    links: tuple[HeaderLink, ...] = ()
    announcements: tuple[str, ...] = ()  # in Markdown, shown above every page but a replay
    upload_url: str | None = None  # where the page on how to enter sends an entrant
    refresh_seconds: float = 15  # how often an open page fetches its standings again; 0 for never
