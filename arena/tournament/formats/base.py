"""The interface that every tournament format implements."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from arena.model.bot import Bot
from arena.model.match import MatchFactory
from arena.model.tournament import ScheduledMatch, Tournament
from arena.text import count
from arena.tournament.formats.knockout_results import KnockoutRound
from arena.tournament.formats.swiss_points import Lineup, SwissRound, Tiebreak

if TYPE_CHECKING:
    from arena.rating import Ratings


class MatchResults(Protocol):
    """What a format may know of the games played so far."""

    def rank_sums(self, match: ScheduledMatch, before_rejudging: bool = False) -> Sequence[int] | None:
        """Return the sum of each bot's ranks over a match's games, or None while the match is unfinished."""


class Progress(MatchResults, Protocol):
    """What a format may know while a run is going."""

    held: dict[Bot, str]  # the bots that cannot play just now, each with the reason

    def stored(self, match: ScheduledMatch) -> int:
        """Return how many of a match's games are stored."""

    def slow_bots(self) -> set[Bot]:
        """Return the bots that take far longer for a game than most."""

    def ratings(self, matches: Sequence[ScheduledMatch]) -> "Ratings":
        """Return the ratings by these finished matches. The tournament's `bots` come first, in their order."""


class Shortfall(NamedTuple):
    """Why a field is too small to play."""

    reason: str
    is_failure: bool = True  # False if the format expects more bots, and waits for them


class Format(ABC):
    """Decides who plays whom in one tournament, whether it can be played, when it is over, and how it is ranked."""

    title: ClassVar[str]
    exclusive_keys: ClassVar[tuple[str, ...]] = ()  # keys of the tournament file that no other format takes
    is_adaptive: ClassVar[bool] = False  # whether later matches depend on the results of earlier ones
    needs_bots_at_start: ClassVar[bool] = True  # whether the tournament file must already have enough bots
    has_exact_plan: ClassVar[bool] = True  # whether the number of games is known before they are played
    length_key: ClassVar[str | None] = "games"  # the key that adds games when it is raised, and supersedes none
    eliminates: ClassVar[bool] = False  # whether a bot that loses is out, so that ratings decide nothing
    keeps_games: ClassVar[bool] = False  # whether an earlier version's games still count
    plays_newest_first: ClassVar[bool] = False  # whether a later match of the schedule is more urgent
    # Splitting a batch restarts its bots, which can change results. In most formats the seed alone must decide those.
    may_split_batches: ClassVar[bool] = False

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament
        self.settings = tournament.settings
        self.factory = MatchFactory(tournament.settings, tournament.seed)
        self._meeting_counts: Counter[tuple[Bot, ...]] = Counter()
        self._matches_counted = 0  # how much of the schedule `_meeting_counts` covers

    @abstractmethod
    def extend(self, results: Progress) -> None:
        """Add to the schedule the matches that the results so far decide. Call it only if there is no `shortfall`."""

    @abstractmethod
    def describe(self) -> str:
        """Describe the format and its size, for the plan that a run prints."""

    @abstractmethod
    def count_matches(self) -> int:
        """Return about how many matches the tournament has, without scheduling them."""

    def count_rounds(self) -> int:
        """Return how many rounds the tournament has, in a format that is paired round by round."""
        return 0

    def games_for_a_rank(self) -> int:
        """Return how many games a version must have played to be ranked."""
        return 0

    def schedule_key(self) -> str:
        """Return the name under which the store keeps a schedule that cannot be worked out again, if any."""
        return ""

    def shortfall(self) -> Shortfall | None:
        """Return why the field is too small to play, or None if it can play."""
        return self._shortfall_with(len(self.tournament.bots))

    def merits(self, results: MatchResults) -> Mapping[str, tuple[float, ...]]:
        """Return the scores that rank each bot before its rating does, higher first. Most formats have none."""
        return {}

    def swiss_rounds(self, results: MatchResults) -> list[SwissRound]:
        """Return the Swiss rounds paired so far, in a format that has them."""
        return []

    def seeding(self) -> list[str]:
        """Return the bots from the top seed down, in a format that has seeds."""
        return []

    def knockout_rounds(self, results: MatchResults) -> list[KnockoutRound]:
        """Return the whole bracket as it stands, in a format that has one."""
        return []

    def tiebreaks(self, swiss_rounds: Sequence[SwissRound]) -> dict[str, Tiebreak]:
        """Return each bot's match points and tie-breaks, in a format that has them."""
        return {}

    def schedule_problems(self, results: Progress) -> Iterator[str]:
        """Yield a sentence for each way in which the stored schedule differs from what this format gives."""
        stored = self.tournament
        expected = replace(self.tournament, schedule=[], byes=[], planned_matches=0)
        if not self.shortfall():
            same_format = type(self)(expected)
            same_format.extend(results)  # fills in `expected.schedule`
        for place, (match, wanted) in enumerate(zip(stored.schedule, expected.schedule, strict=False), start=1):
            if match != wanted:
                yield f"match {place} of its schedule, {match.id}, is not the one that its format gives"
                return
        for match in expected.schedule[len(stored.schedule) :]:
            yield f"match {match.id} is missing from its schedule"
        has_same_byes = expected.byes == stored.byes[: len(expected.byes)]
        if expected.planned_matches != stored.planned_matches or not has_same_byes:
            yield "its length or its byes are not those that its format gives"
        if len(expected.schedule) < len(stored.schedule):
            yield "its schedule has matches that the results before them do not decide"

    def _shortfall_with(self, bots: int) -> Shortfall | None:
        """Return the shortfall if this many bots cannot fill a table."""
        seats = self.settings.seats
        if bots >= seats:
            return None
        return Shortfall(f"it has {count(bots, 'working bot')} for {seats} seats", is_failure=self.needs_bots_at_start)

    def _add_matches(
        self, lineups: Iterable[Lineup], pairing_round: int | None = None, extra: bool = False, games: int | None = None
    ) -> None:
        """Add a match to the schedule for each lineup. Without `games`, each is as long as the settings say."""
        field = self.tournament.bots
        schedule = self.tournament.schedule
        for lineup in lineups:
            bots = tuple(field[name] for name in lineup)
            meeting = self._meetings()[bots]
            match = self.factory.match(bots, meeting)
            schedule.append(ScheduledMatch(match.id, bots, games or self.settings.games, meeting, pairing_round, extra))
        self.tournament.planned_matches = max(self.tournament.planned_matches, len(schedule))

    def _meetings(self) -> Counter[tuple[Bot, ...]]:
        """Return how many matches each group of bots has. The schedule only grows, so only new matches are counted."""
        new_matches = self.tournament.schedule[self._matches_counted :]
        self._meeting_counts.update(match.bots for match in new_matches)
        self._matches_counted = len(self.tournament.schedule)
        return self._meeting_counts

    def _describe_field(self) -> str:
        return f"{len(self.tournament.bots):,} bots at tables of {self.settings.seats}"

    def _describe_length(self) -> str:
        return f"{count(self.tournament.planned_matches, 'match', 'matches')} of {self.settings.games:,} games"
