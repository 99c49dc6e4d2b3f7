"""How often the stated 95% holds, for bots of known strength: `python -m benchmarks.ratings_coverage`."""

import argparse
from collections import Counter

import numpy as np
import trueskill

from arena.rating import SequentialTest, rate, share_interval
from arena.rating.model import MU, Z95
from benchmarks.ratings_sim import play, play_gauntlet, play_round_robin, play_swiss

BOTS = 12
SPREAD = 2.0  # of the true ratings
LUCK = 0.7  # At two seats this makes a mirrored game worth two independent ones, as it is between similar UNO bots.
EDGE, ALPHA = 0.02, 0.05

TOURNAMENTS = [
    ("round robin", play_round_robin, 2, 50, LUCK),
    ("round robin", play_round_robin, 2, 50, 0.0),
    ("round robin", play_round_robin, 2, 5, LUCK),
    ("round robin", play_round_robin, 4, 5, LUCK),
    ("Swiss", play_swiss, 2, 50, LUCK),
    ("Swiss", play_swiss, 4, 25, LUCK),
    ("Swiss", play_swiss, 4, 25, 0.0),
    ("Swiss", play_swiss, 2, 2, LUCK),
    ("gauntlet", play_gauntlet, 2, 50, LUCK),
    ("gauntlet", play_gauntlet, 4, 25, LUCK),
]


def package_defaults(results):
    """The `trueskill` package as it comes, one game after another."""
    ratings = [trueskill.Rating()] * results.bots
    for seated, ranks in zip(results.seated.tolist(), results.ranks.tolist(), strict=True):
        for bot, (rating,) in zip(seated, trueskill.rate([(ratings[bot],) for bot in seated], ranks), strict=True):
            ratings[bot] = rating
    return np.array([rating.mu for rating in ratings]), np.array([rating.sigma for rating in ratings])


def marks(skills, mu, sigma):
    """Coverage, the interval's half-width, and the share of pairs in the right order."""
    held = np.abs(mu - mu.mean() - (skills - skills.mean())) < Z95 * sigma
    ordered = np.subtract.outer(mu, mu) * np.subtract.outer(skills, skills) > 0
    return held.mean(), Z95 * sigma.mean(), ordered.sum() / (BOTS * (BOTS - 1))


def tournaments(trials, package_trials):
    print("format, seats, games per match, luck: coverage / half-width / pairs in order")
    for name, tournament, seats, deals, luck in TOURNAMENTS:
        rng = np.random.default_rng([seats, deals, len(name)])
        ours, theirs, ranges = [], [], []
        for trial in range(trials):
            skills = rng.normal(MU, SPREAD, BOTS)
            results = tournament(skills, seats, deals, luck, rng)
            ratings = rate(results, compared=BOTS)
            ours.append(marks(skills, ratings.mu, ratings.sigma))
            true_rank = 1 + np.argsort(np.argsort(-skills))
            best, worst = np.transpose(ratings.rank_ranges(range(BOTS)))
            ranges.append((best <= true_rank) & (true_rank <= worst))
            if trial < package_trials:
                theirs.append(marks(skills, *package_defaults(results)))
        cells = ["{:.1%} / {:.2f} / {:.1%}".format(*np.mean(rows, axis=0)) for rows in (ours, theirs)]
        print(
            f"{name}, {seats}, {deals * seats}, {luck}: {cells[0]}; rank ranges {np.mean(ranges):.1%}; "
            f"package defaults {cells[1]}",
            flush=True,
        )


def wins(lead, deals, rng):
    """[deal, rotation]: the wins of a bot that is `lead` above its one opponent."""
    seated, ranks = play(np.array([lead, 0.0]), [[0, 1]], deals, LUCK, rng)
    return (ranks[seated == 0] == 1).reshape(deals, 2)


def win_rates(trials):
    print("win rate, games: coverage")
    rng = np.random.default_rng(2)
    for share in 0.5, 0.75, 0.98:
        for deals in 5, 50, 500:
            won = wins(lead_for(share), deals * trials, rng).reshape(trials, -1)
            intervals = [share_interval(row, np.arange(2 * deals) // 2) for row in won]
            print(f"{share:.0%}, {2 * deals}: {np.mean([low <= share <= high for low, high in intervals]):.1%}")


def lead_for(share):
    return trueskill.global_env().ppf(share) * np.sqrt(2) * trueskill.BETA


def comparisons(trials):
    print(f"compare with edge {EDGE} and alpha {ALPHA}, by true win rate: verdicts; median games")
    rng = np.random.default_rng(3)
    for share in 0.5, 0.5 + EDGE, 0.55, 0.6, 0.93:
        verdicts, games = Counter(), []
        for _ in range(trials):
            test = SequentialTest(EDGE, ALPHA, bound=0.5)
            while test.verdict is None:
                for x in (wins(lead_for(share), 500, rng).mean(axis=1) - 0.5).tolist():
                    if test.verdict is None:
                        test.add(x)
            verdicts[test.verdict] += 1
            games.append(2 * test.deals)
        shares = ", ".join(f"{verdict} {times / trials:.1%}" for verdict, times in verdicts.most_common())
        print(f"{share:.0%}: {shares}; {np.median(games):.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--package-trials", type=int, default=10, help="the package is slow, so it rates fewer")
    options = parser.parse_args()
    tournaments(options.trials, options.package_trials)
    win_rates(4 * options.trials)
    comparisons(options.trials)


if __name__ == "__main__":
    main()
