"""The parts of a run, each timed alone. Every function gives seconds for one of its kind."""

import os
import select
import statistics
import subprocess
import time
from random import Random

from arena.bots.build import Builder
from arena.model.bot import Bot
from arena.model.settings import Limits
from arena.referee.executor import BotExecutor
from arena.sandbox.policy import SandboxConfig
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox
from arena.uno import Rules
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import first_move
from arena.uno.round import NOBODY
from arena.workers.cores import pin_to_a_core
from benchmarks.runs import ARENA, BOTS

_LEGAL = b'"legal":[{"action":"play","card":"R7"},{"action":"draw"}]}\n'


def floor(folder, trips=300_000):
    """Write 400 bytes, poll, and read the C bot's answer, all on one core."""
    program = folder / "first"
    if not program.exists():
        subprocess.run(["cc", "-O2", "-o", program, BOTS / "c/first.c"], check=True)
    message = _LEGAL.rjust(400)
    with pin_to_a_core(), subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bot:
        to_bot, from_bot, poller = bot.stdin.fileno(), bot.stdout.fileno(), select.poll()
        poller.register(from_bot, select.POLLIN)
        began = time.perf_counter()
        for _ in range(trips):
            os.write(to_bot, message)
            poller.poll(1000)
            os.read(from_bot, 256)
        return (time.perf_counter() - began) / trips


def engine(games=300, messages=False):
    """A decision in two-seat games to 500, shuffles and events included. Choosing the moves is not timed."""
    played = []
    for number in range(games):
        game = Engine(2, Rules(), Deal(b"%d" % number))
        while game.seat != NOBODY:
            game.apply(first_move(game.round.legal, len(game.round.hands[game.seat])))
        played.append(game.moves)
    rules, began = Rules(), time.perf_counter()
    for number, moves in enumerate(played):
        game = Engine(2, rules, Deal(b"%d" % number))
        for move in moves:
            if messages:
                game.question(5010)
            game.apply(move)
    return (time.perf_counter() - began) / sum(map(len, played))


def rlcard_game(rounds=5000):
    """A step of RLCard's bare UNO game, its deal included. It is timed the same way."""
    import numpy
    from rlcard.games.uno.game import UnoGame

    game, chance, played = UnoGame(), Random(1), []
    game.np_random = numpy.random.RandomState(1)
    for _ in range(rounds):
        state, _ = game.init_game()
        played.append([])
        while not game.is_over():
            played[-1].append(chance.choice(state["legal_actions"]))
            state, _ = game.step(played[-1][-1])
    game.np_random, began = numpy.random.RandomState(1), time.perf_counter()
    for actions in played:
        game.init_game()
        for action in actions:
            game.step(action)
    return (time.perf_counter() - began) / sum(map(len, played))


def sandboxed_start(folder, times=200):
    """Start the C bot, get its `ready`, and end it. Gives the sandbox's level too."""
    builder, policy = Builder(folder), choose_policy(SandboxConfig())
    bot = Bot("first", builder.snapshots.add(BOTS / "c"))
    with pin_to_a_core(), Sandbox(policy) as sandbox:
        player = BotExecutor(sandbox, builder).player(bot, Rules(), Limits())
        return _median(lambda: (player.start(), player.stop()), times), policy.level


def show_help(times=20):
    return _median(lambda: subprocess.run([*ARENA, "--help"], stdout=subprocess.DEVNULL, check=True), times)


def _median(work, times):
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)
