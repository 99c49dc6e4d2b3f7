"""What is known of a tournament's games so far, kept in memory so that a format can ask often."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arena.model.bot import Bot
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store

if TYPE_CHECKING:
    from arena.rating import Ratings


class StoredProgress:
    """Answers a format's questions from the store. A finished match is read only once."""

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.held: dict[Bot, str] = {}
        self._games = store.games
        self._tournament = tournament
        self._finished: set[str] = set()
        self._rank_sums: dict[tuple[str, bool], Sequence[int] | None] = {}
        self._rated_matches = 0
        self._outcomes: list[tuple[Any, ...]] = []

    def stored(self, match: ScheduledMatch) -> int:
        if match.id in self._finished:
            return match.games
        if (stored := self._games.count(match)) == match.games:
            self._finished.add(match.id)
        return stored

    def rank_sums(self, match: ScheduledMatch, before_rejudging: bool = False) -> Sequence[int] | None:
        key = match.id, before_rejudging
        self._rank_sums[key] = self._rank_sums.get(key) or self._games.rank_sums(match, before_rejudging)
        return self._rank_sums[key]

    def ratings(self) -> "Ratings":
        """Call it only while no scheduled match has games left to play."""
        import numpy as np  # slow to import, and not needed by a run that never asks

        from arena.rating import Results, rate
        from arena.store.columns import game_columns

        players, schedule = self._tournament.players, self._tournament.schedule
        for games in game_columns(self._games, schedule[self._rated_matches :], players):
            self._outcomes.append((games.seated, games.stats.rank.astype(np.int8), games.deal))
        self._rated_matches = len(schedule)
        by_seat = np.empty((0, self._tournament.settings.seats), np.int8)
        columns = zip((by_seat, by_seat, np.empty(0, np.int64)), *self._outcomes, strict=True)
        return rate(Results(len(players), *map(np.concatenate, columns)))
