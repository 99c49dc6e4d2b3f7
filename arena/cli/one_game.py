"""`arena watch` and `arena play`: one game, here and now."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from arena.cli.human import HELP, Human
from arena.errors import BotError
from arena.model.batch import Fixture
from arena.model.bot import Bot
from arena.model.match import MatchFactory
from arena.model.record import Record, StoredGame
from arena.model.settings import Settings
from arena.paths import DEFAULT_RESULTS
from arena.practice.game_cache import keep
from arena.practice.players import LocalPlayer, ObservedPlayer
from arena.practice.setup import blaming
from arena.protocol.lines import hello
from arena.referee.executor import BotExecutor
from arena.referee.player import Player
from arena.referee.series import Series
from arena.render.narration import account, fault_text
from arena.render.wording import replay_command


def watch(
    bots: Sequence[Bot], settings: Settings, seed: str, executor: BotExecutor, open_cards: bool
) -> Iterator[Text]:
    """The account of a game, with the first bot's stderr before each of its moves."""
    players = _players(bots, settings, executor)
    watched = ObservedPlayer(
        executor.launcher(bots[0], settings.limits), hello(settings.rules, settings.limits), settings.limits
    )
    watched.logs = []
    game = _play(bots, [watched, *players[1:]], settings, seed, executor)
    yield from account(game, None if open_cards else 0, DEFAULT_RESULTS, [(0, log) for log in watched.logs])
    yield Text(f"\nFor the same cards again, pass --seed {seed}", "dim")


def play(
    bots: Sequence[Bot],
    settings: Settings,
    seed: str,
    executor: BotExecutor,
    console: Console,
    read: Callable[[str], str],
) -> None:
    """Seat a person first, before the bots. Raises QuitError if they leave."""
    table = [Bot("Player", ""), *bots]
    players = [
        LocalPlayer(Human([bot.name for bot in table], console, read).choose),
        *_players(bots, settings, executor),
    ]
    console.print(Text(HELP))
    game = _play(table, players, settings, seed, executor)
    for fault in game.record.faults:
        console.print(fault_text(game.bots[fault.seat], fault), Text(f"\n  {replay_command(game.id, fault.seat)}"))
    console.print(Text(f"\nTo see everyone's cards: arena replay {game.id}", "dim"))


def _players(bots: Sequence[Bot], settings: Settings, executor: BotExecutor) -> list[Player]:
    for bot in bots:
        with blaming(bot.name):
            if refusal := executor.startup_check(bot, settings.rules, settings.limits):
                raise BotError(refusal)
    return [executor.player(bot, settings.rules, settings.limits) for bot in bots]


def _play(
    bots: Sequence[Bot], players: Sequence[Player], settings: Settings, seed: str, executor: BotExecutor
) -> StoredGame:
    """The cards depend on the seed alone, so that an author can try a change on the same deal."""
    match = MatchFactory(settings, seed).match(tuple(bots))
    key = MatchFactory(settings, seed).match(()).deal_key(0)
    records: list[Record] = []
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as table:
        table.play(Fixture(0, key, tuple(range(len(bots)))))
    keep(match, settings, records[0])
    names, hashes = zip(*((bot.name, bot.hash) for bot in bots), strict=True)
    return StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, records[0])
