"""A plain bot with one bad habit, or with one kind of mistake mended: `habit.py HABIT` or `habit.py mend KIND`."""

import json
import sys
from random import Random

habit, *kinds = sys.argv[1:]


def plain(turn):
    """Keep the wilds for last, and play the highest card of the colour that the hand has most of."""
    colors = [card[0] for card in turn["hand"]]

    def merit(entry):
        card = entry.get("card", "W")
        return card[0] != "W", card != "W+4", colors.count(entry.get("color", card[0])), card[1:]

    honest = [entry for entry in turn["legal"] if entry["action"] in ("play", "color") and not entry.get("bluff")]
    return max(honest, key=merit, default=turn["legal"][0])


def with_habit(turn, rng):
    entry = plain(turn)
    legal = turn["legal"]
    colors = [card[0] for card in turn["hand"]]
    if habit == "not_going_out" and len(turn["hand"]) == 1 and {"action": "draw"} in legal and rng.random() < 0.3:
        return {"action": "draw"}
    if habit == "no_uno_call":
        return entry | {"uno": False}
    if habit == "wasted_wild":
        wilds = [each for each in legal if each.get("card") == "W"]
        return max(wilds, key=lambda each: colors.count(each["color"]), default=entry)
    if habit == "poor_color" and "color" in entry:
        return entry | {"color": min("RYGB", key=colors.count)}
    if habit == "needless_draw" and len(turn["hand"]) > 1 and {"action": "draw"} in legal and rng.random() < 0.15:
        return {"action": "draw"}
    if habit == "challenge" and {"action": "challenge"} in legal:
        return {"action": "challenge"}
    return entry


def mended(turn, known, rng):
    from arena.review.departures import departure_at

    entry = plain(turn)
    position = known.position(rng)
    moves = position.moves()
    departure = departure_at(0, position, moves[turn["legal"].index(entry)])
    if departure and kinds[0] in departure.kinds:
        return turn["legal"][moves.index(departure.moves[departure.kinds.index(kinds[0]) + 1])]
    return entry


def main():
    rng = Random(1)
    known = None
    for message in map(json.loads, sys.stdin):
        if kinds:
            from arena.uno import Knowledge

            known = known or Knowledge(message)
            known.see(message)
        if message["type"] == "turn":
            print(json.dumps(mended(message, known, rng) if kinds else with_habit(message, rng)), flush=True)
        elif "legal" in message:
            print(json.dumps(message["legal"][0]), flush=True)


main()
