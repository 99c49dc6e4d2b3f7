"""Keeps its wilds for last, and sheds its longest colour, dearest card first. Never bluffs or challenges."""

import json
import sys


def choose(message):
    """The entry of `legal` to answer with."""
    legal = message["legal"]
    if message["type"] != "turn":
        return legal[0]
    colors = [card[0] for card in message["hand"]]

    def merit(entry):
        card = entry.get("card", "W")
        points = int(card[1]) if card[1:].isdigit() else 20
        return card[0] != "W", colors.count(entry.get("color", card[0])), points

    honest = [entry for entry in legal if entry["action"] in ("play", "color") and not entry.get("bluff")]
    return max(honest, key=merit, default=legal[0])


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if "legal" in message:
            print(json.dumps(choose(message)), flush=True)
