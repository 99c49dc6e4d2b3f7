"""The luck of stored games, and each bot's win rate with its luck taken out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.luck import VERSION, game_luck
from arena.model.bot import Bot
from arena.model.record import Record
from arena.model.tournament import ScheduledMatch, Tournament
from arena.rating.shares import mean_interval
from arena.store import Store
from arena.store.luck_cache import open_luck_cache
from arena.uno.rules import Rules

QUICK_GAMES = 1200
"""A command that was not asked for luck works it out only if no more games than this lack it."""


class SeatLuck(NamedTuple):
    """One game's luck. Each field goes by seat."""

    points: list[float]  # the part of its score that it owes to the cards
    adjusted_wins: list[float]  # its win, 1 or 0, less the luck of the cards


class BotLuck(NamedTuple):
    """How lucky a bot was, over those of its `games` whose luck has been worked out."""

    games: int
    points_per_game: float
    win_rate_luck: float  # how much of its win rate it owes to the cards
    adjusted_win_rate: float
    adjusted_interval: tuple[float, float]


def _packed(record: Record, rules: Rules) -> bytes:
    """For each seat: its bot's place in the match, its luck in points and in wins, and whether it won."""
    luck, won = game_luck(record, rules), [stats.won for stats in record.stats]
    return (
        np.column_stack([record.seating, luck.points.sum(axis=0), luck.wins.sum(axis=0), won]).astype("<f4").tobytes()
    )


def _unpacked(games: Sequence[bytes], seats: int) -> NDArray[Any]:
    return np.frombuffer(b"".join(games), "<f4").reshape(len(games), seats, 4).astype(float)


def seat_luck(record: Record, rules: Rules) -> SeatLuck:
    """The luck of a game, without the cache."""
    return _seat_luck(_packed(record, rules), len(record.seating))


def _seat_luck(packed: bytes, seats: int) -> SeatLuck:
    _, points, wins, won = _unpacked([packed], seats)[0].T
    return SeatLuck(points.round(2).tolist(), (won - wins).round(4).tolist())


def match_luck(store: Store, rules: Rules, match: ScheduledMatch, numbers: Collection[int]) -> dict[int, SeatLuck]:
    """The luck of some games of a match, by number."""
    [(_, games)] = _cached(store, rules, [match], lambda number: number in numbers)
    return {number: _seat_luck(packed, len(match.bots)) for number, packed in games.items()}


def _cached(
    store: Store, rules: Rules, schedule: Iterable[ScheduledMatch], work_out: Callable[[int], bool]
) -> Iterator[tuple[ScheduledMatch, dict[int, bytes]]]:
    """Each match's cached games by number, after adding those that are missing if `work_out` agrees."""
    with open_luck_cache(store.folder, VERSION) as cache:
        for match in schedule:
            cached, stored = cache.of_match(match.id), store.games.checksums(match)
            new = [
                (number, checksum, _packed(record, rules))
                for number, checksum in stored
                if (number, checksum) not in cached and work_out(number)
                for record in store.games.records(match.id, range(number, number + 1))
            ]
            cache.add(match.id, new)
            cached |= {(number, checksum): packed for number, checksum, packed in new}
            yield match, {game[0]: cached[game] for game in stored if game in cached}


def work_out_luck(store: Store, tournaments: Sequence[Tournament], should_stop: Callable[[], bool]) -> bool:
    """Fill the cache, until `should_stop`. Says whether every game is now in it."""
    for tournament in tournaments:
        for _ in _cached(store, tournament.settings.rules, _current(tournament), lambda _: not should_stop()):
            if should_stop():
                return False
    return True


def bot_luck(
    store: Store, tournaments: Sequence[Tournament], most_new: float = QUICK_GAMES
) -> list[dict[str, BotLuck]]:
    """For each tournament, each bot's luck by name. Missing games are worked out if there are at most `most_new`."""
    found = []
    for tournament in tournaments:
        rules, schedule = tournament.settings.rules, _current(tournament)
        matches = list(_cached(store, rules, schedule, lambda _: False))
        missing = sum(map(store.games.count, schedule)) - sum(len(games) for _, games in matches)
        if 0 < missing <= most_new:
            most_new -= missing
            matches = list(_cached(store, rules, schedule, lambda _: True))
        found.append(_summed(tournament, matches))
    return found


def _current(tournament: Tournament) -> list[ScheduledMatch]:
    bots = set(tournament.bots.values())
    return [match for match in tournament.schedule if not bots.isdisjoint(match.bots)]


def _summed(tournament: Tournament, matches: Sequence[tuple[ScheduledMatch, dict[int, bytes]]]) -> dict[str, BotLuck]:
    seats, shares_deals = tournament.settings.seats, tournament.settings.shares_deals
    parts: defaultdict[Bot, list[NDArray[Any]]] = defaultdict(list)
    decks: dict[object, int] = {}
    for match, games in matches:
        deck = decks.setdefault(match.bots[1:] if shares_deals else match.id, len(decks))
        values = _unpacked(list(games.values()), seats)
        values = np.dstack([values, np.repeat(np.array(list(games)) // seats + (deck << 32), seats).reshape(-1, seats)])
        for place, bot in enumerate(match.bots if games else ()):
            parts[bot].append(values[values[:, :, 0] == place])
    found = {}
    for name, bot in tournament.bots.items():
        if bot in parts:
            _, points, wins, won, deals = np.concatenate(parts[bot]).T
            rate, (low, high) = (
                np.clip((won - wins).mean(), 0, 1),
                np.clip(mean_interval(won - wins, deals), 0, 1).tolist(),
            )
            found[name] = BotLuck(len(won), float(points.mean()), float(wins.mean()), float(rate), (low, high))
    return found
