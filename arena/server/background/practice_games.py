"""Practice games: one version against each house bot, on new cards. Nothing is rated, and nothing is stored."""

import logging
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.errors import BotError
from arena.model.bot import Bot, BotSource
from arena.model.match import MatchFactory
from arena.model.record import Record
from arena.model.settings import Settings
from arena.practice.setup import PracticeSetup
from arena.rating import share_interval
from arena.render.narration import fault_text
from arena.render.wording import percent
from arena.text import count
from arena.tournament.batches import batch_of, rotations
from arena.workers.dispatch import Dispatcher, Task

GAMES = 100
_MOST_S = 60
_MOST_OPPONENTS = 5
_WITHOUT_HOUSE = ("random", "greedy", "tactician")

log = logging.getLogger(__name__)


class PracticeReport(NamedTuple):
    """Whether the games could be played, a sentence on them, and the whole account."""

    played: bool
    headline: str
    text: str


def practice_report(name: str, path: Path, setup: PracticeSetup, note: Callable[[str], object]) -> PracticeReport:
    """Play the bot at `path` against the house bots at two seats, under the first tournament's rules and limits."""
    house = sorted(setup.contest.house) if setup.contest and setup.contest.house else _WITHOUT_HOUSE
    settings = Settings(name="practice", games=GAMES, rules=setup.settings.rules, limits=setup.settings.limits)
    try:
        bot, opponents = setup.snapshot(BotSource(name, path)), setup.bots(house[:_MOST_OPPONENTS])
    except BotError as error:
        return PracticeReport(False, str(error), "")
    results, evidence = [], []
    for opponent in opponents:
        note(f"Playing against {opponent.name}.")
        with setup.dispatcher(1, log.warning) as dispatcher:
            records = _play((bot, opponent), settings, dispatcher, time.monotonic() + _MOST_S / len(opponents))
        won = [record.stats[record.seating.index(0)].won for record in records]
        low, high = share_interval(won, [record.key.hex() for record in records])
        results.append(
            f"Against {opponent.name} it won {sum(won)} of {count(len(won), 'game')}. "
            f"With 95% confidence, its win rate is between {percent(low)} and {percent(high)}."
        )
        if own := [fault for record in records for fault in record.faults if record.seating[fault.seat] == 0]:
            evidence.append(f"\nIt had {count(len(own), 'fault')} against {opponent.name}. The first:")
            evidence.append(fault_text(name, own[0]).plain)
    return PracticeReport(True, "\n".join(results), "\n".join(evidence).strip())


def _play(bots: tuple[Bot, Bot], settings: Settings, dispatcher: Dispatcher, end: float) -> list[Record]:
    match, records = MatchFactory(settings, secrets.token_hex(16)).match(bots), list[Record]()
    blocks = (range(start, start + 20) for start in range(0, GAMES, 20))
    batches = (batch_of(match, settings, numbers) for block in blocks for numbers in rotations(block, 2))
    tasks = (Task(batch, lambda report: records.extend(report.records)) for batch in batches)
    while time.monotonic() < end and dispatcher.step(partial(next, tasks, None)):
        pass
    return records
