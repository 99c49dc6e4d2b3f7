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
    """The deal of a stored game, and the seat that the user takes in it: in person, or through their bot."""

    key: bytes
    seat: int


Cards = str | StoredDeal  # a seed, with which the user has seat 0, or a stored deal

_Seated = TypeVar("_Seated")


def user_seat(cards: Cards) -> int:
    """The seat of the user, or of the user's bot."""
    return cards.seat if isinstance(cards, StoredDeal) else 0


def by_seat(user_first: Sequence[_Seated], cards: Cards) -> list[_Seated]:
    """Put a list in the order of the seats: its first item moves to the user's seat, and the others fill the rest."""
    user, *seated = user_first
    seated.insert(user_seat(cards), user)
    return seated


def watch(
    bots: Sequence[Bot], settings: Settings, cards: Cards, executor: BotExecutor
) -> tuple[StoredGame, dict[int, str]]:
    """Play a game between bots. Return it, with what the first bot wrote to stderr, by the number of its move."""
    players = by_seat(_checked_players(bots, settings, executor), cards)
    record, logs = _play_logged(players, user_seat(cards), bots[0], settings, _fixture(settings, cards), executor)
    return _cache_game(bots, settings, cards, record), logs


def play_watched(
    match: Match, settings: Settings, number: int, watched: int, executor: BotExecutor
) -> tuple[Record, dict[int, str]]:
    """Play one game of a match. Return its record, with what `match.bots[watched]` wrote to stderr, by move."""
    players: list[Player] = [executor.player(bot, settings.rules, settings.limits) for bot in match.bots]
    return _play_logged(players, watched, match.bots[watched], settings, match.fixture(number), executor)


def _play_logged(
    players: list[Player], index: int, bot: Bot, settings: Settings, fixture: Fixture, executor: BotExecutor
) -> tuple[Record, dict[int, str]]:
    """Play a game with `bot`, observed, in place of `players[index]`. Return the record, and its stderr by move."""
    observed = ObservedPlayer(bot, settings, executor)
    observed.logs = []
    players[index] = observed
    records: list[Record] = []
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as series:
        series.play(fixture)
    record = records[0]

    # The logs are in the order of the bot's moves, and a replay gives the numbers of those moves.
    unnamed = ("",) * len(players)
    game = StoredGame(settings.name, "", unnamed, unnamed, settings.rules, settings.limits, record)
    seat = fixture.seating.index(index)
    numbers = (question.number for question in Replay(game).questions([seat]))
    return record, dict(zip(numbers, observed.logs, strict=False))  # a forfeit's stderr is in its fault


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
    records: list[Record] = []
    events_shown = 0
    seat = user_seat(cards)
    with Series(by_seat(players, cards), settings.rules, executor.sandbox.policy.level, records.append) as series:
        referee = series.begin(_fixture(settings, cards))
        while True:
            for event in referee.events(seat)[events_shown:]:
                show(event)
                events_shown += 1
            if referee.seat is None:  # the game is over
                break
            if referee.seat == seat:
                question = referee.question()
                with _checking_quotas(referee):
                    reply = choose(question)
                referee.answer(seat, reply)
            else:
                referee.step()
        series.finish(referee)
    return _cache_game([PERSON, *bots], settings, cards, records[0])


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
    checking.result()  # raises what the thread raised


def _checked_players(bots: Sequence[Bot], settings: Settings, executor: BotExecutor) -> list[Player]:
    """A player for each bot. Raises BotError unless every bot passes its startup check."""
    for bot in bots:
        if refusal := executor.startup_check(bot, settings.rules, settings.limits):
            raise BotError(f"{bot.name} cannot play. {refusal}")
    return [executor.player(bot, settings.rules, settings.limits) for bot in bots]


def _fixture(settings: Settings, cards: Cards) -> Fixture:
    """The game to play. A seed gives one deal, whatever the command, the bots, the rules and the limits."""
    if isinstance(cards, StoredDeal):
        key = cards.key
    else:
        empty_match = MatchFactory(Settings(name="watch"), cards).match(())
        key = empty_match.deal_key(0)
    return Fixture(0, key, tuple(range(settings.seats)))


def _cache_game(bots: Sequence[Bot], settings: Settings, cards: Cards, record: Record) -> StoredGame:
    """Put a finished game in the cache for `arena replay`, and return it. `bots` has the user's first."""
    seated = tuple(by_seat(bots, cards))
    seed = cards.key.hex() if isinstance(cards, StoredDeal) else cards
    match = MatchFactory(settings, seed).match(seated)
    keep(match, settings, record)
    names = tuple(bot.name for bot in seated)
    hashes = tuple(bot.hash for bot in seated)
    return StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, record)
