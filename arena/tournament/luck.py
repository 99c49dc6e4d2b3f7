"""The luck of stored games, and each bot's win rate with its luck taken out."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.luck import VERSION, game_luck
from arena.model.record import Record
from arena.model.tournament import ScheduledMatch, Tournament
from arena.rating.shares import mean_interval
from arena.store import Store
from arena.store.caches import LuckCache, open_luck_cache
from arena.uno.rules import Rules

QUICK_GAMES = 1200
"""A command that was not asked for luck works it out only if no more games than this lack it."""

_BYTES_PER_SEAT = 16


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
    luck = game_luck(record, rules)
    won = [stats.won for stats in record.stats]
    return (
        np.column_stack([record.seating, luck.points.sum(axis=0), luck.wins.sum(axis=0), won]).astype("<f4").tobytes()
    )


def _unpacked(games: bytes, seats: int) -> NDArray[Any]:
    return np.frombuffer(games, "<f4").reshape(-1, seats, 4).astype(float)


def seat_luck(record: Record, rules: Rules) -> SeatLuck:
    """The luck of a game, without the cache."""
    return _seat_luck(_unpacked(_packed(record, rules), len(record.seating))[0])


def _seat_luck(game: NDArray[Any]) -> SeatLuck:
    _, points, wins, won = game.T
    return SeatLuck(points.round(2).tolist(), (won - wins).round(4).tolist())


class _MatchLuck(NamedTuple):
    """The luck of those games of a match that have it."""

    match: ScheduledMatch
    numbers: NDArray[Any]
    packed: bytes  # of each game, one after another


def match_luck(store: Store, rules: Rules, match: ScheduledMatch, numbers: Collection[int]) -> dict[int, SeatLuck]:
    """The luck of some games of a match, by number."""
    [found] = _cached(store, rules, [match], lambda number: number in numbers)
    return dict(zip(found.numbers.tolist(), map(_seat_luck, _unpacked(found.packed, len(match.bots))), strict=True))


def _cached(
    store: Store, rules: Rules, schedule: Iterable[ScheduledMatch], work_out: Callable[[int], bool] | None = None
) -> Iterator[_MatchLuck]:
    """Each match's cached games, after adding those that are missing if `work_out` agrees."""
    with open_luck_cache(store.folder, VERSION) as cache:
        for match in schedule:
            whole = store.games.cache.get("luck", match, list[_MatchLuck]) if store.games.cache else []
            if whole:
                yield whole[0]
            elif (cached := _sound_values(cache, match)) or work_out:
                stored = store.games.checksums(match)
                new = [
                    (number, checksum, _packed(record, rules))
                    for number, checksum in stored
                    if (number, checksum) not in cached and work_out and work_out(number)
                    for record in store.games.records(match.id, range(number, number + 1))
                ]
                cache.add(match.id, new)
                cached |= {(number, checksum): packed for number, checksum, packed in new}
                games = {game[0]: cached[game] for game in stored if game in cached}
                found = _MatchLuck(match, np.array(list(games), np.int64), b"".join(games.values()))
                if len(games) == len(stored):
                    whole.append(found)
                yield found


def _sound_values(cache: LuckCache, match: ScheduledMatch) -> dict[tuple[int, bytes], bytes]:
    """What is cached for a match, or nothing if it is damaged."""
    seats = len(match.bots)
    if cached := cache.of_match(match.id, size=seats * _BYTES_PER_SEAT):
        values = np.frombuffer(b"".join(cached.values()), "<f4")
        if not np.isfinite(values).all() or not {*values[::4].tolist()} <= {*range(seats)}:
            return {}
    return cached


def work_out_luck(store: Store, tournaments: Sequence[Tournament], should_stop: Callable[[], bool]) -> bool:
    """Fill the cache, until `should_stop`. Says whether every game is now in it."""
    for tournament in tournaments:
        for _ in _cached(store, tournament.settings.rules, tournament.current_matches, lambda _: not should_stop()):
            if should_stop():
                return False
    return True


def bot_luck(
    store: Store, tournaments: Sequence[Tournament], most_new: float = QUICK_GAMES
) -> list[dict[str, BotLuck]]:
    """For each tournament, each bot's luck by name. Missing games are worked out if there are at most `most_new`."""
    found = []
    for tournament in tournaments:
        rules = tournament.settings.rules
        schedule = tournament.current_matches
        matches = list(_cached(store, rules, schedule))
        missing = most_new and sum(store.games.counts(schedule)) - sum(len(each.numbers) for each in matches)
        if 0 < missing <= most_new:
            most_new -= missing
            matches = list(_cached(store, rules, schedule, lambda _: True))
        found.append(_summed(tournament, matches))
    return found


def _summed(tournament: Tournament, matches: Sequence[_MatchLuck]) -> dict[str, BotLuck]:
    if not matches:
        return {}
    seats = tournament.settings.seats
    shares_deals = tournament.settings.shares_deals
    players = dict.fromkeys([*tournament.bots.values(), *(bot for each in matches for bot in each.match.bots)])
    number_of = {bot: number for number, bot in enumerate(players)}
    decks: dict[object, int] = {}
    deck = [decks.setdefault(match.bots[1:] if shares_deals else match.id, len(decks)) for match, _, _ in matches]
    lineups = np.array([[number_of[bot] for bot in each.match.bots] for each in matches])
    of_game = np.repeat(np.arange(len(matches)), [len(each.numbers) for each in matches])
    deals = np.concatenate([each.numbers for each in matches]) // seats + (np.array(deck)[of_game] << 32)
    # From here on, arrays have an entry for each seat of each game.
    place, points, wins, won = _unpacked(b"".join(each.packed for each in matches), seats).reshape(-1, 4).T
    seated = lineups[of_game.repeat(seats), place.astype(np.intp)]
    deals = deals.repeat(seats)
    by_bot = np.split(seated.argsort(kind="stable"), np.bincount(seated, minlength=len(number_of)).cumsum())
    found = {}
    for name, bot in tournament.bots.items():
        if len(own := by_bot[number_of[bot]]):
            adjusted = won[own] - wins[own]
            rate, low, high = np.clip([adjusted.mean(), *mean_interval(adjusted, deals[own])], 0, 1).tolist()
            found[name] = BotLuck(len(own), float(points[own].mean()), float(wins[own].mean()), rate, (low, high))
    return found
