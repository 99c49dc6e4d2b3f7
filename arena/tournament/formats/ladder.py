"""The ladder: each new version is owed a fixed number of games, and every game stays for good."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from arena.model.bot import Bot
from arena.model.tournament import ScheduledMatch, Tournament
from arena.text import count
from arena.tournament.formats.base import Format, Progress, Shortfall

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

    def __init__(self, tournament: Tournament) -> None:
        super().__init__(tournament)
        # Sums over the start of the schedule, in which every match is finished or stopped.
        self._settled = 0
        self._settled_games: Counter[Bot] = Counter()
        self._settled_extra = 0

    def schedule_key(self) -> str:
        parts = self.factory.salt[:16], str(self.settings.seats), self.tournament.deal_set
        return "-".join(filter(None, parts))

    def games_for_a_rank(self) -> int:
        return min(self._games_per_bot, max(_FEWEST_FOR_A_RANK, self._games_per_bot // 2))

    def extend(self, results: Progress) -> None:
        able = [bot for bot in self._current() if bot not in results.held]
        waiting = self._stop_matches_without(set(able), results)
        games, owed = self._games_by_version(), self._owed()
        # A new version does not wait for the matches of others. Its first opponents are drawn by lot.
        due = [bot for bot in able if owed[bot] and not (waiting and games[bot])]
        step = math.ceil(self._games_per_bot / self.settings.games / _STEPS)
        extra = 0 if due or waiting else min(self._extra_matches_left(), max(step, len(able) // 4))
        if len(able) >= self.settings.seats and (due or extra):
            from arena.tournament.formats.ladder_pairing import Pairer  # numpy is slow to import

            ratings = results.ratings() if extra or any(games[bot] for bot in due) else None
            pairer = Pairer(self.tournament, able, self._meetings(), ratings, seed=int(self.factory.salt, 16))
            lineups = pairer.owed_matches({bot: min(owed[bot], step) for bot in due}) if due else pairer.extra(extra)
            self._add(lineups, extra=not due)
        self.tournament.planned_matches = self.count_matches()

    def count_matches(self) -> int:
        owed = self._owed().values()
        to_come = max(max(owed, default=0), math.ceil(sum(owed) / self.settings.seats)) + self._extra_matches_left()
        return len(self.tournament.schedule) + (0 if self.shortfall() else to_come)

    def describe(self) -> str:
        return f"ladder, {self._field_size()}, {count(self._games_per_bot, 'game')} for each new version"

    def shortfall(self) -> Shortfall | None:
        return self._too_few(len(self._current()))

    def in_playing_order(self, matches: Sequence[ScheduledMatch]) -> Sequence[ScheduledMatch]:
        """The latest matches are those of the newest versions."""
        return matches[::-1]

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

    def _current(self) -> list[Bot]:
        """The versions that get games. Practice beside the deciding games would count for the opponents."""
        tournament = self.tournament
        extended = tournament.frozen.open_extensions if tournament.frozen else ()
        resting = {*tournament.disqualified, *filter(tournament.is_practice, extended)}
        return [bot for name, bot in tournament.bots.items() if name not in resting]

    def _stop_matches_without(self, able: set[Bot], results: Progress) -> bool:
        """Stop each unfinished match in which a bot can no longer play. Says whether others are still unfinished."""
        schedule, waiting = self.tournament.schedule, False
        for position, match in enumerate(schedule[self._settled :], self._settled):
            if (stored := results.stored(match)) < match.planned_games:
                if able.issuperset(match.bots):
                    waiting = True
                elif match.stopped_after is None:
                    schedule[position] = match._replace(stopped_after=stored)
        if not waiting:
            self._settled_games, self._settled_extra = self._games_by_version(), self._extra_games()
            self._settled = len(schedule)
        return waiting

    def _games_by_version(self) -> Counter[Bot]:
        games = self._settled_games.copy()
        for match in self.tournament.schedule[self._settled :]:
            for bot in match.bots:
                games[bot] += match.planned_games
        return games

    def _owed(self) -> dict[Bot, int]:
        """How many more matches each current version is owed."""
        games = self._games_by_version()
        return {
            bot: max(0, math.ceil((self._games_per_bot - games[bot]) / self.settings.games)) for bot in self._current()
        }

    def _extra_matches_left(self) -> int:
        paid = len({*self._games_by_version(), *self._current()}) * self._games_per_bot * EXTRA_SHARE
        return max(0, int((paid - self._extra_games()) // self.settings.games))

    def _extra_games(self) -> int:
        unsettled = self.tournament.schedule[self._settled :]
        return self._settled_extra + sum(match.planned_games for match in unsettled if match.extra)
