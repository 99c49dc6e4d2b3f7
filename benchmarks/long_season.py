"""A stored ladder at the end of a long season, for benchmarks of size. Its games are copies of 200 real ones."""

import hashlib
import json
import random
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from statistics import NormalDist

import numpy as np

from arena import times
from arena.model.bot import Bot
from arena.model.entrant import HandIn
from arena.model.match import MatchFactory
from arena.model.tournament import ScheduledMatch
from arena.rating.model import BETA
from arena.store import open_for_writing
from benchmarks.ratings_sim import season_tables
from benchmarks.runs import BOTS
from tests.site.contests import play

OWED_MATCHES = 16
EXTRA_MATCHES = 4


def ladder_with(games_per_version):
    games = 2 * round(games_per_version / (OWED_MATCHES + EXTRA_MATCHES) / 2)
    rules = {"target": 100}
    return {"name": "ladder", "format": "ladder", "games": games, "games_per_bot": OWED_MATCHES * games, "rules": rules}


def hand_in(folder, name, version):
    folder.write(f"submissions/{name}.py", f"{(BOTS / 'python/first.py').read_text()}# {name}, version {version}\n")


def fill(folder, entrants, versions, ladder):
    """Store the earlier versions, enter the current ones with a real run, and then store all of the season's games."""
    matches = OWED_MATCHES + EXTRA_MATCHES
    owners, tables = season_tables(entrants, versions, np.random.default_rng(1), matches)
    names = [f"bot{owner}" for owner in owners]
    bots = [Bot(name, hashlib.sha256(b"%d" % number).hexdigest()) for number, name in enumerate(names)]
    current = {name: number for number, name in enumerate(names)}
    _store_earlier_versions(folder, [bot for number, bot in enumerate(bots) if current[bot.name] != number])
    for name in current:
        hand_in(folder, name, "current")
    folder.write("tournaments.yaml", json.dumps({"submissions": "submissions", "tournaments": [ladder]}))
    folder.run("--max-time", "0s")
    for table in ("games", "matches"):
        folder.sql(f"DELETE FROM {table}")
    folder.sql("DELETE FROM schedule")

    with open_for_writing(folder / "results", for_games=True) as store, store.transaction():
        tournament = store.outline("ladder")
        for name, bot in tournament.bots.items():
            bots[current[name]] = bot
        _store_games(store, tournament, bots, tables)
        tournament.planned_matches = len(tournament.schedule)
        store.save(tournament, "tournaments.yaml")
    folder.sql("UPDATE games SET played_at = played_at - 86400")


def _store_earlier_versions(folder, bots):
    with open_for_writing(folder / "results") as store, store.transaction():
        for bot in bots:
            store.entrants.add(bot.name)
            number = store.hand_ins.next_number(bot.name)
            store.hand_ins.add(HandIn(bot, times.now() - timedelta(days=2), "accepted", "placed", number))


def _store_games(store, tournament, bots, tables):
    rng = random.Random(1)
    settings = tournament.settings
    factory = MatchFactory(settings, tournament.seed)
    stock = [play(settings.rules, rng.randbytes(16), 2) for _ in range(200)]
    won_by_seat = [[record for record in stock if record.stats[seat].won] for seat in range(2)]
    skills = {bot: rng.gauss(0, 2) for bot in bots}
    met = Counter()
    for position, table in enumerate(tables):
        lineup = tuple(sorted((bots[version] for version in table), key=lambda bot: bot.name))
        match = factory.match(lineup, met[lineup])
        is_extra = position % (OWED_MATCHES + EXTRA_MATCHES) >= OWED_MATCHES
        tournament.schedule.append(ScheduledMatch(match.id, lineup, settings.games, met[lineup], extra=is_extra))
        met[lineup] += 1
        chance = NormalDist(0, 2**0.5 * BETA).cdf(skills[lineup[0]] - skills[lineup[1]])
        records = []
        for fixture in map(match.fixture, range(settings.games)):
            winner = fixture.seating.index(0 if rng.random() < chance else 1)
            records.append(replace(rng.choice(won_by_seat[winner]), **fixture._asdict()))
        store.games.add(match.id, records)
