"""Players for an author's games: a bot under observation, and an opponent that tries every kind of move."""

from random import Random

import orjson

from arena.model.bot import Bot
from arena.model.settings import Settings
from arena.protocol.lines import Message, hello, with_unknown_fields
from arena.referee.executor import BotExecutor
from arena.referee.faults import FaultError
from arena.referee.player import InProcessPlayer
from arena.referee.process_player import ProcessPlayer
from arena.uno.moves import Move


class ObservedPlayer(ProcessPlayer):
    """A bot's player that notes the phases in which the bot is asked, its largest hand and its peak memory.

    If `logs` is set to a list, the bot's stderr at each move is added to it. With `sends_unknown_fields`, the
    messages carry fields and events that the bot must ignore.
    """

    def __init__(self, bot: Bot, settings: Settings, executor: BotExecutor, sends_unknown_fields: bool = False) -> None:
        self._as_sent = with_unknown_fields if sends_unknown_fields else bytes  # `bytes` leaves a line as it is
        limits = settings.limits
        launcher = executor.launcher(bot, limits)
        hello_line = self._as_sent(hello(settings.rules, limits))
        super().__init__(launcher, hello_line, limits)
        self.phases: set[str] = set()
        self.most_cards = 0
        self.peak_memory = 0
        self.logs: list[str] | None = None

    def ask(self, request: bytes) -> Move:
        message = orjson.loads(request)
        request = self._as_sent(request)
        self.phases.add(message["phase"])
        self.most_cards = max(self.most_cards, len(message["hand"]))
        move = super().ask(request)
        if self.running:
            self.peak_memory = max(self.peak_memory, self.connection.process.peak_memory)
        if self.logs is not None:
            self.logs.append(self.connection.process.take_stderr() if self.running else "")
        return move

    def reject(self, request: bytes) -> FaultError:
        return super().reject(self._as_sent(request))

    def send(self, line: bytes) -> None:
        super().send(self._as_sent(line))


def trial_opponent(seed: int) -> InProcessPlayer:
    """An opponent that leads a bot into every phase: it bluffs, challenges, catches, and never calls UNO."""
    rng = Random(seed)

    def choose(message: Message) -> Message:
        plays_and_catches = [entry for entry in message["legal"] if entry["action"] in ("play", "catch")]
        choices = plays_and_catches or message["legal"]
        entry = choices[int(rng.random() * len(choices))]
        return dict(entry, uno=False)

    return InProcessPlayer(choose)
