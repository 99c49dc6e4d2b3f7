"""Time the rating of long seasons and of a million games, and the pairing of 1,000 bots.

Run it on one core, as the product does: `OPENBLAS_NUM_THREADS=1 python -m benchmarks.ratings_speed`.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from arena.rating import Results, fixed_point_error, rate
from arena.rating.model import Z95
from arena.tournament.formats.round_robin import round_robin
from arena.tournament.formats.swiss import default_swiss_rounds
from arena.tournament.formats.swiss_pairing import pair
from benchmarks.ratings_sim import as_results, play, play_season, play_swiss_round

GAMES = 1_000_000
GAMES_PER_MATCH = 100
FIELD = 1000


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def million_games(bots, seats) -> Results:
    rng = np.random.default_rng(1)
    skills = rng.normal(25, 2, bots)
    tables = np.array([rng.choice(bots, seats, replace=False) for _ in range(GAMES // GAMES_PER_MATCH)])
    parts = [play(skills, some, GAMES_PER_MATCH // seats, 0.5, rng) for some in np.array_split(tables, 100)]
    return as_results(bots, *map(np.concatenate, zip(*parts, strict=True)))


def rating(bots, seats):
    results = million_games(bots, seats)
    ratings, seconds = timed(rate, results, bots)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"rate {ratings.games:,} games, {bots} bots, {seats} seats: {seconds:.2f} s, {ratings.fit.passes} passes, "
        f"{peak:.0f} MiB for the whole process, fixed-point error {fixed_point_error(results, ratings):.0e}"
    )


def season(entrants, versions):
    results, skills = play_season(entrants, versions, np.random.default_rng(1))
    ratings, seconds = timed(rate, results, entrants)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    held = np.abs(ratings.mu - ratings.mu.mean() - skills + skills.mean()) < Z95 * ratings.sigma
    return (
        f"rate {versions:,} versions of {entrants} entrants, {ratings.games:,} games: {seconds:.2f} s, "
        f"{peak:.0f} MiB for the whole process; {held.mean():.1%} of the intervals held the truth"
    )


def pairing(seats):
    rng = np.random.default_rng(1)
    skills, bots = rng.normal(25, 2, FIELD), list(map(str, range(FIELD)))
    history, times = [], []
    for _ in range(default_swiss_rounds(FIELD, seats)):
        paired, seconds = timed(pair, bots, seats, history, "salt")
        history.append(play_swiss_round(skills, paired, 5, 0.5, rng)[0])
        times.append(seconds)
    tables, seconds = timed(round_robin, bots, seats)
    return (
        f"pair {FIELD} bots, {seats} seats: slowest of {len(times)} Swiss rounds {max(times):.2f} s; "
        f"round robin of {len(tables):,} tables {seconds:.2f} s"
    )


def main():
    # A fresh process for each, so that its peak memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for entrants, versions in (50, 1000), (50, 10_000), (500, 1000), (500, 10_000):
            print(pool.submit(season, entrants, versions).result(), flush=True)
        for seats in 2, 4, 10:
            for bots in 12, FIELD:
                print(pool.submit(rating, bots, seats).result(), flush=True)
    for seats in 2, 3, 4, 10:
        print(pairing(seats), flush=True)


if __name__ == "__main__":
    main()
