"""A UNO bot. Edit choose(), then try it with `arena check .`"""

import json
import sys


def choose(turn):
    """Return one entry of turn["legal"]. Returning it unchanged also calls UNO when that is due.

    This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color".
    """
    best, most = turn["legal"][0], 0  # the first entry is always safe
    for entry in turn["legal"]:
        color = entry.get("color") or entry.get("card", "?")[0]
        held = sum(card[0] == color for card in turn["hand"])
        if held > most and not entry.get("bluff"):
            best, most = entry, held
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
