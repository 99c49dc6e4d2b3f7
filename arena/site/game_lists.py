"""A bot's games as a list that can be narrowed, and what a page says of each game."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlencode

from arena.model.entrant import HandIn
from arena.model.match import game_id
from arena.model.record import StoredGame
from arena.site.content import TournamentContent
from arena.site.privacy import Privacy
from arena.store import Store

GAMES_PER_PAGE = 60
KINDS_OF_GAME = {"lost": "Games that it lost", "faults": "Games with its faults"}


class GameListFilter(NamedTuple):
    """Which of a bot's games to list. By default, all of them."""

    only: str = ""  # a key of KINDS_OF_GAME
    opponent: str = ""
    version: int = 0

    @classmethod
    def of(cls, query: Mapping[str, Any]) -> "GameListFilter":
        """The filter that an address's query asks for. A value that makes no sense is ignored."""
        only = query.get("only", "")
        if only not in KINDS_OF_GAME:
            only = ""
        return cls(only, query.get("opponent", ""), whole_number(query, "version"))

    @property
    def query(self) -> str:
        """This filter as the query of an address."""
        return urlencode({name: value for name, value in self._asdict().items() if value})


class ListedGame(NamedTuple):
    """A game as it is published. `versions` go by seat, with 0 for one that is not known."""

    game: StoredGame
    versions: list[int]
    played_at: datetime | None
    counts: bool  # towards the standings


class GamePage(NamedTuple):
    """One page of a list, and what the list can be narrowed to."""

    games: list[ListedGame]
    wanted: GameListFilter
    number: int
    has_more: bool
    versions: list[int]
    opponents: dict[str, str]  # labels by name


def whole_number(query: Mapping[str, Any], name: str) -> int:
    """The number that a query has under this name. 0 if the value is missing, too long or not a whole number."""
    text = query.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 9 else 0


class GameLists:
    """Lists games as a site may show them. `versions` are those of each bot, by its published name."""

    def __init__(
        self, privacy: Privacy, versions: Mapping[str, Sequence[HandIn]], stored_names: Mapping[str, str]
    ) -> None:
        self._privacy = privacy
        self._versions = versions
        self._stored_names = stored_names

    def listed(self, content: TournamentContent, game: StoredGame, counts: bool, is_own: bool = False) -> ListedGame:
        """A published game with its bots' versions, and with its time if the viewer may know that."""
        versions = [self._version_number(game, seat) for seat in range(len(game.bots))]
        played_at = game.played_at if is_own or content.may_tell_time_of(game) else None
        return ListedGame(game, versions, played_at, counts)

    def page(
        self, store: Store, content: TournamentContent, bot: str, wanted: GameListFilter, number: int, is_own: bool
    ) -> GamePage:
        """A page of a bot's games, counted from 1. `is_own` says that the list is for the bot's own entrant."""
        games = self._games(store, content, bot, wanted, is_own)
        matching = (listed for listed in games if _matches_filter(listed, bot, wanted))
        start = (number - 1) * GAMES_PER_PAGE
        page_and_one_more = list(islice(matching, start, start + GAMES_PER_PAGE + 1))
        versions = [
            version.number for version in self._versions.get(bot, ()) if is_own or content.standings.rating_of(version)
        ]
        by_label = sorted(content.labels, key=lambda name: content.labels[name].casefold())
        return GamePage(
            games=page_and_one_more[:GAMES_PER_PAGE],
            wanted=wanted,
            number=number,
            has_more=len(page_and_one_more) > GAMES_PER_PAGE,
            versions=versions,
            opponents={name: content.labels[name] for name in by_label if name != bot},
        )

    def _games(
        self, store: Store, content: TournamentContent, bot: str, wanted: GameListFilter, is_own: bool
    ) -> Iterator[ListedGame]:
        """Yield a bot's games with the wanted opponent, or with any.

        The games that count come first, from the latest match backwards. Superseded games follow.
        """
        tournament = content.standings.tournament
        required_bots = {bot, wanted.opponent} if wanted.opponent else {bot}
        matches = [match for match in tournament.schedule if required_bots.issubset(match.names)]
        for match in reversed(self._privacy.public_schedule(store, replace(tournament, schedule=matches))):
            for number in self._privacy.public_numbers(store, match.id, len(match.bots)):
                if number < match.games:
                    game = self._privacy.game(store.games.find(game_id(match.id, number)))
                    yield self.listed(content, game, counts=True, is_own=is_own)
        if self._privacy.choices.anonymous or bot not in self._stored_names:
            return  # the order of play would give the order of names away
        listed_match_ids = {match.id for match in matches}
        for stored in store.games.of_entrant(tournament.name, self._stored_names[bot], listed_match_ids):
            game = self._privacy.game(stored)
            may_be_listed = content.shows(stored, game.bots) and (is_own or content.may_tell_time_of(game))
            if may_be_listed and required_bots.issubset(game.bots):
                yield self.listed(content, game, counts=False, is_own=is_own)

    def _version_number(self, game: StoredGame, seat: int) -> int:
        """The number of the version that played in a seat, or 0 if no version has the seat's files.

        Of several versions with those files, it is the latest that had come by the time of the game, or else the first.
        """
        versions = self._versions.get(game.bots[seat], ())
        with_same_files = [version for version in versions if version.bot.hash == game.hashes[seat]]
        if not with_same_files:
            return 0
        # A version that came within the same second as the game counts as having come before it.
        cutoff = game.played_at.replace(microsecond=999_999) if game.played_at else None
        in_time = [version.number for version in with_same_files if version.came_by(cutoff)]
        return max(in_time, default=with_same_files[0].number)


def _matches_filter(listed: ListedGame, bot: str, wanted: GameListFilter) -> bool:
    """Whether a game is of the wanted version and kind. The opponent has been checked already."""
    record = listed.game.record
    seat = listed.game.bots.index(bot)
    if wanted.version and wanted.version != listed.versions[seat]:
        return False
    if wanted.only == "faults":
        return any(listed.game.bots[fault.seat] == bot for fault in record.faults)
    if wanted.only == "lost":
        return not record.stats[seat].won
    return True
