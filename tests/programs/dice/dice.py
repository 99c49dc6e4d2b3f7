"""A test bot that plays a random card, in a way that depends on the game's seed and on SALT: `dice.py SALT`.

Tests start it thousands of times, so it does without `json` and `random`, whose imports take longer than its games.
"""

import sys

salt = int.from_bytes(sys.argv[1].encode(), "big")
state = 0

for line in sys.stdin:
    if '"game_start"' in line:
        seed = line.partition('"seed":')[2].partition("}")[0].partition(",")[0]
        state = int(seed) + salt
    if legal := line.partition('"legal":[{')[2].partition("}]")[0]:
        entries = legal.split("},{")
        plays = [entry for entry in entries if '"play"' in entry] or entries
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64  # Knuth's generator
        sys.stdout.write("{" + plays[(state >> 33) % len(plays)] + "}\n")
        sys.stdout.flush()
