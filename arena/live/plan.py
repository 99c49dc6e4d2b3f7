"""What the web process and a table's process tell each other: the plan of a table, and its people's commands."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arena.model.bot import Bot, BotSource
from arena.model.settings import Limits
from arena.paths import example_sources
from arena.sandbox.policy import SandboxConfig
from arena.uno.rules import Rules

MAX_PEOPLE = 4
ADVISER = "tactician"  # the example bot that gives hints, and plays for people who have gone

_TABLE_MB = 80  # for a table's own processes, and the adviser
_EXAMPLE_MB = 30  # for one example bot

# A snapshot in the folder of the `BotSetup`, or files that the table's process will snapshot.
Opponent = Bot | BotSource
View = dict[str, Any]  # all that one person's browser is sent


def example(name: str) -> BotSource:
    """Return the source of an example bot."""
    return BotSource(name, example_sources()[name])


@dataclass(frozen=True)
class BotSetup:
    """Where and how a table runs its bots."""

    folder: Path  # has the snapshots and builds, as a results folder does
    sandbox: SandboxConfig
    sandboxed: bool
    limits: Limits
    first_deal: bytes | None = None  # the key of every table's first game; a rematch has new cards
    prints_faults: bool = False  # in full, with the bot's stderr, on the stderr of the web process


@dataclass(frozen=True)
class Waits:
    """How long a table waits, in seconds."""

    pace: float = 0.9  # before a bot's move is shown; other events take a share of this
    catch: float = 5  # for a person to catch a missed UNO call
    move: float = 60  # for a person who keeps others waiting
    idle: float = 600  # for anyone to do anything, before the table closes
    longest: float = 6 * 3600  # before even a busy table closes, so that no script holds it permanently


@dataclass(frozen=True)
class Plan:
    """What a table plays. The `people` take the first seats, and the `opponents` the rest."""

    people: int
    opponents: tuple[Opponent, ...]
    rules: Rules
    bot_setup: BotSetup
    waits: Waits = Waits()

    @property
    def memory_mb(self) -> int:
        """The most memory that the table can need. Any bot but an example may use all of its limit."""
        examples = {example(name) for name in example_sources()}
        limit = self.bot_setup.limits.memory_mb
        total = _TABLE_MB
        for opponent in self.opponents:
            total += min(limit, _EXAMPLE_MB) if opponent in examples else limit
        return total


class Command(NamedTuple):
    """What a person asks for. An `answer` or a `hint` names its question by number, and `choice` indexes `legal`."""

    seat: int
    kind: Literal["answer", "hint", "leave", "return", "start"]
    question: int = 0
    choice: int = 0
    uno: bool = False
