"""Simulated tournaments between bots of known strength, for the other ratings benchmarks."""

import dataclasses

import numpy as np

from arena.model.match import seating
from arena.rating import Results
from arena.rating.model import BETA
from arena.tournament.formats.gauntlet import gauntlet
from arena.tournament.formats.round_robin import round_robin
from arena.tournament.formats.swiss import default_swiss_rounds
from arena.tournament.formats.swiss_pairing import pair
from arena.tournament.formats.swiss_points import SwissRound, match_points


def play(skills, tables, deals, luck, rng, same_deals=False):
    """Play each table for `deals` mirrored deals. Returns the bots and the ranks, each as [table, game, seat].

    A performance is the bot's skill plus noise, as TrueSkill has it. The share `luck` of the noise's variance belongs
    to the seat's cards, and so is the same in every rotation of a deal.
    """
    count, seats = np.shape(tables)
    orders = [[seating(seats, deal, rotation) for rotation in range(seats)] for deal in range(deals)]
    seated = np.asarray(tables)[:, orders]
    noise = np.sqrt(luck) * rng.normal(size=(1 if same_deals else count, deals, 1, seats))
    noise = noise + np.sqrt(1 - luck) * rng.normal(size=seated.shape)
    ranks = 1 + np.argsort(np.argsort(-(skills[seated] + BETA * noise)))
    return seated.reshape(count, -1, seats), ranks.reshape(count, -1, seats)


def as_results(bots, seated, ranks):
    seats = seated.shape[-1]
    return Results(bots, seated.reshape(-1, seats), ranks.reshape(-1, seats), np.arange(seated.size // seats) // seats)


def play_round_robin(skills, seats, deals, luck, rng):
    tables = round_robin(map(str, range(len(skills))), seats)
    return as_results(len(skills), *play(skills, np.array(tables, int), deals, luck, rng))


def play_gauntlet(skills, seats, deals, luck, rng):
    """The first three bots are the opponents. Every match plays the same deals."""
    bots = list(map(str, range(len(skills))))
    tables = np.array(gauntlet(bots[3:], bots[:3], seats), int)
    results = as_results(len(skills), *play(skills, tables, deals, luck, rng, same_deals=True))
    return dataclasses.replace(results, deals=results.deals % deals)


def play_swiss_round(skills, pairing, deals, luck, rng):
    """Returns the Swiss round, and its games as `play` does. A bot's name is its number."""
    seated, ranks = play(skills, np.array(pairing.tables, int), deals, luck, rng)
    points = {}
    for table, its_seated, its_ranks in zip(pairing.tables, seated, ranks, strict=True):
        points |= match_points(table, [int(its_ranks[its_seated == int(bot)].sum()) for bot in table])
    return SwissRound(pairing, points), seated, ranks


def play_swiss(skills, seats, deals, luck, rng):
    bots, salt = list(map(str, range(len(skills)))), str(rng.random())
    history, games = [], []
    for _ in range(default_swiss_rounds(len(bots), seats)):
        swiss_round, *played = play_swiss_round(skills, pair(bots, seats, history, salt), deals, luck, rng)
        history.append(swiss_round)
        games.append(played)
    return as_results(len(bots), *map(np.concatenate, zip(*games, strict=True)))


def season_tables(entrants, versions, rng, matches=20, seats=2):
    """A ladder in which each version plays so many matches against those that are current at the time.

    Returns each version's entrant, and the tables. Versions are numbered as they enter.
    """
    owners = np.concatenate([np.arange(entrants), rng.integers(entrants, size=versions - entrants)])
    current = np.arange(entrants)
    tables = []
    for version, entrant in enumerate(owners):
        current[entrant] = version
        steps = np.array([1 + rng.choice(entrants - 1, seats - 1, replace=False) for _ in range(matches)])
        tables += [[version, *opponents] for opponents in current[(entrant + steps) % entrants]]
    return owners, np.array(tables)


def play_season(entrants, versions, rng, matches=20, seats=2):
    """The results and the true skills of such a ladder. As in a tournament, the current versions are numbered first."""
    owners, tables = season_tables(entrants, versions, rng, matches, seats)
    current = np.zeros(entrants, int)
    np.maximum.at(current, owners, np.arange(versions))
    order = np.concatenate([current, np.setdiff1d(np.arange(versions), current)])
    skills = rng.normal(25, 2, versions)
    parts = [play(skills, some, 5, 0.7, rng) for some in np.array_split(order.argsort()[tables], 20)]
    return as_results(versions, *map(np.concatenate, zip(*parts, strict=True))), skills
