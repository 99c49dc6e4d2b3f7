"""A UNO bot. Edit choose(), then try it with `arena check .`"""

import json
import sys

# The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
PARAMETERS = dict(word[2:].split("=", 1) for word in sys.argv[1:] if "=" in word)
WILD = int(PARAMETERS.get("wild", 10))  # what a wild is worth, where a coloured card is worth 10


def choose(turn):
    """Return one entry of turn["legal"]. Returning it unchanged also calls UNO when that is due.

    This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color".
    """
    best, most = turn["legal"][0], 0  # the first entry is always safe
    for entry in turn["legal"]:
        color = entry.get("color") or entry.get("card", "?")[0]
        held = sum(card[0] == color for card in turn["hand"])
        worth = held * (WILD if "color" in entry else 10)
        if worth > most and not entry.get("bluff"):
            best, most = entry, worth
    return best


def main():
    print("started", file=sys.stderr)  # log to stderr: stdout is only for replies
    for line in sys.stdin:
        message = json.loads(line)
        if "legal" in message:
            reply = choose(message) if message["type"] == "turn" else message["legal"][0]
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
