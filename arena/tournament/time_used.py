"""The time that bots use: how long each version takes for a game, and how much each entrant has had lately."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

from arena import times
from arena.errors import DamagedDataError
from arena.model.bot import Bot
from arena.model.record import Record
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store

_LATELY = timedelta(hours=1)
_MOST_RECENT_GAMES = 20_000
_SAMPLE_GAMES = 10
# A version is slow if it needs both this long for a game, and so many times as long as the median version does.
_SLOW_SECONDS = 0.1
_SLOW_FACTOR = 4

_Version = tuple[str, str]  # a bot's name and hash


def recent_use(store: Store) -> defaultdict[str, float]:
    """The seconds that each entrant's bots have been charged in the latest games, of any tournament."""
    return defaultdict(float, store.games.seconds_used(since=times.now() - _LATELY, most_games=_MOST_RECENT_GAMES))


class Paces:
    """How long each version takes for a game of one tournament, going by its latest games there."""

    def __init__(self) -> None:
        self._games_in_mean: dict[_Version, int] = {}
        self._game_seconds: dict[_Version, float] = {}
        self._startup_seconds: dict[_Version, float] = {}

    def read_stored(self, store: Store, stored: Tournament, bots: Iterable[Bot]) -> None:
        """Learn from the last stored match of each of these versions."""
        unknown = set(map(_version, bots))
        for match in reversed(stored.schedule):
            if not unknown:
                return
            versions = set(map(_version, match.bots))
            if unknown.isdisjoint(versions):
                continue
            with suppress(DamagedDataError):  # this only decides who plays first
                if records := list(store.games.records(match.id, range(_SAMPLE_GAMES))):
                    self.note_games(match, records)
                    unknown -= versions

    def note_games(self, match: ScheduledMatch, records: Sequence[Record]) -> None:
        """Update each version's mean time for a game. After `_SAMPLE_GAMES` games, older ones count less and less."""
        for record in records[-_SAMPLE_GAMES:]:
            for bot_index, stats in zip(record.seating, record.stats, strict=True):
                version = _version(match.bots[bot_index])
                games = min(self._games_in_mean.get(version, 0) + 1, _SAMPLE_GAMES)
                self._games_in_mean[version] = games
                mean = self._game_seconds.get(version, 0)
                self._game_seconds[version] = mean + (stats.total_us / 1e6 - mean) / games

    def note_startup(self, bot: Bot, seconds: float) -> None:
        """Learn how long a version takes to start."""
        self._startup_seconds[_version(bot)] = seconds

    def seconds(self, bot: Bot, games: int) -> float:
        """How long a version should take for a batch of so many games. What is not known yet counts as nothing."""
        version = _version(bot)
        return self._startup_seconds.get(version, 0) + games * self._game_seconds.get(version, 0)

    def slow_among(self, bots: Collection[Bot], games_per_batch: int) -> set[Bot]:
        """The versions that are far slower than most."""
        seconds_per_game = {}
        for bot in bots:
            if batch_seconds := self.seconds(bot, games_per_batch):
                seconds_per_game[bot] = batch_seconds / games_per_batch
        if not seconds_per_game:
            return set()
        limit = max(_SLOW_SECONDS, _SLOW_FACTOR * statistics.median_low(seconds_per_game.values()))
        return {bot for bot, seconds in seconds_per_game.items() if seconds > limit}


def _version(bot: Bot) -> _Version:
    """A version, whatever its deal set."""
    return bot.name, bot.hash
