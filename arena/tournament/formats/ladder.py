"""The ladder: each new version is owed a fixed number of games, and every game is kept permanently."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from arena.model.bot import Bot
from arena.model.tournament import ScheduledMatch, Tournament
from arena.text import count
from arena.tournament.formats.base import Format, Progress, Shortfall

if TYPE_CHECKING:
    from arena.tournament.formats.ladder_pairing import Pairer

DEFAULT_GAMES_PER_BOT = 1000
EXTRA_SHARE = 0.25
"""Each version also adds this share of `games_per_bot` to a pool of extra games, which go where ranks are unsure."""

_FEWEST_FOR_A_RANK = 100
_OPPONENTS = 40  # how many matches a new version gets, unless the file gives `games`
_STEPS = 5  # a new version's matches are paired in this many steps, each with better ratings than the last


def default_match_games(games_per_bot: int) -> int:
    """Return a match's length: short enough to meet many opponents, and long enough to be worth starting the bots."""
    games = max(games_per_bot // _OPPONENTS, 10)
    quarter = math.ceil(games_per_bot / 4)
    return min(games, 100, quarter)


class Ladder(Format):
    """A ladder. Each version is rated as a player of its own, and only the current versions are paired."""

    title = "Ladder"
    exclusive_keys = ("games_per_bot",)
    is_adaptive = True
    needs_bots_at_start = False
    has_exact_plan = False
    length_key = "games_per_bot"
    keeps_games = True
    plays_newest_first = True
    may_split_batches = True

    def __init__(self, tournament: Tournament) -> None:
        super().__init__(tournament)
        # The settled matches are those at the start of the schedule that are all finished or stopped.
        self._settled_matches = 0
        self._settled_games: Counter[Bot] = Counter()
        self._settled_extra_games = 0

        self._unfinished: list[ScheduledMatch] = []
        self._scanned_for_unfinished = 0  # how much of the schedule `_unfinished` covers
        self._field_matches: list[ScheduledMatch] = []  # the matches that have a version of the present field
        self._scanned_for_field = 0  # how much of the schedule `_field_matches` covers
        self._delayed_games: Counter[Bot] = Counter()  # the games that quick versions have yet to play with slow ones

    def schedule_key(self) -> str:
        parts = (self.factory.salt[:16], str(self.settings.seats), self.tournament.deal_set)
        return "-".join(part for part in parts if part)

    def games_for_a_rank(self) -> int:
        return min(self._games_per_bot, max(_FEWEST_FOR_A_RANK, self._games_per_bot // 2))

    def extend(self, results: Progress) -> None:
        """Schedule the games that are owed, and extra games once those are played.

        Quick versions are paired among themselves, and never wait for the match of a slow version.
        """
        available = [bot for bot in self._current_versions() if bot not in results.held]
        self._scan_schedule(set(available), results)
        slow = results.slow_bots().intersection(available)
        if len(available) - len(slow) < self.settings.seats:  # too few are quick to play among themselves
            slow = set()
        slow_matches = [match for match in self._unfinished if not slow.isdisjoint(match.bots)]
        self._delayed_games = _count_delayed_games(slow_matches, slow, results)

        if len(available) >= self.settings.seats:
            matches_before = len(self.tournament.schedule)
            quick_bots = [bot for bot in available if bot not in slow]
            slow_bots = [bot for bot in available if bot in slow]
            has_quick_matches = len(slow_matches) < len(self._unfinished)
            self._pair_owed(quick_bots, quick_bots, results, is_waiting=has_quick_matches)
            self._pair_owed(slow_bots, available, results, is_waiting=bool(slow_matches))
            has_new_matches = len(self.tournament.schedule) > matches_before
            if not self._unfinished and not has_new_matches:
                self._pair_extra(available, results)
        self.tournament.planned_matches = self.count_matches()

    def _pair_owed(self, bots: Sequence[Bot], opponents: Sequence[Bot], results: Progress, is_waiting: bool) -> None:
        """Schedule a step of the games that these bots are owed, unless they are waiting for earlier results."""
        if not bots:
            return
        games = self._games_by_version()
        owed = self._owed_matches()
        due = [bot for bot in bots if owed[bot]]
        if is_waiting:
            # A new version does not wait for the matches of others. Its first opponents are drawn by lot.
            due = [bot for bot in due if not games[bot]]
        if due:
            pairer = self._pairer(opponents, results, by_ratings=any(games[bot] for bot in due))
            this_step = {bot: min(owed[bot], self._matches_per_step) for bot in due}
            self._add_matches(pairer.owed_matches(this_step))

    def _pair_extra(self, bots: Sequence[Bot], results: Progress) -> None:
        """Schedule a step of the extra matches, if any are left."""
        step = max(self._matches_per_step, len(bots) // 4)
        matches = min(self._extra_matches_left(), step)
        if matches:
            pairer = self._pairer(bots, results, by_ratings=True)
            self._add_matches(pairer.extra_matches(matches), extra=True)

    def _pairer(self, bots: Sequence[Bot], results: Progress, by_ratings: bool) -> "Pairer":
        """Return a pairer for these bots, which knows only the matches that have a version of the present field.

        Matches between earlier versions tell little of the current versions, and would make pairing ever slower.
        """
        from arena.tournament.formats.ladder_pairing import Pairer  # numpy is slow to import

        schedule = self.tournament.schedule
        field = set(self.tournament.bots.values())
        for match in schedule[self._scanned_for_field :]:
            if not field.isdisjoint(match.bots):
                self._field_matches.append(match)
        self._scanned_for_field = len(schedule)
        ratings = None
        if by_ratings:
            just_added = schedule[self._scanned_for_unfinished :]
            unfinished_ids = {match.id for match in (*self._unfinished, *just_added)}
            ratings = results.ratings([match for match in self._field_matches if match.id not in unfinished_ids])
        meetings = Counter(match.bots for match in self._field_matches)
        return Pairer(self.tournament, bots, meetings, ratings, seed=int(self.factory.salt, 16))

    def count_matches(self) -> int:
        scheduled = len(self.tournament.schedule)
        if self.shortfall():
            return scheduled
        owed = self._owed_matches().values()
        # At best, every seat goes to a version that is owed a match. But a version has only one seat in each.
        if_tables_are_shared = math.ceil(sum(owed) / self.settings.seats)
        most_owed = max(owed, default=0)
        return scheduled + max(if_tables_are_shared, most_owed) + self._extra_matches_left()

    def describe(self) -> str:
        return f"ladder, {self._describe_field()}, {count(self._games_per_bot, 'game')} for each new version"

    def shortfall(self) -> Shortfall | None:
        return self._shortfall_with(len(self._current_versions()))

    def schedule_problems(self, results: Progress) -> Iterator[str]:
        """Check that no match was dropped, and none added beyond the plan. A ladder's pairings are not made again."""
        meetings: Counter[tuple[Bot, ...]] = Counter()
        for match in self.tournament.schedule:
            if match.meeting != meetings[match.bots]:
                yield f"an earlier match between the bots of match {match.id} is missing from its schedule"
            meetings[match.bots] = match.meeting + 1
            if match.stopped_after is not None and results.stored(match) != match.stopped_after:
                yield f"match {match.id} does not have the {count(match.stopped_after, 'game')} that it stopped at"
        if self.tournament.planned_matches < len(self.tournament.schedule):
            yield "its schedule is longer than its plan"

    @property
    def _games_per_bot(self) -> int:
        return self.settings.games_per_bot or DEFAULT_GAMES_PER_BOT

    @property
    def _matches_per_step(self) -> int:
        """How many matches a version is given at a time."""
        return math.ceil(self._games_per_bot / self.settings.games / _STEPS)

    def _current_versions(self) -> list[Bot]:
        """Return the versions that get games."""
        tournament = self.tournament
        extended = tournament.frozen.open_extensions if tournament.frozen else ()
        # Practice games beside the deciding games would count for the opponents.
        practising = {name for name in extended if tournament.is_practice(name)}
        resting = practising.union(tournament.disqualified)
        return [bot for name, bot in tournament.bots.items() if name not in resting]

    def _scan_schedule(self, available: set[Bot], results: Progress) -> None:
        """Stop each unfinished match in which a bot can no longer play, and list the others in `_unfinished`.

        The matches before the first that is still being played become settled.
        """
        schedule = self.tournament.schedule
        self._unfinished = []
        self._scanned_for_unfinished = len(schedule)
        for position in range(self._settled_matches, len(schedule)):
            match = schedule[position]
            stored = results.stored(match)
            if stored < match.planned_games:
                if available.issuperset(match.bots):
                    self._unfinished.append(match)
                elif match.stopped_after is None:
                    schedule[position] = match._replace(stopped_after=stored)
            if not self._unfinished:
                self._settle(schedule[position])

    def _settle(self, match: ScheduledMatch) -> None:
        """Add the next match of the schedule to the sums of the settled matches."""
        games = match.planned_games
        self._settled_matches += 1
        if match.extra:
            self._settled_extra_games += games
        for bot in match.bots:
            self._settled_games[bot] += games

    def _games_by_version(self) -> Counter[Bot]:
        """Return how many games the schedule has for each version, played or not."""
        games = self._settled_games.copy()
        for match in self.tournament.schedule[self._settled_matches :]:
            for bot in match.bots:
                games[bot] += match.planned_games
        return games

    def _owed_matches(self) -> dict[Bot, int]:
        """Return how many more matches each current version is owed. Games that wait for a slow bot are owed still."""
        games = self._games_by_version()
        games.subtract(self._delayed_games)
        owed = {}
        for bot in self._current_versions():
            games_owed = max(0, self._games_per_bot - games[bot])
            owed[bot] = math.ceil(games_owed / self.settings.games)
        return owed

    def _extra_matches_left(self) -> int:
        """Return how many more matches the pool of extra games has room for."""
        versions = {*self._games_by_version(), *self._current_versions()}
        pool = len(versions) * self._games_per_bot * EXTRA_SHARE
        games_left = pool - self._extra_games_scheduled()
        return max(0, int(games_left // self.settings.games))

    def _extra_games_scheduled(self) -> int:
        unsettled = self.tournament.schedule[self._settled_matches :]
        return self._settled_extra_games + sum(match.planned_games for match in unsettled if match.extra)


def _count_delayed_games(slow_matches: Sequence[ScheduledMatch], slow: set[Bot], results: Progress) -> Counter[Bot]:
    """Return how many games of these matches each quick version has yet to play."""
    delayed: Counter[Bot] = Counter()
    for match in slow_matches:
        games_left = match.games - results.stored(match)
        for bot in set(match.bots) - slow:
            delayed[bot] += games_left
    return delayed
