"""`arena watch` and `arena play`: one game, here and now."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from arena.authoring.human import HELP, Human
from arena.authoring.keepsakes import keep
from arena.authoring.players import LocalPlayer, ObservedPlayer
from arena.authoring.workbench import blaming
from arena.errors import BotError
from arena.model.batch import Fixture
from arena.model.bot import Bot
from arena.model.match import Matchmaker
from arena.model.record import Record
from arena.model.settings import Settings
from arena.places import DEFAULT_RESULTS
from arena.referee.player import Player
from arena.referee.table import Table
from arena.referee.venue import Venue
from arena.reports.narration import account, fault_text
from arena.reports.wording import replay_command
from arena.store.games import StoredGame
from arena.wire.lines import hello


def watch(bots: Sequence[Bot], settings: Settings, seed: str, venue: Venue, open_cards: bool) -> Iterator[Text]:
    """The account of a game, with the first bot's stderr before each of its moves."""
    players = _players(bots, settings, venue)
    watched = ObservedPlayer(
        venue.launcher(bots[0], settings.limits), hello(settings.rules, settings.limits), settings.limits
    )
    watched.logs = []
    game = _play(bots, [watched, *players[1:]], settings, seed, venue)
    yield from account(game, None if open_cards else 0, DEFAULT_RESULTS, [(0, log) for log in watched.logs])
    yield Text(f"\nFor the same cards again, pass --seed {seed}", "dim")


def play(
    bots: Sequence[Bot], settings: Settings, seed: str, venue: Venue, console: Console, read: Callable[[str], str]
) -> None:
    """Seat a person first, before the bots. Raises QuitError if they leave."""
    table = [Bot("Player", ""), *bots]
    players = [LocalPlayer(Human([bot.name for bot in table], console, read).choose), *_players(bots, settings, venue)]
    console.print(Text(HELP))
    game = _play(table, players, settings, seed, venue)
    for fault in game.record.faults:
        console.print(fault_text(game.bots[fault.seat], fault), Text(f"\n  {replay_command(game.id, fault.seat)}"))
    console.print(Text(f"\nTo see everyone's cards: arena replay {game.id}", "dim"))


def _players(bots: Sequence[Bot], settings: Settings, venue: Venue) -> list[Player]:
    for bot in bots:
        with blaming(bot.name):
            if refusal := venue.audition(bot, settings.rules, settings.limits):
                raise BotError(refusal)
    return [venue.player(bot, settings.rules, settings.limits) for bot in bots]


def _play(bots: Sequence[Bot], players: Sequence[Player], settings: Settings, seed: str, venue: Venue) -> StoredGame:
    """The cards depend on the seed alone, so that an author can try a change on the same deal."""
    match = Matchmaker(settings, seed).match(tuple(bots))
    key = Matchmaker(settings, seed).match(()).deal_key(0)
    records: list[Record] = []
    with Table(players, settings.rules, venue.sandbox.policy.level, records.append) as table:
        table.play(Fixture(0, key, tuple(range(len(bots)))))
    keep(match, settings, records[0])
    names, hashes = zip(*((bot.name, bot.hash) for bot in bots), strict=True)
    return StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, records[0])
