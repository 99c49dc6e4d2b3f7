"""Results to rate."""

import numpy as np

from arena.rating import Results
from arena.rating.model import BETA


def results(bots, *records):
    """Each record is (the bots by seat, their ranks, how many such games). Every game has a deal of its own."""
    seated, ranks, times = zip(*records, strict=True)
    return Results(bots, np.repeat(seated, times, axis=0), np.repeat(ranks, times, axis=0), np.arange(sum(times)))


def duel(wins, losses):
    return results(2, ([0, 1], [1, 2], wins), ([0, 1], [2, 1], losses))


def random_tables(skills, seats, games, rng, grain=1e-9):
    """Performances are rounded to `grain`, so a coarse one makes ties."""
    seated = rng.random((games, len(skills))).argsort(axis=1)[:, :seats]
    shown = (rng.normal(np.asarray(skills)[seated], BETA) / grain).round()
    ranks = 1 + (shown[:, None, :] > shown[:, :, None]).sum(axis=2)
    return Results(len(skills), seated, ranks, np.arange(games))


def joined(*parts):
    arrays = [np.concatenate([getattr(part, name) for part in parts]) for name in ("seated", "ranks", "deals")]
    return Results(parts[0].bots, *arrays)
