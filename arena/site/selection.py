"""Choosing the games that are worth watching."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.model.match import game_id
from arena.model.record import StoredGame
from arena.model.tournament import ScheduledMatch
from arena.store import Store
from arena.store.columns import GameColumns, game_columns
from arena.tournament.standings import Standings

MOST_DECISIONS = 20_000  # a longer game would make a page of many megabytes
_CLOSE = 0.25  # the widest lead that is called close, as a share of the winner's score

Array = NDArray[Any]


class ChosenGame(NamedTuple):
    """A game, and why it was chosen."""

    game: StoredGame
    why: str


def fits_a_page(game: StoredGame) -> bool:
    """Whether a game is short enough to have a replay on the site."""
    return sum(stats.decisions for stats in game.record.stats) <= MOST_DECISIONS


def choose_games(
    store: Store, standings: Standings, most: int, schedule: Sequence[ScheduledMatch], shuffle_seed: int | None = None
) -> list[ChosenGame]:
    """Up to `most` games of a schedule: the highlights, then one for every bot, then more for each from the top.

    Only games between the versions in the standings are chosen. Of equally good games the earliest is taken or, with
    a `shuffle_seed`, one by lot.
    """
    field = standings.tournament.bots
    bots = [field[row.bot] for row in standings.rows]
    current_versions = set(bots)
    matches = [match for match in schedule if current_versions.issuperset(match.bots)]
    if not matches:
        return []
    parts = [_figures(columns) for columns in game_columns(store.games, matches, bots)]
    if not parts:
        return []
    figures = _Figures._make(np.concatenate(pieces) for pieces in zip(*parts, strict=True))
    if shuffle_seed is not None:
        order = np.random.default_rng(shuffle_seed).permutation(len(figures.match))
        figures = _Figures._make(column[order] for column in figures)
    chooser = _Chooser(figures, mu=np.array([row.mu for row in standings.rows]))
    chosen = []
    for index, why in islice(chooser.candidates(), most):
        match = matches[figures.match[index]]
        game = store.games.find(game_id(match.id, figures.number[index]))
        chosen.append(ChosenGame(game, why))
    return chosen


class _Figures(NamedTuple):
    """What games are chosen by, as arrays with a row for each game. A bot's number is its place in the standings."""

    match: Array  # the match's place in the schedule
    number: Array
    finish: Array  # the bots, from the winner down
    forfeits: Array  # whether each of those forfeited
    margin: Array  # the winner's lead in points
    is_close: Array
    disputes: Array  # challenges and catches
    decisions: Array


def _figures(games: GameColumns) -> _Figures:
    stats = games.stats
    seats_by_rank = stats.rank.argsort(axis=1)
    scores = np.take_along_axis(stats.score, seats_by_rank, axis=1)
    margin = scores[:, 0] - scores[:, 1]
    return _Figures(
        match=games.match,
        number=games.number,
        finish=np.take_along_axis(games.seated, seats_by_rank, axis=1),
        forfeits=np.take_along_axis(stats.forfeited > 0, seats_by_rank, axis=1),
        margin=margin,
        is_close=margin <= _CLOSE * scores[:, 0],
        disputes=(stats.challenges + stats.catches).sum(axis=1),
        decisions=stats.decisions.sum(axis=1),
    )


_Candidate = tuple[int, str]  # a game's row in the figures, and why it deserves a replay


class _Chooser:
    """Puts games in the order in which they deserve a replay. `mu` has each bot's rating."""

    def __init__(self, games: _Figures, mu: Array) -> None:
        self._games = games
        self._bots = range(len(mu))
        # Each of these has an entry for each game.
        self._fits_a_page = games.decisions <= MOST_DECISIONS
        self._is_taken = np.zeros(len(games.decisions), bool)
        self._has_no_forfeit = ~games.forfeits.any(axis=1)
        self._closeness = -games.margin
        self._winner = games.finish[:, 0]
        self._upset = mu[games.finish[:, 1:]].max(axis=1) - mu[self._winner]  # the best loser's lead in rating

    def candidates(self) -> Iterator[_Candidate]:
        """Yield every game that fits a page once, the most deserving first."""
        yield from self._highlights()
        yield from self._one_for_each_bot()
        yield from self._more_for_each_bot()
        while next_best := self._take_best("Another game", self._fits_a_page, self._games.disputes):
            yield from next_best

    def _highlights(self) -> Iterator[_Candidate]:
        """Yield the games that hold a record of the whole tournament."""
        games = self._games
        no_forfeit = self._has_no_forfeit
        places_of_top_two = games.finish[:, :2].sum(axis=1)
        for why, eligible, merit in (
            ("Between the leaders", no_forfeit & (places_of_top_two == places_of_top_two.min()), self._closeness),
            ("Biggest upset", no_forfeit & (self._upset > 0), self._upset),
            ("Closest finish", no_forfeit & games.is_close, self._closeness),
            ("Most challenges and catches", no_forfeit & (games.disputes > 0), games.disputes),
            ("Widest win", no_forfeit, games.margin),
            ("Longest game", no_forfeit, games.decisions),
        ):
            if eligible.any():
                # If the record's game has been taken already, the runner-up does not get the title.
                holds_record = eligible & (merit == merit[eligible].max())
                yield from self._take_best(why, holds_record, merit)

    def _one_for_each_bot(self) -> Iterator[_Candidate]:
        """Yield a game for each bot that is in none of the games taken so far."""
        games = self._games
        for bot in self._bots:
            played = self._played_by(bot)
            if (played & self._is_taken).any():
                continue
            without_forfeit = played & self._has_no_forfeit
            yield from (
                self._take_best("Among the closest", without_forfeit & games.is_close, self._closeness)
                or self._take_best("Another game", without_forfeit, self._closeness)
                or self._take_best("A forfeit", played, games.decisions)
            )

    def _more_for_each_bot(self) -> Iterator[_Candidate]:
        """For one kind of game after another, yield each bot's best game of that kind, from the top bot down."""
        games = self._games
        no_forfeit = self._has_no_forfeit
        for bot in self._bots:
            forfeited = np.asarray(((games.finish == bot) & games.forfeits).any(axis=1))
            yield from self._take_best("A forfeit", forfeited, games.decisions)
        for bot in self._bots:
            yield from self._take_best("One of the winner's best", no_forfeit & (self._winner == bot), self._upset)
        for why, eligible, merit in (
            ("Challenges and catches", no_forfeit & (games.disputes > 0), games.disputes),
            ("Among the closest", no_forfeit & games.is_close, self._closeness),
            ("Among the widest", no_forfeit, games.margin),
        ):
            for bot in self._bots:
                yield from self._take_best(why, eligible & self._played_by(bot), merit)

    def _take_best(self, why: str, eligible: Array, merit: Array) -> list[_Candidate]:
        """Take the eligible game that has the most merit. Return it in a list, which is empty if none is left."""
        available = np.flatnonzero(eligible & self._fits_a_page & ~self._is_taken)
        if not len(available):
            return []
        best = available[merit[available].argmax()]
        self._is_taken[best] = True
        return [(int(best), why)]

    def _played_by(self, bot: int) -> Array:
        """For each game, whether the bot had a seat in it."""
        return np.asarray((self._games.finish == bot).any(axis=1))
