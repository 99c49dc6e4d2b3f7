"""A tournament's standings: what every leaderboard shows, whatever its form."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from arena.model.bot import Bot
from arena.model.entrant import HandIn
from arena.model.match import seed_hash
from arena.model.settings import SandboxLevel
from arena.model.status import Status
from arena.model.tournament import Participant, Tournament
from arena.rating import Ratings, rate, share_interval
from arena.store import Store
from arena.tournament.deal_sets import deal_set_of_repeat
from arena.tournament.formats import format_of
from arena.tournament.formats.base import Format, Shortfall
from arena.tournament.formats.knockout_results import KnockoutRound
from arena.tournament.formats.swiss_points import SwissRound, Tiebreak
from arena.tournament.luck import QUICK_GAMES, BotLuck, bot_luck
from arena.tournament.progress import StoredProgress
from arena.tournament.totals import FaultTotal, Totals

_DIGITS = 6  # beyond these a rating is rounding error, which must not decide the order
_TIED = 0.001  # ratings this close share a rank, since the fit can tell even copies of one bot apart by this much


class HeadToHead(NamedTuple):
    """A bot's games with one opponent: those it finished above the opponent, tied, and finished below."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, slots=True)
class Row:
    """One bot's standing. A rate or a mean is None if the bot has no games to take it from.

    The figures from `rounds` on leave out the games that it forfeited.
    """

    rank: int | None  # None for a house bot, or for a version that has played too little
    bot: str
    label: str
    mu: float
    sigma: float
    rank_range: tuple[int, int] | None  # by rating, even where ranks go by points
    games: int
    wins: int
    forfeits: int
    win_rate: float | None
    win_interval: tuple[float, float]
    rounds: int
    round_win_rate: float | None
    points_per_round: float | None
    decisions: int
    bluffs: int
    challenges: int
    challenges_won: int
    missed_calls: int
    catches: int
    draws_by_choice: int
    mean_ms: float | None
    worst_ms: float
    hash: str
    submissions: int
    version: int
    house: bool
    tiebreak: Tiebreak | None  # in a Swiss
    faults: list[FaultTotal]
    head_to_head: dict[str, HeadToHead]
    against_former: HeadToHead  # against earlier versions, and bots that have left or are disqualified
    luck: BotLuck | None = None  # see `with_luck`

    @property
    def has_timed_out(self) -> bool:
        """Whether the bot has ever been out of time. Such a reply has no length, so `worst_ms` leaves it out."""
        return any(fault.kind == "timeout" for fault in self.faults)


class VersionRating(NamedTuple):
    """How one version of a bot is rated in one tournament."""

    mu: float
    sigma: float
    games: int
    win_rate: float


class CloseCall(NamedTuple):
    """Neighbours that cannot be told apart, and about how many more games might do it: None if they look equal."""

    above: str
    below: str
    more_games: int | None


@dataclass(frozen=True, slots=True)
class Standings:
    """A tournament's results so far. `groups` has several entries if some bots never met, even through others."""

    tournament: Tournament
    games: int
    planned_games: int
    shortfall: Shortfall | None
    sandbox: SandboxLevel
    revealed: bool
    rows: list[Row]
    close_calls: list[CloseCall]
    groups: list[list[str]]
    swiss_rounds: list[SwissRound]
    knockout_rounds: list[KnockoutRound]
    ratings: dict[Bot, VersionRating]  # of every version that has played, whether or not it has a row
    winner: str | None  # the bot that is first by itself, once the tournament is final
    seed_hash: str | None  # None where it is withheld

    @property
    def ranked(self) -> list[Row]:
        """The rows that have a rank."""
        return [row for row in self.rows if row.rank]

    @property
    def disqualified(self) -> list[tuple[Participant, str]]:
        """The participants that the jury has taken out of the standings, each with its reason."""
        reasons = self.tournament.disqualified
        return [
            (participant, reasons[participant.bot.name])
            for participant in self.tournament.participants
            if participant.bot.name in reasons
        ]

    @property
    def complete(self) -> bool:
        return self.planned_games > 0 and self.games == self.planned_games

    def rating_of(self, version: HandIn) -> VersionRating | None:
        """How one of an entrant's versions is rated here, if it has played."""
        for participant in self.tournament.participants:
            if participant.version == version.number and participant.bot.as_handed_in == version.bot:
                return self.ratings.get(participant.bot)
        # A ladder also rates earlier versions. One that repeated the files of another had deals of its own.
        as_repeat = replace(version.bot, deal_set=deal_set_of_repeat(version.number))
        return self.ratings.get(as_repeat) or self.ratings.get(version.bot)

    @property
    def is_lead_clear(self) -> bool:
        """Whether the first bot is ahead of the second by more than luck would explain."""
        if len(self.ranked) < 2:
            return True
        first, second = self.ranked[:2]
        return first.mu > second.mu and all(call.above != first.bot for call in self.close_calls)

    @property
    def has_points(self) -> bool:
        """Whether the format gives match points and tie-breaks."""
        return any(row.tiebreak for row in self.rows)

    @property
    def excluded(self) -> list[Participant]:
        """The participants that cannot play, apart from the disqualified."""
        return [
            participant
            for participant in self.tournament.participants
            if participant.excluded and participant.bot.name not in self.tournament.disqualified
        ]

    @property
    def labels(self) -> dict[str, str]:
        return {participant.bot.name: participant.label for participant in self.tournament.participants}


