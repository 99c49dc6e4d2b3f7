"""A tournament's standings: what every leaderboard shows, whatever its form."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.model.sandbox_level import SandboxLevel
from arena.model.tournament import Participant, Tournament
from arena.rating import Ratings, rate, share_interval
from arena.store import Store
from arena.tournament.formats import format_of
from arena.tournament.formats.swiss_points import SwissRound, Tiebreak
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

    rank: int
    bot: str
    label: str
    mu: float
    sigma: float
    rank_range: tuple[int, int]  # by rating, even where ranks go by points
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
    tiebreak: Tiebreak | None  # in a Swiss
    faults: list[FaultTotal]
    head_to_head: dict[str, HeadToHead]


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

    @property
    def complete(self) -> bool:
        return self.games == self.tournament.planned_games > 0

    @property
    def has_points(self) -> bool:
        """Whether the format gives match points and tie-breaks."""
        return any(row.tiebreak for row in self.rows)

    @property
    def excluded(self) -> list[Participant]:
        return [participant for participant in self.tournament.participants if participant.excluded]

    @property
    def labels(self) -> dict[str, str]:
        return {participant.bot.name: participant.label for participant in self.tournament.participants}


def standings_of(store: Store, tournament: Tournament) -> Standings:
    """Rate and rank the games stored so far."""
    totals = Totals(store, tournament)
    names, ratings, kind = list(tournament.bots), rate(totals.results), format_of(tournament)
    history = kind.swiss_rounds(store.games)
    tiebreaks = kind.tiebreaks(history)

    def merit(bot: int) -> tuple[float, ...]:
        by_points = tiebreaks[names[bot]][:3] if tiebreaks and tournament.settings.rank_by == "points" else ()
        return *by_points, bool(totals.games[bot]), round(float(ratings.mu[bot]), _DIGITS)

    order = sorted(range(len(names)), key=merit, reverse=True)
    ranks = dict.fromkeys(order[:1], 1)
    for place, (above, below) in enumerate(pairwise(order), start=2):
        tied = merit(above)[:-1] == merit(below)[:-1] and merit(above)[-1] - merit(below)[-1] < _TIED
        ranks[below] = ranks[above] if tied else place
    participants = {participant.bot.name: participant for participant in tournament.participants}
    rows = [
        _row(ranks[bot], bot, participants[names[bot]], totals, ratings, tiebreaks.get(names[bot])) for bot in order
    ]
    group_of = {bot: group for group in ratings.groups for bot in group}
    close_calls = [
        CloseCall(names[above], names[below], ratings.more_games(above, below))
        for above, below in pairwise(order)
        if group_of[above] is group_of[below] and not ratings.separated(above, below)
    ]
    groups = [[names[bot] for bot in group] for group in ratings.groups if len(group) > 1]
    revealed = store.is_revealed(tournament.seed)
    return Standings(tournament, len(totals.won), totals.level, revealed, rows, close_calls, groups, history)


def _row(
    rank: int, bot: int, participant: Participant, totals: Totals, ratings: Ratings, tiebreak: Tiebreak | None
) -> Row:
    stats, games, rounds = totals.stats(bot), int(totals.games[bot]), int(totals.rounds[bot])
    in_games, in_seats = np.nonzero(totals.results.seated == bot)
    won = totals.won[in_games, in_seats]
    met, ahead, behind = totals.met[bot].tolist(), totals.ahead[bot].tolist(), totals.ahead[:, bot].tolist()
    best, worst = ratings.rank_ranges[bot].tolist()
    return Row(
        rank=rank,
        bot=participant.bot.name,
        label=participant.label,
        mu=float(ratings.mu[bot]),
        sigma=float(ratings.sigma[bot]),
        rank_range=(best, worst),
        games=games,
        wins=int(won.sum()),
        forfeits=int(totals.forfeits[bot]),
        win_rate=_mean(int(won.sum()), games),
        win_interval=share_interval(won, totals.results.deals[in_games]),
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
        tiebreak=tiebreak,
        faults=list(totals.faults[bot].values()),
        head_to_head={
            opponent.name: HeadToHead(ahead[other], met[other] - ahead[other] - behind[other], behind[other])
            for other, opponent in enumerate(totals.bots)
            if met[other] and other != bot
        },
    )


def _mean(total: float, how_many: int) -> float | None:
    return total / how_many if how_many else None
