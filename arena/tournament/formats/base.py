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
        """The sum of each bot's ranks over a match's games, or None while the match is unfinished."""


class Progress(MatchResults, Protocol):
    """What a format may know while a run is going."""

    held: dict[Bot, str]  # the bots that cannot play just now, each with the reason

    def stored(self, match: ScheduledMatch) -> int:
        """How many of a match's games are stored."""

    def slow_bots(self) -> set[Bot]:
        """The bots that take far longer for a game than most."""

    def ratings(self, matches: Sequence[ScheduledMatch]) -> "Ratings":
        """The ratings by these matches, which must be finished. The tournament's `bots` come first, in their order."""


class Shortfall(NamedTuple):
    """Why a field is too small to play."""

    reason: str
    is_failure: bool = True  # or else the format expects more bots, and waits for them


class Format(ABC):
    """Decides who plays whom in one tournament, whether it can be played, when it is over, and how it is ranked."""

    title: ClassVar[str]
    own_keys: ClassVar[tuple[str, ...]] = ()  # keys of the tournament file that no other format takes
    is_adaptive: ClassVar[bool] = False  # whether later matches depend on the results of earlier ones
    needs_its_field: ClassVar[bool] = True  # whether the tournament file must have enough bots for it from the start
    has_exact_plan: ClassVar[bool] = True  # whether its number of games is known before they are played
    length_key: ClassVar[str | None] = "games"  # the key that adds games when it is raised, and supersedes none
    eliminates: ClassVar[bool] = False  # whether a bot that loses is out, so that ratings decide nothing
    keeps_games: ClassVar[bool] = False  # whether an earlier version's games still count
    plays_newest_first: ClassVar[bool] = False  # whether a later match of the schedule is more urgent
    # Bots are restarted where a batch is split. That can change results, which a seed alone must otherwise decide.
    may_split_batches: ClassVar[bool] = False

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament
        self.settings = tournament.settings
        self.factory = MatchFactory(tournament.settings, tournament.seed)
        self._met: Counter[tuple[Bot, ...]] = Counter()
        self._counted = 0

    @abstractmethod
    def extend(self, results: Progress) -> None:
        """Add to the schedule the matches that the results so far decide. Call it only if there is no `shortfall`."""

    @abstractmethod
    def describe(self) -> str:
        """The format and its size, for the plan that a run prints."""

    @abstractmethod
    def count_matches(self) -> int:
        """About how many matches the tournament has, worked out without scheduling them."""

    def count_rounds(self) -> int:
        """How many rounds it has, in a format that is paired round by round."""
        return 0

    def games_for_a_rank(self) -> int:
        """How many games a version must have played to be ranked."""
        return 0

    def schedule_key(self) -> str:
        """Names the schedule if it cannot be worked out again, and so must be read from the store."""
        return ""

    def shortfall(self) -> Shortfall | None:
        """Why the field is too small to play, or None."""
        return self._too_few(len(self.tournament.bots))

    def merits(self, results: MatchResults) -> Mapping[str, tuple[float, ...]]:
        """What ranks each bot before its rating does, higher first. In most formats, nothing."""
        return {}

    def swiss_rounds(self, results: MatchResults) -> list[SwissRound]:
        """The Swiss rounds paired so far, in a format that has them."""
        return []

    def seeding(self) -> list[str]:
        """The bots from the top seed down, in a format that has seeds."""
        return []

    def knockout_rounds(self, results: MatchResults) -> list[KnockoutRound]:
        """The whole bracket as it stands, in a format that has one."""
        return []

    def tiebreaks(self, swiss_rounds: Sequence[SwissRound]) -> dict[str, Tiebreak]:
        """Each bot's match points and tie-breaks, in a format that has them."""
        return {}

    def schedule_problems(self, results: Progress) -> Iterator[str]:
        """A sentence for each way in which the stored schedule differs from the one that this format gives."""
        stored = self.tournament
        fresh = replace(self.tournament, schedule=[], byes=[], planned_matches=0)
        if not self.shortfall():
            type(self)(fresh).extend(results)
        for place, (match, wanted) in enumerate(zip(stored.schedule, fresh.schedule, strict=False), start=1):
            if match != wanted:
                yield f"match {place} of its schedule, {match.id}, is not the one that its format gives"
                return
        yield from (
            f"match {match.id} is missing from its schedule" for match in fresh.schedule[len(stored.schedule) :]
        )
        if fresh.planned_matches != stored.planned_matches or fresh.byes != stored.byes[: len(fresh.byes)]:
            yield "its length or its byes are not those that its format gives"
        if len(fresh.schedule) < len(stored.schedule):
            yield "its schedule has matches that the results before them do not decide"

    def _too_few(self, bots: int) -> Shortfall | None:
        seats = self.settings.seats
        reason = f"it has {count(bots, 'working bot')} for {seats} seats"
        return None if bots >= seats else Shortfall(reason, is_failure=self.needs_its_field)

    def _add(
        self, lineups: Iterable[Lineup], pairing_round: int | None = None, extra: bool = False, games: int | None = None
    ) -> None:
        field = self.tournament.bots
        schedule = self.tournament.schedule
        for lineup in lineups:
            bots = tuple(field[name] for name in lineup)
            meeting = self._meetings()[bots]
            match = self.factory.match(bots, meeting)
            schedule.append(ScheduledMatch(match.id, bots, games or self.settings.games, meeting, pairing_round, extra))
        self.tournament.planned_matches = max(self.tournament.planned_matches, len(schedule))

    def _meetings(self) -> Counter[tuple[Bot, ...]]:
        """How many matches each group of bots has in the schedule, which only grows."""
        self._met.update(match.bots for match in self.tournament.schedule[self._counted :])
        self._counted = len(self.tournament.schedule)
        return self._met

    def _field_size(self) -> str:
        return f"{len(self.tournament.bots):,} bots at tables of {self.settings.seats}"

    def _length(self) -> str:
        return f"{count(self.tournament.planned_matches, 'match', 'matches')} of {self.settings.games:,} games"
