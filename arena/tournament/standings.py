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
from arena.tournament.deal_sets import deal_set_of_return
from arena.tournament.formats import format_of
from arena.tournament.formats.base import Shortfall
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
        """Whether it has ever been out of time. Such a reply has no length, so `worst_ms` leaves it out."""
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
        return [(each, reasons[each.bot.name]) for each in self.tournament.participants if each.bot.name in reasons]

    @property
    def complete(self) -> bool:
        return self.games == self.planned_games > 0

    def rating_of(self, version: HandIn) -> VersionRating | None:
        """How one of an entrant's versions is rated here, if it has played."""
        for each in self.tournament.participants:
            if each.version == version.number and each.bot.as_handed_in == version.bot:
                return self.ratings.get(each.bot)
        returned = replace(version.bot, deal_set=deal_set_of_return(version.number))
        return self.ratings.get(returned) or self.ratings.get(version.bot)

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
        out = self.tournament.disqualified
        return [each for each in self.tournament.participants if each.excluded and each.bot.name not in out]

    @property
    def labels(self) -> dict[str, str]:
        return {participant.bot.name: participant.label for participant in self.tournament.participants}


def standings_of(store: Store, tournament: Tournament) -> Standings:
    """Rate and rank the games stored so far. Games against a disqualified bot or an earlier version still count."""
    totals = Totals(store, tournament)
    ratings = rate(totals.results, compared=len(tournament.bots))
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

    def are_tied(above: int, below: int) -> bool:
        if kind.eliminates:
            return merits.get(names[above]) == merits.get(names[below])
        return merit(above)[:-1] == merit(below)[:-1] and merit(above)[-1] - merit(below)[-1] < _TIED

    enough = 0 if tournament.status is Status.FINAL else kind.games_for_a_rank()
    order = sorted(shown, key=lambda bot: (totals.games[bot] >= enough, merit(bot)), reverse=True)
    ranked = [bot for bot in order if not participants[names[bot]].house and totals.games[bot] >= enough]
    ranks = dict.fromkeys(ranked[:1], 1)
    for place, (above, below) in enumerate(pairwise(ranked), start=2):
        ranks[below] = ranks[above] if are_tied(above, below) else place
    ranges = {} if kind.eliminates else dict(zip(ranked, ratings.rank_ranges(ranked), strict=True))
    rows = [
        _row(bot, participants[names[bot]], ranks.get(bot), ranges.get(bot), totals, ratings, tiebreaks, shown)
        for bot in order
    ]
    group_of = {bot: group for group in ratings.groups for bot in group}
    # In a knockout only the final's margin is of note, since no later match could have made up for it.
    compared = [bot for place, bot in enumerate(ranked[:2], 1) if ranks[bot] == place] if kind.eliminates else ranked
    close_calls = [
        CloseCall(names[above], names[below], ratings.more_games(above, below))
        for above, below in pairwise(compared)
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
    first = [row.bot for row in rows if row.rank == 1 and row.games]
    return Standings(
        tournament=tournament,
        games=len(totals.won),
        planned_games=tournament.planned_games,
        shortfall=kind.shortfall(),
        sandbox=totals.level,
        revealed=tournament.closed,
        rows=rows,
        close_calls=close_calls,
        groups=[] if kind.eliminates else [group for group in groups if group],
        swiss_rounds=history,
        knockout_rounds=kind.knockout_rounds(progress),
        ratings=by_version,
        winner=first[0] if tournament.status is Status.FINAL and len(first) == 1 else None,
        seed_hash=seed_hash(tournament.seed),
    )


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
    stats = totals.stats(bot)
    games = int(totals.games[bot])
    rounds = int(totals.rounds[bot])
    met = totals.met[bot].tolist()
    ahead = totals.ahead[bot].tolist()
    behind = totals.ahead[:, bot].tolist()
    former = set(range(len(met))).difference(opponents)

    def record_against(other: int) -> HeadToHead:
        return HeadToHead(ahead[other], met[other] - ahead[other] - behind[other], behind[other])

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
        against_former=HeadToHead._make(map(sum, zip(*map(record_against, former), strict=True))),
    )


def _mean(total: float, how_many: int) -> float | None:
    return total / how_many if how_many else None
