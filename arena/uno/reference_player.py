"""The reference player: the policy of the example bot `searcher`, without its search."""

from arena.paths import example_bots
from arena.uno.policy import Policy

reference = Policy(example_bots() / "searcher" / "weights.h")
