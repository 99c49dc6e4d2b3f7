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

_VALUES_PER_SEAT = 4  # see `_packed`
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
    """Work out a game's luck, and pack it for the cache.

    Each seat has four floats: its bot's place in the match, its luck in points, its luck in wins, and whether it won.
    """
    luck = game_luck(record, rules)
    won = [stats.won for stats in record.stats]
    by_seat = np.column_stack([record.seating, luck.points.sum(axis=0), luck.wins.sum(axis=0), won])
    return by_seat.astype("<f4").tobytes()


def _unpacked(games: bytes, seats: int) -> NDArray[Any]:
    """Packed games as an array, indexed by game, seat and value."""
    return np.frombuffer(games, "<f4").reshape(-1, seats, _VALUES_PER_SEAT).astype(float)


def seat_luck(record: Record, rules: Rules) -> SeatLuck:
    """The luck of a game, without the cache."""
    [game] = _unpacked(_packed(record, rules), seats=len(record.seating))
    return _as_seat_luck(game)


def _as_seat_luck(game: NDArray[Any]) -> SeatLuck:
    _, points_luck, win_luck, won = game.T
    return SeatLuck(points_luck.round(2).tolist(), (won - win_luck).round(4).tolist())


class _MatchLuck(NamedTuple):
    """The luck of those games of a match that have it."""

    match: ScheduledMatch
    numbers: NDArray[Any]
    packed: bytes  # of each game, one after another


def match_luck(store: Store, rules: Rules, match: ScheduledMatch, numbers: Collection[int]) -> dict[int, SeatLuck]:
    """The luck of some games of a match, by number."""
    [luck] = _luck_by_match(store, rules, [match], should_work_out=lambda number: number in numbers)
    games = _unpacked(luck.packed, seats=len(match.bots))
    return {number: _as_seat_luck(game) for number, game in zip(luck.numbers.tolist(), games, strict=True)}


def _luck_by_match(
    store: Store, rules: Rules, schedule: Iterable[ScheduledMatch], should_work_out: Callable[[int], bool] | None = None
) -> Iterator[_MatchLuck]:
    """Yield the luck of each match, from memory or from the cache on disk.

    A game that is not cached is worked out if `should_work_out` accepts its number. Without that function, a match
    with nothing cached is passed over.
    """
    with open_luck_cache(store.folder, VERSION) as cache:
        for match in schedule:
            # The store keeps this list for the match. It is empty, or holds the luck of all the match's games.
            in_memory = store.games.cache.get("luck", match, list[_MatchLuck]) if store.games.cache else []
            if in_memory:
                yield in_memory[0]
                continue
            cached = _read_cache(cache, match)
            if not cached and not should_work_out:
                continue
            stored = store.games.checksums(match)
            new_games = []
            for number, checksum in stored:
                if (number, checksum) not in cached and should_work_out and should_work_out(number):
                    for record in store.games.records(match.id, range(number, number + 1)):
                        new_games.append((number, checksum, _packed(record, rules)))
            cache.add(match.id, new_games)
            cached |= {(number, checksum): packed for number, checksum, packed in new_games}
            games = {number: cached[number, checksum] for number, checksum in stored if (number, checksum) in cached}
            luck = _MatchLuck(match, np.array(list(games), np.int64), b"".join(games.values()))
            if len(games) == len(stored):
                in_memory.append(luck)
            yield luck


def _read_cache(cache: LuckCache, match: ScheduledMatch) -> dict[tuple[int, bytes], bytes]:
    """The packed luck of a match's cached games, by number and checksum. It is empty if any of it is damaged."""
    seats = len(match.bots)
    cached = cache.of_match(match.id, size=seats * _BYTES_PER_SEAT)
    if not cached:
        return {}
    values = np.frombuffer(b"".join(cached.values()), "<f4")
    places = set(values[::_VALUES_PER_SEAT].tolist())
    is_intact = np.isfinite(values).all() and places.issubset(range(seats))
    return cached if is_intact else {}


