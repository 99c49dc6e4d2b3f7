"""A UNO bot that looks ahead. Edit choose(), then try it with `arena check .`

The folder `uno` is its simulator. Keep it beside this file.
"""

import json
import sys
import time
from random import Random

from uno import Knowledge

MOST_WORLDS = 40  # more play better, and take longer
SEARCH_BELOW = 4  # a playout says little until some hand has fewer cards than this


def plain_choice(turn):
    """Keep the wilds for last, and play the colour that the hand has most of."""
    colors = [card[0] for card in turn["hand"]]

    def merit(entry):
        card = entry.get("card", "W")
        return card[0] != "W", colors.count(entry.get("color", card[0]))

    honest = [entry for entry in turn["legal"] if entry["action"] in ("play", "color") and not entry.get("bluff")]
    return max(honest, key=merit, default=turn["legal"][0])


def choose(turn, known, rng, seconds):
    """Return the entry of turn["legal"] that gains most points, over many guesses at the unseen cards."""
    legal, seat, plain = turn["legal"], turn["seat"], plain_choice(turn)
    if min(turn["counts"]) >= SEARCH_BELOW or turn["phase"] in ("catch", "penalty") or len(turn["hand"]) == 1:
        return plain
    deadline = time.process_time() + seconds
    # The plain choice starts ahead, so that a few lucky playouts do not overrule it.
    totals = {place: 150 * (entry is plain) for place, entry in enumerate(legal) if not entry.get("bluff")}
    for _ in range(MOST_WORLDS):
        if time.process_time() > deadline:
            break
        world = known.position(rng)
        moves = world.moves()  # in the order of `legal`
        for place in totals:  # every move meets the same cards, so that most of the luck cancels
            trial = world.copy()
            trial.play(moves[place])
            points = trial.playout()
            totals[place] += points[seat] - (sum(points) - points[seat]) / (len(points) - 1)
    return legal[max(totals, key=totals.get)]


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