class _Merit(NamedTuple):
    """What puts bots in order. The highest goes first."""

    by_format: tuple[float, ...]  # such as match points; empty in most formats
    has_played: bool
    rating: float


class _Ranking:
    """The order and the ranks of a tournament's bots. A bot is known here by its index in `Totals.bots`."""

    def __init__(
        self,
        tournament: Tournament,
        tournament_format: Format,
        totals: Totals,
        ratings: Ratings,
        merits: Mapping[str, tuple[float, ...]],
    ) -> None:
        self._names = list(tournament.bots)
        self._eliminates = tournament_format.eliminates
        self._totals = totals
        self._ratings = ratings
        self._merits = merits
        self._games_for_a_rank = 0 if tournament.status is Status.FINAL else tournament_format.games_for_a_rank()
        house = {participant.bot.name for participant in tournament.participants if participant.house}

        self.shown = [bot for bot, name in enumerate(self._names) if name not in tournament.disqualified]
        self.order = sorted(self.shown, key=lambda bot: (self._has_enough_games(bot), self._merit(bot)), reverse=True)
        self._ranked = [bot for bot in self.order if self._names[bot] not in house and self._has_enough_games(bot)]
        self.ranks = dict.fromkeys(self._ranked[:1], 1)
        for place, (above, below) in enumerate(pairwise(self._ranked), start=2):
            self.ranks[below] = self.ranks[above] if self._are_tied(above, below) else place

    def rank_ranges(self) -> dict[int, tuple[int, int]]:
        """The ranks that each ranked bot may truly have, by its rating. A knockout has none."""
        if self._eliminates:
            return {}
        return dict(zip(self._ranked, self._ratings.rank_ranges(self._ranked), strict=True))

    def close_calls(self) -> list[CloseCall]:
        """The neighbours in the ranks whose ratings can be compared, but not told apart."""
        compared = self._ranked
        if self._eliminates:  # only the final's margin is of note, since no later match could have made up for it
            compared = [bot for place, bot in enumerate(self._ranked[:2], start=1) if self.ranks[bot] == place]
        ratings = self._ratings
        group_of = {bot: group for group in ratings.groups for bot in group}
        return [
            CloseCall(self._names[above], self._names[below], ratings.more_games(above, below))
            for above, below in pairwise(compared)
            if group_of[above] is group_of[below] and not ratings.separated(above, below)
        ]

    def groups(self) -> list[list[str]]:
        """The names of the shown bots, in groups that games link together. A knockout has none."""
        if self._eliminates:
            return []
        shown = set(self.shown)
        groups = []
        for group in self._ratings.groups:
            members = sorted(shown.intersection(group))
            if len(group) > 1 and members:  # a bot with no rated games is a group of its own
                groups.append([self._names[bot] for bot in members])
        return groups

    def _has_enough_games(self, bot: int) -> bool:
        return bool(self._totals.games[bot] >= self._games_for_a_rank)

    def _merit(self, bot: int) -> _Merit:
        return _Merit(
            by_format=self._merits.get(self._names[bot], ()),
            has_played=bool(self._totals.games[bot]),
            rating=round(float(self._ratings.mu[bot]), _DIGITS),
        )

    def _are_tied(self, above: int, below: int) -> bool:
        if self._eliminates:
            return self._merits.get(self._names[above]) == self._merits.get(self._names[below])
        higher = self._merit(above)
        lower = self._merit(below)
        if higher.by_format != lower.by_format or higher.has_played != lower.has_played:
            return False
        return higher.rating - lower.rating < _TIED


