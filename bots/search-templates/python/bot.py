"""A UNO bot that looks ahead. Edit choose(), then try it with `arena check .`

The folder `uno` is its simulator. Keep it beside this file.
"""

import json
import sys
import time
from random import Random

from uno import Knowledge, reference

MOST_WORLDS = 40  # more play better, and take longer
SEARCH_BELOW = 4  # a playout says little until some hand has fewer cards than this
WIDEST_GAP = 4  # a move whose merit is this far below the best is not searched
POINTS_FOR_MERIT = 150  # a move's head start for each point of merit, so that a few lucky playouts do not overrule it


def choose(turn, known, rng, seconds):
    """Return the entry of turn["legal"] that gains most points, over many guesses at the unseen cards."""
    seat = turn["seat"]
    deadline = time.process_time() + seconds
    world = known.position(rng)
    merits = reference.merits(world)
    best = max(merits.values())
    totals = {move: POINTS_FOR_MERIT * merit for move, merit in merits.items() if merit > best - WIDEST_GAP}
    # Whether to challenge depends on the rival's habits, which the guesses know nothing of.
    if len(totals) > 1 and min(turn["counts"]) < SEARCH_BELOW and turn["phase"] != "penalty":
        for _ in range(MOST_WORLDS):
            if time.process_time() > deadline:
                break
            for move in totals:  # every move meets the same cards, so that most of the luck cancels
                trial = world.copy()
                trial.play(move)
                points = trial.playout(reference)  # or a function of your own, from a position to one of its moves
                totals[move] += points[seat] - (sum(points) - points[seat]) / (len(points) - 1)
            world = known.position(rng)
    return turn["legal"][world.moves().index(max(totals, key=totals.get))]


def main():
    rng = Random()
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            known, limits = Knowledge(message), message["limits"]
        known.see(message)
        if message["type"] == "turn":
            for event in message["events"]:
                if event["event"] == "game_start":
                    rng.seed(event["seed"])
            # Half of the free time, and a small share of what is left in the bank.
            seconds = (limits["move_ms"] / 2 + (message["time_ms"] - limits["move_ms"]) / 200) / 1000
            print(json.dumps(choose(message, known, rng, seconds)), flush=True)
        elif "legal" in message:
            print(json.dumps(message["legal"][0]), flush=True)


if __name__ == "__main__":
    main()
