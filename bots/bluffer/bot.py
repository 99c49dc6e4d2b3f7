"""Plays every Wild Draw Four at once, bluff or not, and suspects the others of the same."""

import json
import sys
from random import Random

CHALLENGE_RATE = 0.5

rng = Random(0)


def choose(message):
    """The entry of `legal` to answer with."""
    legal = message["legal"]
    if message["type"] != "turn":
        return legal[0]
    for event in message["events"]:
        if event["event"] == "game_start":
            rng.seed(event["seed"])
    colors = [card[0] for card in message["hand"]]

    def merit(entry):
        card = entry.get("card")
        return card == "W+4", card != "W", colors.count(entry.get("color") or card[0])

    plays = [entry for entry in legal if entry["action"] in ("play", "color")]
    if plays:
        return max(plays, key=merit)
    challenges = [entry for entry in legal if entry["action"] == "challenge"]
    return challenges[0] if challenges and rng.random() < CHALLENGE_RATE else legal[0]


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if "legal" in message:
            print(json.dumps(choose(message)), flush=True)