def standings_of(store: Store, tournament: Tournament) -> Standings:
    """Rate and rank the games stored so far. Games against a disqualified bot or an earlier version still count."""
    totals = Totals(store, tournament)
    ratings = rate(totals.results, compared=len(tournament.bots))
    tournament_format = format_of(tournament)
    progress = StoredProgress(store, tournament)
    swiss_rounds = tournament_format.swiss_rounds(progress)
    tiebreaks = tournament_format.tiebreaks(swiss_rounds)
    ranking = _Ranking(tournament, tournament_format, totals, ratings, tournament_format.merits(progress))

    participants = {participant.bot.name: participant for participant in tournament.participants}
    rank_ranges = ranking.rank_ranges()
    rows = []
    for bot in ranking.order:
        participant = participants[totals.bots[bot].name]
        rank = ranking.ranks.get(bot)
        rows.append(_row(bot, participant, rank, rank_ranges.get(bot), totals, ratings, tiebreaks, ranking.shown))
    leaders = [row.bot for row in rows if row.rank == 1 and row.games]
    return Standings(
        tournament=tournament,
        games=len(totals.won),
        planned_games=tournament.planned_games,
        shortfall=tournament_format.shortfall(),
        sandbox=totals.level,
        revealed=tournament.closed,
        rows=rows,
        close_calls=ranking.close_calls(),
        groups=ranking.groups(),
        swiss_rounds=swiss_rounds,
        knockout_rounds=tournament_format.knockout_rounds(progress),
        ratings=_version_ratings(totals, ratings),
        winner=leaders[0] if tournament.status is Status.FINAL and len(leaders) == 1 else None,
        seed_hash=seed_hash(tournament.seed),
    )


def with_luck(store: Store, leaderboards: Sequence[Standings], work_out_all: bool = False) -> list[Standings]:
    """The standings with each bot's luck. Unless `work_out_all`, a large tournament has only what is cached."""
    tournaments = [standings.tournament for standings in leaderboards]
    luck_by_tournament = bot_luck(store, tournaments, most_new=math.inf if work_out_all else QUICK_GAMES)
    return [
        replace(standings, rows=[replace(row, luck=luck.get(row.bot)) for row in standings.rows])
        for standings, luck in zip(leaderboards, luck_by_tournament, strict=True)
    ]


def _version_ratings(totals: Totals, ratings: Ratings) -> dict[Bot, VersionRating]:
    """The rating of every version that has played."""
    figures = zip(totals.bots, ratings.mu, ratings.sigma, totals.games, totals.wins, strict=True)
    return {
        bot: VersionRating(float(mu), float(sigma), int(games), float(wins / games))
        for bot, mu, sigma, games, wins in figures
        if games
    }


def _row(
    bot: int,
    participant: Participant,
    rank: int | None,
    rank_range: tuple[int, int] | None,
    totals: Totals,
    ratings: Ratings,
    tiebreaks: Mapping[str, Tiebreak],
    opponents: Sequence[int],
) -> Row:
    """One bot's row. `bot` and its `opponents`, which are the bots that have rows, are indices in `totals.bots`."""
    stats = totals.stats(bot)
    games = int(totals.games[bot])
    rounds = int(totals.rounds[bot])
    met = totals.met[bot].tolist()
    ahead = totals.ahead[bot].tolist()
    behind = totals.ahead[:, bot].tolist()

    def record_against(other: int) -> HeadToHead:
        ties = met[other] - ahead[other] - behind[other]
        return HeadToHead(wins=ahead[other], ties=ties, losses=behind[other])

    former_opponents = set(range(len(met))).difference(opponents)
    former_records = [record_against(other) for other in former_opponents]
    against_former = HeadToHead(
        wins=sum(record.wins for record in former_records),
        ties=sum(record.ties for record in former_records),
        losses=sum(record.losses for record in former_records),
    )
    return Row(
        rank=rank,
        bot=participant.bot.name,
        label=participant.label,
        mu=float(ratings.mu[bot]),
        sigma=float(ratings.sigma[bot]),
        rank_range=rank_range,
        games=games,
        wins=int(totals.wins[bot]),
        forfeits=int(totals.forfeits[bot]),
        win_rate=_mean(int(totals.wins[bot]), games),
        win_interval=share_interval(*totals.outcomes(bot)),
        rounds=rounds,
        round_win_rate=_mean(stats.rounds_won, rounds),
        points_per_round=_mean(stats.score, rounds),
        decisions=stats.decisions,
        bluffs=stats.bluffs,
        challenges=stats.challenges,
        challenges_won=stats.challenges_won,
        missed_calls=stats.missed_calls,
        catches=stats.catches,
        draws_by_choice=stats.draws_by_choice,
        mean_ms=_mean(stats.total_us / 1000, stats.decisions),
        worst_ms=stats.worst_us / 1000,
        hash=participant.bot.hash,
        submissions=participant.submissions,
        version=participant.version,
        house=participant.house,
        tiebreak=tiebreaks.get(participant.bot.name),
        faults=list(totals.faults[bot].values()),
        head_to_head={
            totals.bots[other].name: record_against(other) for other in opponents if met[other] and other != bot
        },
        against_former=against_former,
    )


def _mean(total: float, how_many: int) -> float | None:
    return total / how_many if how_many else None
