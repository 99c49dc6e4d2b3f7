"""Plays a random honest card whenever it can and names a random colour. Calls UNO, catches, and never challenges."""

import json
import sys
from random import Random

rng = Random(0)


def pick(options):
    # Only random() is promised to give the same numbers in every version of Python; choice() is not.
    return options[int(rng.random() * len(options))]


def choose(message):
    """The entry of `legal` to answer with."""
    legal = message["legal"]
    if message["type"] != "turn":
        return legal[0]
    for event in message["events"]:
        if event["event"] == "game_start":
            rng.seed(event["seed"])
    if message["phase"] == "color":
        return pick(legal)
    plays = [entry for entry in legal if entry["action"] == "play" and not entry.get("bluff")]
    if not plays:
        return legal[0]  # catch, accept, or keep a drawn card that would be a bluff
    # The card first, then the colour: a wild has four entries, and should not be four times as likely.
    playable = {entry["card"] for entry in plays}
    card = pick([card for card in message["hand"] if card in playable])
    return pick([entry for entry in plays if entry["card"] == card])


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if "legal" in message:
            print(json.dumps(choose(message)), flush=True)
