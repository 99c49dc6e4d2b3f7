"""The reference player: the policy of the example bot `searcher`, without its search."""

from arena.paths import example_bots
from arena.uno.policy import Policy

WEIGHTS = example_bots() / "searcher" / "weights.h"

reference = Policy(WEIGHTS.read_text("ascii"))
