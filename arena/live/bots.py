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
    """A player for a bot, from its files as they are now. If they cannot be built, it forfeits when it is started."""
    try:
        if not isinstance(opponent, Bot):
            digest = executor.builder.snapshots.add(opponent.path, skip=[executor.builder.builds.parent])
            opponent = opponent.with_hash(digest)
        return executor.player(opponent, rules, limits)
    except BotError as error:
        fault = FaultError("crash", str(error))

    def refuse() -> NoReturn:
        raise fault

    return ProcessPlayer(refuse, b"", limits)


class Adviser:
    """One process of the adviser, started when it is first needed, for all the people at a table."""

    def __init__(self, executor: BotExecutor, rules: Rules) -> None:
        self._player = player_for(example(ADVISER), executor, rules, Limits())
        self._player.last_chance = True

    def choice(self, question: Message, events: Sequence[Event]) -> int | None:
        """The index in `legal` of the move that it would make, or None if it fails.

        It is sent the seat's `events` from the start of the game, which makes it forget any other seat's.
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
