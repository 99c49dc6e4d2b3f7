from pathlib import Path

import pytest

from arena.bots.build import Builder
from arena.model.bot import Bot
from arena.model.match import MatchFactory
from arena.model.settings import Limits, Settings
from arena.referee.executor import BotExecutor
from arena.sandbox.sandbox import Sandbox
from arena.tournament.batches import batch_of
from arena.uno import Rules
from tests.harness import policy


class Arena:
    """Plays batches in this process, with real bots in a real sandbox."""

    def __init__(self, executor):
        self.executor = executor

    def bot(self, entry, name="bot"):
        return Bot(name, self.executor.builder.snapshots.add(Path(entry["path"])), tuple(entry["run"]))

    def play(self, *entries, games=1, rules=None, **limits):
        rules = Rules(**rules or {"rounds": 1})
        settings = Settings(name="test", seats=len(entries), rules=rules, limits=Limits(**limits))
        bots = tuple(self.bot(entry, f"bot {number}") for number, entry in enumerate(entries))
        # The same cards whatever the bots' code, so that editing a role cannot change what a test meets.
        cards = MatchFactory(settings.model_copy(update={"limits": Limits()}), "seed").match(())
        match = type(cards)(cards.id, bots, cards.deals_key)
        records = []
        self.executor.play(batch_of(match, settings, range(0, games * len(bots), len(bots))), records.append)
        return records


def arena_at(level, tmp_path_factory):
    with Sandbox(policy(level)) as sandbox:
        yield Arena(BotExecutor(sandbox, Builder(tmp_path_factory.mktemp("snapshots"))))


@pytest.fixture(scope="module", params=["full", "confined"])
def arena(request, tmp_path_factory):
    yield from arena_at(request.param, tmp_path_factory)


@pytest.fixture(scope="module")
def open_arena(tmp_path_factory):
    yield from arena_at("none", tmp_path_factory)
