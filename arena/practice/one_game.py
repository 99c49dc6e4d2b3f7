"""Playing a single game outside a tournament: between bots for `arena watch`, or with a person for `arena play`."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from arena.errors import BotError
from arena.model.bot import Bot
from arena.model.match import Fixture, Match, MatchFactory
from arena.model.record import Record, StoredGame
from arena.model.settings import Settings
from arena.practice.game_cache import keep
from arena.practice.players import ObservedPlayer
from arena.protocol.lines import Message
from arena.referee.executor import BotExecutor
from arena.referee.game import Referee
from arena.referee.player import HumanPlayer, Player
from arena.referee.replay import Replay
from arena.referee.series import Series
from arena.uno.events import Event

PERSON = Bot("Player", "")
_QUOTA_CHECK_SECONDS = 0.02


class StoredDeal(NamedTuple):
    """The deal of a stored game, and the seat that the author's bot or the person takes in it."""

    key: bytes
    seat: int


Cards = str | StoredDeal  # a seed, with which the author has seat 0, or a stored deal

_Seated = TypeVar("_Seated")


def own_seat(cards: Cards) -> int:
    """The seat of the author's bot, or of the person."""
    return cards.seat if isinstance(cards, StoredDeal) else 0


def by_seat(own_first: Sequence[_Seated], cards: Cards) -> list[_Seated]:
    """A list in the order of the seats: its first item moves to the author's seat, and the others fill the rest."""
    own, *others = own_first
    others.insert(own_seat(cards), own)
    return others


def watch(
    bots: Sequence[Bot], settings: Settings, cards: Cards, executor: BotExecutor
) -> tuple[StoredGame, dict[int, str]]:
    """Play a game between bots. Return it, with what the first bot wrote to stderr, by the number of its move."""
    players = by_seat(_checked_players(bots, settings, executor), cards)
    record, logs = _play_logged(players, own_seat(cards), bots[0], settings, _fixture(settings, cards), executor)
    return _cached(bots, settings, cards, record), logs


def play_watched(
    match: Match, settings: Settings, number: int, watched: int, executor: BotExecutor
) -> tuple[Record, dict[int, str]]:
    """Play one game of a match. Return it, with what the bot at the place `watched` wrote to stderr, by move."""
    players: list[Player] = [executor.player(bot, settings.rules, settings.limits) for bot in match.bots]
    return _play_logged(players, watched, match.bots[watched], settings, match.fixture(number), executor)


def _play_logged(
    players: list[Player], place: int, bot: Bot, settings: Settings, fixture: Fixture, executor: BotExecutor
) -> tuple[Record, dict[int, str]]:
    players[place] = watched = ObservedPlayer(bot, settings, executor)
    watched.logs = []
    records: list[Record] = []
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as series:
        series.play(fixture)
    unnamed = ("",) * len(players)
    game = StoredGame(settings.name, "", unnamed, unnamed, settings.rules, settings.limits, records[0])
    numbers = (question.number for question in Replay(game).questions([fixture.seating.index(place)]))
    return records[0], dict(zip(numbers, watched.logs, strict=False))  # a forfeit's stderr is in its fault


def play(
    bots: Sequence[Bot],
    settings: Settings,
    cards: Cards,
    executor: BotExecutor,
    show: Callable[[Event], None],
    choose: Callable[[Message], Message],
) -> StoredGame:
    """Play a game with a person. `show` gets each event that they see, and `choose` gives a legal reply."""
    players = [HumanPlayer(), *_checked_players(bots, settings, executor)]
    records = list[Record]()
    shown = 0
    seat = own_seat(cards)
    with Series(by_seat(players, cards), settings.rules, executor.sandbox.policy.level, records.append) as series:
        referee = series.begin(_fixture(settings, cards))
        while True:
            for event in referee.events(seat)[shown:]:
                show(event)
                shown += 1
            if referee.seat is None:
                break
            if referee.seat == seat:
                question = referee.question()
                with _checking_quotas(referee):
                    reply = choose(question)
                referee.answer(seat, reply)
            else:
                referee.step()
        series.finish(referee)
    return _cached([PERSON, *bots], settings, cards, records[0])


@contextmanager
def _checking_quotas(referee: Referee) -> Iterator[None]:
    """Check the bots' quotas from another thread until the block ends. The block must not use the referee."""
    done = threading.Event()

    def check() -> None:
        while not done.wait(_QUOTA_CHECK_SECONDS):
            referee.check_quotas()

    with ThreadPoolExecutor(1) as pool:
        try:
            checking = pool.submit(check)
            yield
        finally:
            done.set()
    checking.result()


def _checked_players(bots: Sequence[Bot], settings: Settings, executor: BotExecutor) -> list[Player]:
    for bot in bots:
        if refusal := executor.startup_check(bot, settings.rules, settings.limits):
            raise BotError(f"{bot.name} cannot play. {refusal}")
    return [executor.player(bot, settings.rules, settings.limits) for bot in bots]


def _fixture(settings: Settings, cards: Cards) -> Fixture:
    """The game to play. A seed gives one deal, whatever the command, the bots, the rules and the limits."""
    key = MatchFactory(Settings(name="watch"), cards).match(()).deal_key(0) if isinstance(cards, str) else cards.key
    return Fixture(0, key, tuple(range(settings.seats)))


def _cached(bots: Sequence[Bot], settings: Settings, cards: Cards, record: Record) -> StoredGame:
    bots = by_seat(bots, cards)
    match = MatchFactory(settings, cards if isinstance(cards, str) else cards.key.hex()).match(tuple(bots))
    keep(match, settings, record)
    names, hashes = zip(*((bot.name, bot.hash) for bot in bots), strict=True)
    return StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, record)
