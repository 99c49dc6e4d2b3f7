"""Playing a single game outside a tournament: between bots for `arena watch`, or with a person for `arena play`."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from arena.errors import BotError
from arena.model.batch import Fixture
from arena.model.bot import Bot
from arena.model.match import MatchFactory
from arena.model.record import Record, StoredGame
from arena.model.settings import Settings
from arena.practice.game_cache import keep
from arena.practice.players import ObservedPlayer
from arena.protocol.lines import Message
from arena.referee.executor import BotExecutor
from arena.referee.game import Referee
from arena.referee.player import Person, Player
from arena.referee.series import Series
from arena.uno.events import Event

PERSON = Bot("Player", "")
_QUOTA_CHECK_S = 0.02


def watch(bots: Sequence[Bot], settings: Settings, seed: str, executor: BotExecutor) -> tuple[StoredGame, list[str]]:
    """Play a game between bots. Return it, with what the first bot wrote to stderr for each of its moves."""
    players, records = _checked_players(bots, settings, executor), list[Record]()
    players[0] = watched = ObservedPlayer(bots[0], settings, executor)
    watched.logs = []
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as series:
        series.play(_fixture(settings, seed))
    return _cached(bots, settings, seed, records[0]), watched.logs


def play(
    bots: Sequence[Bot],
    settings: Settings,
    seed: str,
    executor: BotExecutor,
    show: Callable[[Event], None],
    choose: Callable[[Message], Message],
) -> StoredGame:
    """Play a game with a person in seat 0. `show` gets each event that they see, and `choose` gives a legal reply."""
    players, records, shown = [Person(), *_checked_players(bots, settings, executor)], list[Record](), 0
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as series:
        referee = series.begin(_fixture(settings, seed))
        while True:
            for event in referee.events(0)[shown:]:
                show(event)
                shown += 1
            if referee.seat is None:
                break
            if referee.seat == 0:
                question = referee.question()
                with _checking_quotas(referee):
                    reply = choose(question)
                referee.answer(0, reply)
            else:
                referee.step()
        series.finish(referee)
    return _cached([PERSON, *bots], settings, seed, records[0])


@contextmanager
def _checking_quotas(referee: Referee) -> Iterator[None]:
    """Check the bots' quotas from another thread until the block ends. The block must not use the referee."""
    done = threading.Event()

    def check() -> None:
        while not done.wait(_QUOTA_CHECK_S):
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


def _fixture(settings: Settings, seed: str) -> Fixture:
    """The game to play. Its cards do not depend on the bots, so an author can try a change on the same deal."""
    return Fixture(0, MatchFactory(settings, seed).match(()).deal_key(0), tuple(range(settings.seats)))


def _cached(bots: Sequence[Bot], settings: Settings, seed: str, record: Record) -> StoredGame:
    match = MatchFactory(settings, seed).match(tuple(bots))
    keep(match, settings, record)
    names, hashes = zip(*((bot.name, bot.hash) for bot in bots), strict=True)
    return StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, record)
