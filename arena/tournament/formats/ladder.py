"""The ladder: each new version is owed a fixed number of games, and every game stays for good."""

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
"""Each version also pays for this share of `games_per_bot`, which is spent where it settles the ranks most."""

_FEWEST_FOR_A_RANK = 100
_OPPONENTS = 40  # how many matches a new version gets, unless the file gives `games`
_STEPS = 5  # a new version's matches are paired in this many steps, each with better ratings than the last


def default_match_games(games_per_bot: int) -> int:
    """The games in each match: few enough to meet many opponents, and enough to be worth starting the bots for."""
    return min(max(games_per_bot // _OPPONENTS, 10), 100, math.ceil(games_per_bot / 4))


class Ladder(Format):
    """Each version is rated as a player of its own. Only the current versions are paired."""

    title = "Ladder"
    own_keys = ("games_per_bot",)
    is_adaptive = True
    needs_its_field = False
    has_exact_plan = False
    length_key = "games_per_bot"
    keeps_games = True
    plays_newest_first = True
    may_split_batches = True

    def __init__(self, tournament: Tournament) -> None:
        super().__init__(tournament)
        # Sums over the start of the schedule, in which every match is finished or stopped.
        self._settled = 0
        self._settled_games: Counter[Bot] = Counter()
        self._settled_extra = 0
        self._examined = 0  # the length of the schedule when its unfinished matches were last listed
        self._unfinished: list[ScheduledMatch] = []
        self._delayed_games: Counter[Bot] = Counter()  # that quick versions have yet to play against slow ones
        self._field_matches: list[ScheduledMatch] = []  # those of the current versions
        self._sorted_out = 0  # how many matches of the schedule have been looked at for that list

    def schedule_key(self) -> str:
        parts = self.factory.salt[:16], str(self.settings.seats), self.tournament.deal_set
        return "-".join(filter(None, parts))

    def games_for_a_rank(self) -> int:
        return min(self._games_per_bot, max(_FEWEST_FOR_A_RANK, self._games_per_bot // 2))

    def extend(self, results: Progress) -> None:
        """Quick versions are paired among themselves, and never wait for a match of a slow one."""
        able = [bot for bot in self._current() if bot not in results.held]
        self._stop_matches_without(set(able), results)
        slow = results.slow_bots().intersection(able)
        if len(able) - len(slow) < self.settings.seats:
            slow = set()
        delayed = [match for match in self._unfinished if not slow.isdisjoint(match.bots)]
        self._delayed_games = Counter()
        for match in delayed:
            self._delayed_games.update(dict.fromkeys(set(match.bots) - slow, match.games - results.stored(match)))

        scheduled = len(self.tournament.schedule)
        if len(able) >= self.settings.seats:
            quick = [bot for bot in able if bot not in slow]
            self._pair_owed(quick, quick, results, is_waiting=len(delayed) < len(self._unfinished))
            self._pair_owed([bot for bot in able if bot in slow], able, results, is_waiting=bool(delayed))
            is_settled = not self._unfinished and len(self.tournament.schedule) == scheduled
            if is_settled and (extra := min(self._extra_matches_left(), max(self._step, len(able) // 4))):
                self._add(self._pairer(able, results, by_ratings=True).extra(extra), extra=True)
        self.tournament.planned_matches = self.count_matches()

    def _pair_owed(self, bots: Sequence[Bot], opponents: Sequence[Bot], results: Progress, is_waiting: bool) -> None:
        """Schedule a step of the games that these bots are owed, unless they are waiting for earlier results."""
        if not bots:
            return
        games = self._games_by_version()
        owed = self._owed()
        # A new version does not wait for the matches of others. Its first opponents are drawn by lot.
        if due := [bot for bot in bots if owed[bot] and not (is_waiting and games[bot])]:
            pairer = self._pairer(opponents, results, by_ratings=any(games[bot] for bot in due))
            self._add(pairer.owed_matches({bot: min(owed[bot], self._step) for bot in due}))

    def _pairer(self, bots: Sequence[Bot], results: Progress, by_ratings: bool) -> "Pairer":
        """Matches between earlier versions tell little of the current ones, and would make pairing ever slower."""
        from arena.tournament.formats.ladder_pairing import Pairer  # numpy is slow to import

        schedule = self.tournament.schedule
        field = set(self.tournament.bots.values())
        self._field_matches += [match for match in schedule[self._sorted_out :] if not field.isdisjoint(match.bots)]
        self._sorted_out = len(schedule)
        ratings = None
        if by_ratings:
            unfinished = {match.id for match in (*self._unfinished, *schedule[self._examined :])}
            ratings = results.ratings([match for match in self._field_matches if match.id not in unfinished])
        meetings = Counter(match.bots for match in self._field_matches)
        return Pairer(self.tournament, bots, meetings, ratings, seed=int(self.factory.salt, 16))

    def count_matches(self) -> int:
        owed = self._owed().values()
        to_come = max(max(owed, default=0), math.ceil(sum(owed) / self.settings.seats)) + self._extra_matches_left()
        return len(self.tournament.schedule) + (0 if self.shortfall() else to_come)

    def describe(self) -> str:
        return f"ladder, {self._field_size()}, {count(self._games_per_bot, 'game')} for each new version"

    def shortfall(self) -> Shortfall | None:
        return self._too_few(len(self._current()))

    def schedule_problems(self, results: Progress) -> Iterator[str]:
        """Pairings are not made again. Instead, no match may have been dropped, and none added beyond the bound."""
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
    def _step(self) -> int:
        """How many matches a version is given at a time."""
        return math.ceil(self._games_per_bot / self.settings.games / _STEPS)

    def _current(self) -> list[Bot]:
        """The versions that get games. Practice beside the deciding games would count for the opponents."""
        tournament = self.tournament
        extended = tournament.frozen.open_extensions if tournament.frozen else ()
        resting = {*tournament.disqualified, *filter(tournament.is_practice, extended)}
        return [bot for name, bot in tournament.bots.items() if name not in resting]

    def _stop_matches_without(self, able: set[Bot], results: Progress) -> None:
        """Stop each unfinished match in which a bot can no longer play, and list the others."""
        schedule = self.tournament.schedule
        self._unfinished = []
        self._examined = len(schedule)
        for position, match in enumerate(schedule[self._settled :], self._settled):
            if (stored := results.stored(match)) < match.planned_games:
                if able.issuperset(match.bots):
                    self._unfinished.append(match)
                elif match.stopped_after is None:
                    schedule[position] = match._replace(stopped_after=stored)
            if not self._unfinished:
                self._settle(schedule[position])

    def _settle(self, match: ScheduledMatch) -> None:
        games = match.planned_games
        self._settled += 1
        self._settled_extra += games if match.extra else 0
        for bot in match.bots:
            self._settled_games[bot] += games

    def _games_by_version(self) -> Counter[Bot]:
        games = self._settled_games.copy()
        for match in self.tournament.schedule[self._settled :]:
            for bot in match.bots:
                games[bot] += match.planned_games
        return games

    def _owed(self) -> dict[Bot, int]:
        """How many more matches each current version is owed."""
        games = self._games_by_version()
        games.subtract(self._delayed_games)
        return {
            bot: max(0, math.ceil((self._games_per_bot - games[bot]) / self.settings.games)) for bot in self._current()
        }

    def _extra_matches_left(self) -> int:
        paid = len({*self._games_by_version(), *self._current()}) * self._games_per_bot * EXTRA_SHARE
        return max(0, int((paid - self._extra_games()) // self.settings.games))

    def _extra_games(self) -> int:
        unsettled = self.tournament.schedule[self._settled :]
        return self._settled_extra + sum(match.planned_games for match in unsettled if match.extra)
