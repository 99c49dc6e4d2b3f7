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
_SAMPLE = 10  # games
# A version is slow if it needs both this long for a game, and so many times as long as the median version does.
_SLOW_SECONDS = 0.1
_SLOW_FACTOR = 4


def recent_use(store: Store) -> defaultdict[str, float]:
    """The seconds that each entrant's bots have been charged in the latest games, of any tournament."""
    return defaultdict(float, store.games.seconds_used(since=times.now() - _LATELY, most_games=_MOST_RECENT_GAMES))


class Paces:
    """How long each version takes for a game of one tournament, going by its latest games there."""

    def __init__(self) -> None:
        self._games: dict[tuple[str, str], int] = {}
        self._thinking: dict[tuple[str, str], float] = {}
        self._starting: dict[tuple[str, str], float] = {}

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
                if records := list(store.games.records(match.id, range(_SAMPLE))):
                    self.note_games(match, records)
                    unknown -= versions

    def note_games(self, match: ScheduledMatch, records: Sequence[Record]) -> None:
        """Learn from more games."""
        for record in records[-_SAMPLE:]:
            for bot, stats in zip(record.seating, record.stats, strict=True):
                version = _version(match.bots[bot])
                games = self._games[version] = min(self._games.get(version, 0) + 1, _SAMPLE)
                mean = self._thinking.get(version, 0)
                self._thinking[version] = mean + (stats.total_us / 1e6 - mean) / games

    def note_startup(self, bot: Bot, seconds: float) -> None:
        """Learn how long a version takes to start."""
        self._starting[_version(bot)] = seconds

    def seconds(self, bot: Bot, games: int) -> float:
        """How long a version should take for a batch of so many games. What is not known yet counts as nothing."""
        version = _version(bot)
        return self._starting.get(version, 0) + games * self._thinking.get(version, 0)

    def slow_among(self, bots: Collection[Bot], games_per_batch: int) -> set[Bot]:
        """The versions that are far slower than most."""
        known = {bot: seconds / games_per_batch for bot in bots if (seconds := self.seconds(bot, games_per_batch))}
        limit = max(_SLOW_SECONDS, _SLOW_FACTOR * statistics.median_low(known.values() or [0]))
        return {bot for bot, seconds in known.items() if seconds > limit}


def _version(bot: Bot) -> tuple[str, str]:
    """A version, whatever its deal set."""
    return bot.name, bot.hash
