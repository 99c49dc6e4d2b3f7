"""What is known of a tournament's games so far, kept in memory so that a format can ask often."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from arena.model.bot import Bot
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store
from arena.store.match_cache import PackedResults
from arena.tournament.batches import games_per_batch
from arena.tournament.formats import format_of
from arena.tournament.time_used import Paces

if TYPE_CHECKING:
    from arena.rating import Ratings


def is_over(store: Store, tournament: Tournament) -> bool:
    """Whether a tournament has come to an end, so that a change of bots would alter a finished result."""
    return not format_of(tournament).keeps_games and store.is_complete(tournament)


class StoredProgress:
    """Answers a format's questions from the store. A finished match is read only once."""

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.held: dict[Bot, str] = {}
        self.paces = Paces()
        self._games = store.games
        self._tournament = tournament
        self._field = list(tournament.bots.values())
        self._finished: set[str] = set()
        self._rank_sums: dict[tuple[str, bool], Sequence[int] | None] = {}
        self._results: PackedResults = {}

    def stored(self, match: ScheduledMatch) -> int:
        if match.id in self._finished:
            return match.games
        return self.count_stored([match])[0]

    def count_stored(self, matches: Sequence[ScheduledMatch]) -> list[int]:
        """How many games each of these matches has. Counting many at once is far quicker than one by one."""
        to_count = [match for match in matches if match.id not in self._finished]
        counts = {match.id: games for match, games in zip(to_count, self._games.counts(to_count), strict=True)}
        self._finished.update(match.id for match in to_count if counts[match.id] == match.games)
        return [counts.get(match.id, match.games) for match in matches]

    def rank_sums(self, match: ScheduledMatch, before_rejudging: bool = False) -> Sequence[int] | None:
        key = match.id, before_rejudging
        if not self._rank_sums.get(key):  # an unfinished match has None, and is read again
            self._rank_sums[key] = self._games.rank_sums(match, before_rejudging)
        return self._rank_sums[key]

    def slow_bots(self) -> set[Bot]:
        settings = self._tournament.settings
        return self.paces.slow_among(self._field, games_per_batch(settings.games, settings.seats))

    def ratings(self, matches: Sequence[ScheduledMatch]) -> "Ratings":
        from arena.rating import Results, rate  # numpy is slow to import, and not needed by a run that never asks
        from arena.store.columns import game_results

        scheduled_bots = [bot for match in matches for bot in match.bots]
        bots = list(dict.fromkeys(self._field + scheduled_bots))  # each once, with the field first
        games = game_results(self._games, matches, bots, self._tournament.settings.seats, self._results)
        return rate(Results(len(bots), games.seated, games.rank, games.deal))
