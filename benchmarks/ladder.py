"""How right a ladder is, beside a round robin with twice its games: `python -m benchmarks.ladder`."""

import argparse

import numpy as np

from arena.rating import rate
from arena.rating.model import MU, Z95
from benchmarks.ladder_sim import LUCK, SimulatedLadder
from benchmarks.ratings_sim import play_round_robin

BOTS, AT_FIRST, RESUBMISSIONS, RUNS, TOP = 100, 40, 100, 20, 10


def season(games_per_bot, seats, rng):
    """40 bots start. Over 20 runs, 60 more join and 100 versions are handed in, most a little better than the last."""
    ladder, names = SimulatedLadder(games_per_bot, seats, rng), iter(range(BOTS))
    for _ in range(AT_FIRST):
        ladder.enter(str(next(names)), rng.normal(MU, 2))
    ladder.run()
    for arrivals in np.split(rng.permutation([True] * (BOTS - AT_FIRST) + [False] * RESUBMISSIONS), RUNS):
        field = iter(rng.permutation(list(ladder.tournament.bots.values())))
        for is_new in arrivals:
            if is_new:
                ladder.enter(str(next(names)), rng.normal(MU, 2))
            else:
                old = next(field)
                ladder.enter(old.name, ladder.skills[old] + rng.normal(0.3, 0.7))
        ladder.run()
    return ladder


def top_ten(mu, skills):
    """How many of the true top ten are shown there, the share of their pairs in order, and if the best is first."""
    shown, true = np.argsort(-mu)[:TOP], np.argsort(-skills)[:TOP]
    in_order = np.greater.outer(mu[true], mu[true])[np.triu_indices(TOP, 1)]
    return len(set(shown) & set(true)), in_order.mean(), shown[0] == true[0]


def measure(games_per_bot, seats, rng):
    ladder = season(games_per_bot, seats, rng)
    ratings, skills = ladder.ratings(), np.array([ladder.skills[bot] for bot in ladder.tournament.players])
    held = np.abs(ratings.mu - ratings.mu.mean() - skills + skills.mean()) < Z95 * ratings.sigma
    mu, skills = ratings.mu[:BOTS], skills[:BOTS]  # the current versions
    matches = len(play_round_robin(skills, seats, 1, LUCK, rng).deals) // seats
    rival = play_round_robin(skills, seats, -(-2 * ladder.games // (matches * seats)), LUCK, rng)
    coverage = held[:BOTS].mean(), held[np.argsort(-mu)[:TOP]].mean(), held[BOTS:].mean()
    return ladder.games, len(rival.deals), *coverage, *top_ten(mu, skills), *top_ten(rate(rival).mu, skills)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seasons", type=int, default=60)
    seasons = parser.parse_args().seasons
    for games_per_bot, seats in ((1000, 2), (200, 2), (400, 4)):
        found = np.array(
            [measure(games_per_bot, seats, np.random.default_rng([seats, n])) for n in range(seasons)], float
        )
        games, rival_games, current, top, earlier, *right = found.mean(axis=0)
        print(f"games_per_bot {games_per_bot:,}, {seats} seats, {seasons} seasons")
        print(f"  intervals held the truth: current {current:.1%}, shown top ten {top:.1%}, earlier {earlier:.1%}")
        for name, played, (members, order, first) in (
            ("ladder", games, right[:3]),
            ("round robin", rival_games, right[3:]),
        ):
            print(f"  {name}, {played:,.0f} games: top ten {members:.2f}, pairs {order:.1%}, winner {first:.0%}")
        lead = found[:, 5] - found[:, 8]
        print(f"  the ladder's lead in the top ten: {lead.mean():+.2f} ± {Z95 * lead.std() / seasons**0.5:.2f}")


if __name__ == "__main__":
    main()
