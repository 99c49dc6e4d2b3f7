"""How strong the example bots are, played in one process on mirrored deals.

python -m benchmarks.strength            # tactician's share of 40,000 two-seat rounds against random
python -m benchmarks.strength --field    # and its games to 500 against each other bot, at two and four seats
"""

import argparse
import importlib.util
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.uno import Game, Rules

Choose = Callable[[dict[str, Any]], dict[str, Any]]

BOTS = Path(__file__).parent.parent / "bots"
RIVALS = ("random", "greedy", "bluffer", "counter")


def load(name: str) -> ModuleType:
    """A fresh copy of an example bot, with a memory of its own."""
    spec = importlib.util.spec_from_file_location(name, BOTS / name / "bot.py")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def play(players: Sequence[Choose], seed: str, rules: Rules) -> Game:
    """A finished game between these players, in the order of their seats."""
    game = Game(len(players), seed, rules)
    while (seat := game.seat) is not None:
        game.step(players[seat](game.view()))
    return game


def shares(hero: Choose, rivals: Sequence[Choose], games: int, rules: Rules) -> Iterator[float]:
    """For each deal, played once from every seat, the share of its games in which `hero` came first."""
    seats = len(rivals) + 1
    for deal in range(games // seats):
        tables = ([*rivals[:seat], hero, *rivals[seat:]] for seat in range(seats))
        yield sum(play(table, f"strength {deal}", rules).ranks[seat] == 1 for seat, table in enumerate(tables)) / seats


def win_rate(rivals: Sequence[str], games: int, rules: Rules) -> str:
    """Tactician's wins with a 95% interval, taken over deals since the games of one deal are correlated."""
    won = list(shares(load("tactician").choose, [load(name).choose for name in rivals], games, rules))
    return f"{statistics.fmean(won):.1%} ± {1.96 * statistics.stdev(won) / len(won) ** 0.5:.1%}"


def microseconds_per_decision(name: str) -> float:
    """The processor time that `choose` takes, over the messages of 100 games against random."""
    messages = []
    bot, rival = load(name).choose, load("random").choose

    def recorded(message: dict[str, Any]) -> Any:
        messages.append(message)
        return bot(message)

    for deal in range(100):
        play([recorded, rival], f"speed {deal}", Rules())
    fresh, start = load(name).choose, time.process_time()
    for message in messages:
        fresh(message)
    return (time.process_time() - start) / len(messages) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=40_000, help="two-seat rounds against random")
    parser.add_argument("--field", action="store_true", help="also play games to 500 against each other bot")
    parser.add_argument("--games", type=int, default=1000, help="games for each figure of --field")
    args = parser.parse_args()
    print(
        f"tactician won {win_rate(['random'], args.rounds, Rules(rounds=1))} of {args.rounds:,} rounds against random"
    )
    print(f"and took {microseconds_per_decision('tactician'):.0f} µs a decision")
    if args.field:
        print(f"\nIts share of {args.games:,} games to 500\n{'against':10}{'two seats':16}four seats (par 25%)")
        for name in RIVALS:
            duel, table = (win_rate([name] * rivals, args.games, Rules()) for rivals in (1, 3))
            print(f"{name:10}{duel:16}{table}")


if __name__ == "__main__":
    main()
