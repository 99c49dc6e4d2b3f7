"""Real games between copies of one bot: how often luck is taken for skill. `python -m benchmarks.equal_bots`"""

import tempfile
from collections import Counter
from pathlib import Path

from arena.model.settings import Settings
from arena.practice.compare import Comparison, ComparisonOptions, comparison_store
from arena.practice.setup import PracticeSetup
from arena.rating.model import Z95
from arena.uno import Rules
from benchmarks.runs import BOTS, copies, json_output, timed_run, write_contest

TOURNAMENTS, COPIES, COMPARISONS = 25, 8, 200


def verdicts():
    """As `arena compare --edge 0.05 --rounds 1` gives them, but on one pool of workers."""
    bench = PracticeSetup(None, sandboxed=True)
    new, old = bench.bots([str(BOTS / "dice")] * 2)
    settings = Settings(name="compare", rules=Rules(rounds=1))
    with comparison_store(None, "equal bots") as store, bench.dispatcher(None, print) as dispatcher:
        for number in range(COMPARISONS):
            comparison = Comparison(
                new, old, (), settings, f"seed {number}", ComparisonOptions(20_000, edge=0.05), store, "full"
            )
            comparison.play(dispatcher, lambda *_: None)
            yield comparison.verdict


def main():
    with tempfile.TemporaryDirectory() as home:
        for seats, games in (2, 60), (4, 24):
            held = []
            for number in range(TOURNAMENTS):
                terms = {"seats": seats, "games": games, "rules": {"rounds": 1}, "seed": None}
                timed_run(folder := write_contest(Path(home, f"{seats} {number}"), copies("dice", COPIES), **terms))
                [board] = json_output("leaderboard", "--format", "json", "--results", folder / "results")["tournaments"]
                held += [abs(row["mu"] - 25) <= Z95 * row["sigma"] for row in board["standings"]]
            print(f"{seats} seats: {sum(held)} of {len(held)} intervals hold the true rating, 25", flush=True)
    print(f"{COMPARISONS} comparisons of the bot with itself, alpha 5%: {dict(Counter(verdicts()))}")


if __name__ == "__main__":
    main()
