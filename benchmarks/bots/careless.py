"""`greedy`, except that it plays any card on one turn in eight: a close rival, like a bot's last version."""

import json
import random
import sys


def choose(message, greedy):
    rng = random.Random(str(message))
    plays = [entry for entry in message["legal"] if entry["action"] == "play" and not entry.get("bluff")]
    return rng.choice(plays) if plays and rng.random() < 1 / 8 else greedy(message)


if __name__ == "__main__":
    import greedy  # benchmarks/compare.py puts it beside this file

    for message in map(json.loads, sys.stdin):
        if "legal" in message:
            print(json.dumps(choose(message, greedy.choose)), flush=True)
