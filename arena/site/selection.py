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
    current = set(bots)
    matches = [match for match in schedule if current.issuperset(match.bots)]
    parts = list(map(_figures, game_columns(store.games, matches, bots))) if matches else []
    if not parts:
        return []
    figures = _Figures._make(map(np.concatenate, zip(*parts, strict=True)))
    if shuffle_seed is not None:
        order = np.random.default_rng(shuffle_seed).permutation(len(figures.match))
        figures = _Figures._make(column[order] for column in figures)
    chosen = islice(_Chooser(figures, np.array([row.mu for row in standings.rows])).candidates(), most)
    return [
        ChosenGame(store.games.find(game_id(matches[figures.match[game]].id, figures.number[game])), why)
        for game, why in chosen
    ]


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
    order = games.stats.rank.argsort(axis=1)
    finish, scores, forfeits = (
        np.take_along_axis(by_seat, order, axis=1) for by_seat in (games.seated, stats.score, stats.forfeited > 0)
    )
    margin = scores[:, 0] - scores[:, 1]
    disputes = (stats.challenges + stats.catches).sum(axis=1)
    is_close = margin <= _CLOSE * scores[:, 0]
    return _Figures(
        games.match, games.number, finish, forfeits, margin, is_close, disputes, stats.decisions.sum(axis=1)
    )


class _Chooser:
    """Puts games in the order in which they deserve a replay. `mu` has each bot's rating."""

    def __init__(self, games: _Figures, mu: Array) -> None:
        self._games = games
        self._mu = mu
        self._unused = games.decisions <= MOST_DECISIONS

    def candidates(self) -> Iterator[tuple[int, str]]:
        """The rows of the games, best first, each with the reason."""
        games = self._games
        mu = self._mu
        winner = games.finish[:, 0]
        upset = mu[games.finish[:, 1:]].max(axis=1) - mu[winner]
        clean = ~games.forfeits.any(axis=1)
        close = -games.margin
        places = games.finish[:, :2].sum(axis=1)
        for why, among, merit in (
            ("Between the leaders", clean & (places == places.min()), close),
            ("Biggest upset", clean & (upset > 0), upset),
            ("Closest finish", clean & games.is_close, close),
            ("Most challenges and catches", clean & (games.disputes > 0), games.disputes),
            ("Widest win", clean, games.margin),
            ("Longest game", clean, games.decisions),
        ):
            if among.any():  # a game that has been taken leaves no second "closest" in its place
                yield from self._best(why, among & (merit == merit[among].max()), merit)

        bots = range(len(mu))
        for bot in bots:
            seated = self._seated(bot)
            if not (seated & ~self._unused & (games.decisions <= MOST_DECISIONS)).any():
                yield from (
                    self._best("Among the closest", seated & clean & games.is_close, close)
                    or self._best("Another game", seated & clean, close)
                    or self._best("A forfeit", seated, games.decisions)
                )
        for bot in bots:
            yield from self._best("A forfeit", self._seated(bot, games.forfeits), games.decisions)
        for bot in bots:
            yield from self._best("One of the winner's best", clean & (winner == bot), upset)
        for why, among, merit in (
            ("Challenges and catches", clean & (games.disputes > 0), games.disputes),
            ("Among the closest", clean & games.is_close, close),
            ("Among the widest", clean, games.margin),
        ):
            for bot in bots:
                yield from self._best(why, among & self._seated(bot), merit)
        while rest := self._best("Another game", self._unused, games.disputes):
            yield from rest

    def _best(self, why: str, among: Array, merit: Array) -> list[tuple[int, str]]:
        """The best game not yet taken, if there is one."""
        games = np.flatnonzero(among & self._unused)
        if not len(games):
            return []
        best = games[merit[games].argmax()]
        self._unused[best] = False
        return [(int(best), why)]

    def _seated(self, bot: int, seats: Array | bool = True) -> Array:
        return np.asarray(((self._games.finish == bot) & seats).any(axis=1))