def work_out_luck(store: Store, tournaments: Sequence[Tournament], should_stop: Callable[[], bool]) -> bool:
    """Fill the cache, until `should_stop`. Returns whether every game is now in it."""
    for tournament in tournaments:
        rules = tournament.settings.rules
        for _ in _luck_by_match(store, rules, tournament.current_matches, should_work_out=lambda _: not should_stop()):
            if should_stop():
                return False
    return True


def bot_luck(
    store: Store, tournaments: Sequence[Tournament], most_new: float = QUICK_GAMES
) -> list[dict[str, BotLuck]]:
    """For each tournament, each bot's luck by name.

    At most `most_new` games are worked out in all. A tournament that lacks more than are left has only what is cached.
    """
    by_tournament = []
    allowance = most_new
    for tournament in tournaments:
        rules = tournament.settings.rules
        schedule = tournament.current_matches
        matches = list(_luck_by_match(store, rules, schedule))
        if allowance:
            missing = sum(store.games.counts(schedule)) - sum(len(luck.numbers) for luck in matches)
            if 0 < missing <= allowance:
                allowance -= missing
                matches = list(_luck_by_match(store, rules, schedule, should_work_out=lambda _: True))
        by_tournament.append(_luck_by_bot(tournament, matches))
    return by_tournament


def _luck_by_bot(tournament: Tournament, matches: Sequence[_MatchLuck]) -> dict[str, BotLuck]:
    """Add up the luck of some matches for each bot of a tournament that played in them."""
    if not matches:
        return {}
    seats = tournament.settings.seats
    scheduled_bots = [bot for luck in matches for bot in luck.match.bots]
    players = dict.fromkeys([*tournament.bots.values(), *scheduled_bots])
    number_of = {bot: number for number, bot in enumerate(players)}
    lineups = np.array([[number_of[bot] for bot in luck.match.bots] for luck in matches])
    match_of_game = np.repeat(np.arange(len(matches)), [len(luck.numbers) for luck in matches])

    # From here on, arrays have an entry for each seat of each game.
    games = _unpacked(b"".join(luck.packed for luck in matches), seats)
    place_in_match, points_luck, win_luck, won = games.reshape(-1, _VALUES_PER_SEAT).T
    seated = lineups[match_of_game.repeat(seats), place_in_match.astype(np.intp)]
    deals = _deal_of_each_game(tournament, matches, match_of_game).repeat(seats)
    seat_counts = np.bincount(seated, minlength=len(number_of))
    seats_by_bot = np.split(seated.argsort(kind="stable"), seat_counts.cumsum())

    by_name = {}
    for name, bot in tournament.bots.items():
        bot_seats = seats_by_bot[number_of[bot]]
        if len(bot_seats) == 0:
            continue
        adjusted = won[bot_seats] - win_luck[bot_seats]
        rate, low, high = np.clip([adjusted.mean(), *mean_interval(adjusted, deals[bot_seats])], 0, 1).tolist()
        by_name[name] = BotLuck(
            games=len(bot_seats),
            points_per_game=float(points_luck[bot_seats].mean()),
            win_rate_luck=float(win_luck[bot_seats].mean()),
            adjusted_win_rate=rate,
            adjusted_interval=(low, high),
        )
    return by_name


def _deal_of_each_game(
    tournament: Tournament, matches: Sequence[_MatchLuck], match_of_game: NDArray[Any]
) -> NDArray[Any]:
    """A number for each game, which is the same for games that were dealt the same cards."""
    settings = tournament.settings
    # Each match has its own series of deals, except that a gauntlet's matches against the same opponents share one.
    series_numbers: dict[object, int] = {}
    series_of_match = []
    for luck in matches:
        series = luck.match.bots[1:] if settings.shares_deals else luck.match.id
        series_of_match.append(series_numbers.setdefault(series, len(series_numbers)))
    deal_in_series = np.concatenate([luck.numbers for luck in matches]) // settings.seats
    deals: NDArray[Any] = deal_in_series + (np.array(series_of_match)[match_of_game] << 32)
    return deals
