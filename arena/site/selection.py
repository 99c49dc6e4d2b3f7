"""Choosing the games that are worth watching."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.model.match import game_id
from arena.model.record import StoredGame
from arena.store import Store
from arena.store.columns import GameColumns, game_columns
from arena.tournament.standings import Standings

MOST_DECISIONS = 20_000  # a longer game would make a page of many megabytes

Array = NDArray[Any]


class Pick(NamedTuple):
    """A game, and why it was chosen."""

    game: StoredGame
    why: str


def choose_games(store: Store, standings: Standings, most: int) -> list[Pick]:
    """Up to `most` games: the tournament's highlights, then one for every bot, then more for each from the top."""
    if not (most and any(row.head_to_head for row in standings.rows)):
        return []
    chosen = islice(_Catalogue(store, standings).candidates(), most)
    return [Pick(store.games.find(game), why) for game, why in chosen]


class _Catalogue:
    """A few numbers for each game. Bots go by their place in the standings, and seats in order of finish."""

    def __init__(self, store: Store, standings: Standings) -> None:
        self._rows, field = standings.rows, standings.tournament.bots
        shown = {field[row.bot] for row in self._rows}
        self._schedule = [match for match in standings.tournament.schedule if shown.issuperset(match.bots)]
        parts = map(self._columns, game_columns(store.games, self._schedule, [field[row.bot] for row in self._rows]))
        columns = map(np.concatenate, zip(*parts, strict=True))
        self._ids, self._finish, self._margin, self._clashes, self._length, self._forfeits = columns
        self._unused = self._length <= MOST_DECISIONS

    def candidates(self) -> Iterator[tuple[str, str]]:
        """Ids, best first, each with the reason."""
        mu, winner = np.array([row.mu for row in self._rows]), self._finish[:, 0]
        upset = mu[self._finish[:, 1:]].max(axis=1) - mu[winner]
        clean, close = ~self._forfeits.any(axis=1), -self._margin
        places = self._finish[:, :2].sum(axis=1)
        for why, among, merit in (
            ("Top of the table", clean & (places == places.min()), close),
            ("Biggest upset", clean & (upset > 0), upset),
            ("Closest finish", clean, close),
            ("Most challenges and catches", clean & (self._clashes > 0), self._clashes),
            ("Widest win", clean, self._margin),
            ("Longest game", clean, self._length),
        ):
            if among.any():  # a game that has been taken leaves no second "closest" in its place
                yield from self._best(why, among & (merit == merit[among].max()), merit)

        bots = range(len(self._rows))
        for bot in bots:
            seated = self._seated(bot)
            if not (seated & ~self._unused & (self._length <= MOST_DECISIONS)).any():
                yield from self._best("Among the closest", seated & clean, close) or self._best(
                    "A forfeit", seated, self._length
                )
        for bot in bots:
            yield from self._best("A forfeit", self._seated(bot, self._forfeits), self._length)
        for bot in bots:
            yield from self._best("One of the winner's best", clean & (winner == bot), upset)
        for why, among, merit in (
            ("Challenges and catches", clean & (self._clashes > 0), self._clashes),
            ("Among the closest", clean, close),
            ("Among the widest", clean, self._margin),
        ):
            for bot in bots:
                yield from self._best(why, among & self._seated(bot), merit)
        while rest := self._best("Another game", self._unused, self._clashes):
            yield from rest

    def _best(self, why: str, among: Array, merit: Array) -> list[tuple[str, str]]:
        """The best game not yet taken, if there is one."""
        games = np.flatnonzero(among & self._unused)
        if not len(games):
            return []
        best = games[merit[games].argmax()]
        self._unused[best] = False
        position, number = self._ids[best].tolist()
        return [(game_id(self._schedule[position].id, number), why)]

    def _seated(self, bot: int, seats: Array | bool = True) -> Array:
        return np.asarray(((self._finish == bot) & seats).any(axis=1))

    def _columns(self, games: GameColumns) -> tuple[Array, ...]:
        stats, order = games.stats, games.stats.rank.argsort(axis=1)
        finish, scores, forfeits = (
            np.take_along_axis(by_seat, order, axis=1) for by_seat in (games.seated, stats.score, stats.forfeited > 0)
        )
        ids, clashes = np.column_stack([games.match, games.number]), (stats.challenges + stats.catches).sum(axis=1)
        return ids, finish, scores[:, 0] - scores[:, 1], clashes, stats.decisions.sum(axis=1), forfeits
