"""A tournament's standings: what every leaderboard shows, whatever its form."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.model.bot import Bot
from arena.model.sandbox_level import SandboxLevel
from arena.model.status import Status
from arena.model.tournament import Participant, Tournament
from arena.rating import Ratings, rate, share_interval
from arena.rating.model import Z95
from arena.store import Store
from arena.tournament.formats import format_of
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

    rank: int | None  # None for a house bot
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
    luck: BotLuck | None = None  # see `with_luck`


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
    sandbox: SandboxLevel
    revealed: bool
    rows: list[Row]
    close_calls: list[CloseCall]
    groups: list[list[str]]
    swiss_rounds: list[SwissRound]
    ratings: dict[Bot, VersionRating]  # of every version that has played, whether or not it has a row

    @property
    def ranked(self) -> list[Row]:
        """The rows that have a rank, which are all but the house bots'."""
        return [row for row in self.rows if not row.house]

    @property
    def disqualified(self) -> list[tuple[Participant, str]]:
        """The participants that the jury has taken out of the standings, each with its reason."""
        reasons = self.tournament.disqualified
        return [(each, reasons[each.bot.name]) for each in self.tournament.participants if each.bot.name in reasons]

    @property
    def complete(self) -> bool:
        return self.games == self.tournament.planned_games > 0

    @property
    def winner(self) -> str | None:
        """The bot that is first by itself, once the tournament is final."""
        first = [row.bot for row in self.ranked if row.rank == 1 and row.games]
        return first[0] if self.tournament.status is Status.FINAL and len(first) == 1 else None

    @property
    def has_points(self) -> bool:
        """Whether the format gives match points and tie-breaks."""
        return any(row.tiebreak for row in self.rows)

    @property
    def excluded(self) -> list[Participant]:
        """The participants that cannot play, apart from the disqualified."""
        out = self.tournament.disqualified
        return [each for each in self.tournament.participants if each.excluded and each.bot.name not in out]

    @property
    def labels(self) -> dict[str, str]:
        return {participant.bot.name: participant.label for participant in self.tournament.participants}


def standings_of(store: Store, tournament: Tournament) -> Standings:
    """Rate and rank the games stored so far. Games against a disqualified bot or an earlier version still count."""
    totals = Totals(store, tournament)
    ratings = rate(totals.results)
    kind = format_of(tournament)
    progress = StoredProgress(store, tournament)
    history = kind.swiss_rounds(progress)
    tiebreaks = kind.tiebreaks(history)
    merits = kind.merits(progress)
    names = list(tournament.bots)
    participants = {each.bot.name: each for each in tournament.participants}
    shown = [bot for bot, name in enumerate(names) if name not in tournament.disqualified]

    def merit(bot: int) -> tuple[float, ...]:
        return *merits.get(names[bot], ()), bool(totals.games[bot]), round(float(ratings.mu[bot]), _DIGITS)

    order = sorted(shown, key=merit, reverse=True)
    ranked = [bot for bot in order if not participants[names[bot]].house]
    ranks = dict.fromkeys(ranked[:1], 1)
    for place, (above, below) in enumerate(pairwise(ranked), start=2):
        tied = merit(above)[:-1] == merit(below)[:-1] and merit(above)[-1] - merit(below)[-1] < _TIED
        ranks[below] = ranks[above] if tied else place
    ahead = ratings.gaps[np.ix_(ranked, ranked)] > Z95
    best, worst = (1 + ahead.sum(axis=0)).tolist(), (len(ranked) - ahead.sum(axis=1)).tolist()
    ranges = dict(zip(ranked, zip(best, worst, strict=True), strict=True))
    rows = [
        _row(bot, participants[names[bot]], ranks.get(bot), ranges.get(bot), totals, ratings, tiebreaks, shown)
        for bot in order
    ]
    group_of = {bot: group for group in ratings.groups for bot in group}
    close_calls = [
        CloseCall(names[above], names[below], ratings.more_games(above, below))
        for above, below in pairwise(ranked)
        if group_of[above] is group_of[below] and not ratings.separated(above, below)
    ]
    groups = [[names[bot] for bot in sorted({*group} & {*shown})] for group in ratings.groups if len(group) > 1]
    by_version = {
        bot: VersionRating(float(mu), float(sigma), int(games), float(wins / games))
        for bot, mu, sigma, games, wins in zip(
            totals.bots, ratings.mu, ratings.sigma, totals.games, totals.wins, strict=True
        )
        if games
    }
    games, groups = len(totals.won), [group for group in groups if group]
    return Standings(tournament, games, totals.level, tournament.closed, rows, close_calls, groups, history, by_version)


def with_luck(store: Store, leaderboards: Sequence[Standings], work_out_all: bool = False) -> list[Standings]:
    """The standings with each bot's luck. Unless `work_out_all`, a large tournament has only what is cached."""
    found = bot_luck(store, [each.tournament for each in leaderboards], math.inf if work_out_all else QUICK_GAMES)
    return [
        replace(standings, rows=[replace(row, luck=luck.get(row.bot)) for row in standings.rows])
        for standings, luck in zip(leaderboards, found, strict=True)
    ]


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
    stats, games, rounds = totals.stats(bot), int(totals.games[bot]), int(totals.rounds[bot])
    met, ahead, behind = totals.met[bot].tolist(), totals.ahead[bot].tolist(), totals.ahead[:, bot].tolist()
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
            totals.bots[other].name: HeadToHead(ahead[other], met[other] - ahead[other] - behind[other], behind[other])
            for other in opponents
            if met[other] and other != bot
        },
    )


def _mean(total: float, how_many: int) -> float | None:
    return total / how_many if how_many else None
