"""Sitting at a real table without a browser."""

from pathlib import Path

from arena.live.plan import BotSetup, Command, Plan, Waits, example
from arena.model.bot import BotSource
from arena.model.settings import Limits
from arena.sandbox.policy import SandboxConfig
from arena.server.play.standalone import deal_key
from arena.uno import Rules
from tests.harness import actor, wait_until


def role(*words):
    entry = actor(*words)
    return BotSource(words[0], Path(entry["path"]), tuple(entry["run"]))


def plan(folder, people=1, opponents=("greedy",), waits=None, **rules):
    bots = tuple(example(bot) if isinstance(bot, str) else bot for bot in opponents)
    bot_setup = BotSetup(folder, SandboxConfig(), True, Limits(), deal_key("a seed"))
    return Plan(people, bots, Rules(**{"rounds": 1} | rules), bot_setup, Waits(**{"pace": 0} | (waits or {})))


def view(table, seat=0):
    return table.watch(seat, 0, 0)


def view_when(table, seat, condition):
    return wait_until(lambda: condition(seen := view(table, seat)) and seen)


def question(table, seat=0):
    return view_when(table, seat, lambda seen: seen.get("question"))["question"]


def play_on(table, seat=0, until=("rematch",)):
    """Give the first answer to each of a seat's questions. Returns the view at the first whose phase is in `until`."""
    while (asked := question(table, seat))["phase"] not in until:
        table.pass_on(Command(seat, "answer", asked["number"], 0, True))
    return view(table, seat)
