"""Whether a review is right, and how long it takes: `python -m benchmarks.review [PART...]`.

Every game is played by real bots, to 500 points at two seats. They run with no sandbox, since one imports this package.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from functools import partial
from random import Random

import numpy as np

from arena.model.bot import Bot
from arena.model.settings import Settings
from arena.practice.reviewing import ReviewGames
from arena.practice.setup import PracticeSetup
from arena.rating.model import Z95
from arena.review.bot import ReviewedGame, review_bot
from arena.review.departures import departures
from arena.review.game import margin_luck
from arena.review.marks import MOST_WORLDS, marks_of, tracker_for
from arena.review.playouts import margins_after
from arena.workers.computing import Computer
from benchmarks.runs import ARENA, BOTS

HABITS = ("not_going_out", "no_uno_call", "wasted_wild", "poor_color", "needless_draw", "challenge")
PAIRS = (
    ("plain", "tactician"),
    ("greedy", "random"),
    ("counter", "greedy"),
    ("bluffer", "plain"),
    ("poor_color", "plain"),
)
REVIEWED_GAMES = 40
MARGIN_GAMES = 400

SETUP = PracticeSetup(None, sandboxed=False)


def bot(name, *arguments):
    if name not in ("plain", "mend", *HABITS):
        return SETUP.bots([name])[0]
    return Bot(name, SETUP.bots([str(BOTS / "habit.py")])[0].hash, (sys.executable, "habit.py", name, *arguments))


def play(first, second, games, seed):
    with SETUP.dispatcher(None, print) as dispatcher:
        played = ReviewGames(first, [second], Settings(name="bench", games=games), seed).play(dispatcher, max)
    assert not any(game.record.faults for game, _ in played)
    return played


def half(interval):
    return (interval[1] - interval[0]) / 2


def own_margin(played):
    game, seat = played
    stats = game.record.stats
    return stats[seat].score - stats[1 - seat].score - margin_luck(game)[:, seat].sum(), game.record.rounds


def real_margin(first, second, computer, games=MARGIN_GAMES):
    """Points a round, with luck taken out, and half of the 95% interval. Games are paired by deal."""
    played = play(first, second, games, "margin")
    points, rounds = np.reshape(computer.run([partial(own_margin, each) for each in played]), (-1, 2, 2)).sum(axis=1).T
    margin = points.sum() / rounds.sum()
    return margin, Z95 * np.std(points - margin * rounds, ddof=1) * math.sqrt(len(points)) / rounds.sum()


def habits(computer):
    def costs(name):
        review = review_bot(play(bot(name), bot("tactician"), REVIEWED_GAMES, "habits"), computer)
        return {each.kind: each.cost for each in review.kinds}

    before = costs("plain")
    for habit in HABITS:
        rises = sorted(((cost - before.get(kind, 0), kind) for kind, cost in costs(habit).items()), reverse=True)
        print(f"{habit}: " + ", then ".join(f"{kind} rises by {rise:.1f}" for rise, kind in rises[:2]))


def pairs(computer):
    for names in PAIRS:
        first, second = map(bot, names)
        played = play(first, second, REVIEWED_GAMES, "pairs")
        own = review_bot(played, computer)
        other = review_bot([ReviewedGame(game, 1 - seat) for game, seat in played], computer)
        error = math.hypot(half(own.interval), half(other.interval))
        margin, margin_error = real_margin(first, second, computer)
        print(
            f"{' v '.join(names)}: by the costs {other.cost - own.cost:+.1f} ± {error:.1f}, "
            f"really {margin:+.1f} ± {margin_error:.1f}"
        )


def mending(computer):
    top = review_bot(play(bot("plain"), bot("tactician"), REVIEWED_GAMES, "mending"), computer).kinds[0]
    before, after = (
        real_margin(each, bot("tactician"), computer, 2 * MARGIN_GAMES)
        for each in (bot("plain"), bot("mend", top.kind))
    )
    print(
        f"{top.kind} was said to cost {top.cost:.1f} ± {half(top.interval):.1f}. "
        f"Mending it gained {after[0] - before[0]:.1f} ± {math.hypot(before[1], after[1]):.1f}."
    )


def deep_cost(game, seat, number):
    """A mark's cost by 30 times the most playouts that any mark gets, or until it is beyond five standard errors."""
    tracker = tracker_for(game)
    departure = next(each for each in departures(game, seat, tracker=tracker) if each.number == number).to_main_step()
    rng = Random(number)
    gains = []
    for _ in range(30):
        ends = departure.moves[0], departure.moves[-1]
        gains += [np.diff(margins_after(tracker.position(rng), ends))[0] for _ in range(MOST_WORLDS)]
        if np.mean(gains) > 5 * np.std(gains) / math.sqrt(len(gains)):
            break
    return np.mean(gains)


def marks(computer):
    played = [each for names in PAIRS[:3] for each in play(*map(bot, names), 4, "marks")]
    seats = [(game, seat) for game, _ in played for seat in (0, 1)]
    found = computer.run([partial(marks_of, *each) for each in seats])
    made = [(*seat, mark) for seat, own in zip(seats, found, strict=True) for mark in own]
    costs = np.array(computer.run([partial(deep_cost, game, seat, mark.move) for game, seat, mark in made]))
    said = np.mean([mark.cost for *_, mark in made])
    print(
        f"{len(made)} marks in {len(played)} games: {(costs <= 0).sum()} are no mistake by the deeper search. "
        f"They were said to cost {said:.1f} on average, and cost {costs.mean():.1f}."
    )


def timed(*arguments):
    began = time.perf_counter()
    done = subprocess.run([*ARENA, *map(str, arguments)], capture_output=True, text=True, check=True)
    return done.stdout, time.perf_counter() - began


def speed(_):
    with tempfile.TemporaryDirectory() as folder:
        timed("new", f"{folder}/starter", "--lang", "python")
        text, seconds = timed("review", f"{folder}/starter", "--json")
    review = json.loads(text)
    print(f"arena review of the starter: {review['games']} games, {review['rounds']} rounds, {seconds:.1f} s")
    games = list(dict.fromkeys(example["game"] for kind in review["kinds"] for example in kind["examples"]))[:5]
    print("arena replay --review:", ", ".join(f"{timed('replay', game, '--review')[1]:.1f} s" for game in games))


def main():
    parts = {part.__name__: part for part in (speed, habits, pairs, mending, marks)}
    for name in sys.argv[1:] or parts:
        with Computer() as computer:
            parts[name](computer)


if __name__ == "__main__":
    main()
