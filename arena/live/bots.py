"""The bots of a table: its opponents, and the adviser that gives hints and plays for people who have gone."""

from collections.abc import Sequence
from typing import NoReturn

from arena.errors import BotError
from arena.live.plan import ADVISER, Opponent, example
from arena.model.bot import Bot
from arena.model.settings import Limits
from arena.protocol.lines import Message, encode
from arena.referee.executor import BotExecutor
from arena.referee.faults import FaultError
from arena.referee.process_player import ProcessPlayer
from arena.uno.events import Event
from arena.uno.moves import move_of
from arena.uno.rules import Rules


def player_for(opponent: Opponent, executor: BotExecutor, rules: Rules, limits: Limits) -> ProcessPlayer:
    """Return a player for a bot's files as they are now. If they cannot be built, the player forfeits on starting."""
    try:
        if not isinstance(opponent, Bot):
            digest = executor.builder.snapshots.add(opponent.path, skip=[executor.builder.builds.parent])
            opponent = opponent.with_hash(digest)
        return executor.player(opponent, rules, limits)
    except BotError as error:
        fault = FaultError("crash", str(error))

    def fail_to_start() -> NoReturn:
        raise fault

    return ProcessPlayer(fail_to_start, b"", limits)


class Adviser:
    """One process of the adviser, started when it is first needed, for all the people at a table."""

    def __init__(self, executor: BotExecutor, rules: Rules) -> None:
        self._player = player_for(example(ADVISER), executor, rules, Limits())
        self._player.last_chance = True

    def choice(self, question: Message, events: Sequence[Event]) -> int | None:
        """Return the index in `legal` of the move that the adviser would make, or None if the adviser fails.

        The adviser is sent the seat's `events` from the start of the game, which makes it forget any other seat's.
        """
        player = self._player
        try:
            if not player.running:
                player.start()
            player.begin_game()
            move = player.ask(encode(question | {"events": events}))
        except FaultError:
            return None
        moves = [move_of(entry) for entry in question["legal"]]
        return moves.index(move) if move in moves else None
