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
        """The filter that an address asks for. What makes no sense is left out."""
        only = query.get("only", "")
        return cls(only if only in KINDS_OF_GAME else "", query.get("opponent", ""), whole_number(query, "version"))

    @property
    def query(self) -> str:
        """The same as part of an address."""
        return urlencode({name: value for name, value in self._asdict().items() if value})


class ListedGame(NamedTuple):
    """A game as it is published. `versions` go by seat, with 0 for one that is not known."""

    game: StoredGame
    versions: list[int]
    played_at: datetime | None
    counts: bool


class GamePage(NamedTuple):
    """One page of a list, and what the list can be narrowed to."""

    games: list[ListedGame]
    wanted: GameListFilter
    number: int
    has_more: bool
    versions: list[int]
    opponents: dict[str, str]  # labels by name


def whole_number(query: Mapping[str, Any], name: str) -> int:
    """A number in an address, or else 0."""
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
        """What is said of a published game."""
        versions = [self._version(game, seat) for seat in range(len(game.bots))]
        played_at = game.played_at if is_own or content.may_tell_time_of(game) else None
        return ListedGame(game, versions, played_at, counts)

    def page(
        self, store: Store, content: TournamentContent, bot: str, wanted: GameListFilter, number: int, is_own: bool
    ) -> GamePage:
        """A page of a bot's games, counted from 1. The latest match is first, and those that do not count are last."""
        games = (each for each in self._games(store, content, bot, wanted, is_own) if _passes(each, bot, wanted))
        found = list(islice(games, (number - 1) * GAMES_PER_PAGE, number * GAMES_PER_PAGE + 1))
        versions = [each.number for each in self._versions.get(bot, ()) if is_own or content.standings.rating_of(each)]
        opponents = sorted(
            (each for each in content.labels.items() if each[0] != bot), key=lambda each: each[1].casefold()
        )
        return GamePage(found[:GAMES_PER_PAGE], wanted, number, len(found) > GAMES_PER_PAGE, versions, dict(opponents))

    def _games(
        self, store: Store, content: TournamentContent, bot: str, wanted: GameListFilter, is_own: bool
    ) -> Iterator[ListedGame]:
        tournament = content.standings.tournament
        seated = {bot, wanted.opponent or bot}
        own = [match for match in tournament.schedule if seated.issubset(match.names)]
        for match in reversed(self._privacy.public_schedule(store, replace(tournament, schedule=own))):
            for number in self._privacy.public_numbers(store, match.id, len(match.bots)):
                if number < match.games:
                    game = self._privacy.game(store.games.find(game_id(match.id, number)))
                    yield self.listed(content, game, True, is_own)
        if self._privacy.choices.anonymous or bot not in self._stored_names:
            return  # the order of play would give the order of names away
        for stored in store.games.of_entrant(tournament.name, self._stored_names[bot], {match.id for match in own}):
            game = self._privacy.game(stored)
            is_known = content.shows(stored, game.bots) and (is_own or content.may_tell_time_of(game))
            if is_known and seated.issubset(game.bots):
                yield self.listed(content, game, False, is_own)

    def _version(self, game: StoredGame, seat: int) -> int:
        """The latest version with the seat's files that had come when the game was played."""
        same = [each for each in self._versions.get(game.bots[seat], ()) if each.bot.hash == game.hashes[seat]]
        in_time = [
            each for each in same if each.came_by(game.played_at and game.played_at.replace(microsecond=999_999))
        ]
        return max((each.number for each in in_time or same[:1]), default=0)


def _passes(listed: ListedGame, bot: str, wanted: GameListFilter) -> bool:
    record = listed.game.record
    seat = listed.game.bots.index(bot)
    if wanted.version not in (0, listed.versions[seat]):
        return False
    if wanted.only == "faults":
        return any(listed.game.bots[fault.seat] == bot for fault in record.faults)
    return not (wanted.only == "lost" and record.stats[seat].won)
