"""A contest put through a season's events in any order. It is seeded, so a failure can be repeated."""

import os
import random
import time

import pytest

from arena.store import open_for_reading
from arena.tournament.standings import standings_of
from tests.tournament.seasons import Season

NAMES = "abcd"
STEPS = 22


class Contest:
    """Knows what must hold: the standings and games of each frozen tournament, and every game of the ladder."""

    def __init__(self, path, chance):
        self.season, self.chance = Season(path, *NAMES[:3]), chance
        self.weeks, self.renamed = ["week 0", "week 1"], 1
        self.frozen, self.ladder_games, self.disqualified = {}, set(), set()
        self.write_file()
        self.run()

    def write_file(self):
        ladder = {"name": "ladder", "format": "ladder", "games": 2, "games_per_bot": 4, "seed": None}
        kinds = ({"format": "round-robin"}, {"format": "swiss"})
        weeks = (kind | {"name": name, "games": 2, "seed": None} for name, kind in zip(self.weeks, kinds, strict=True))
        self.season.plan(ladder, *weeks)

    def look(self):
        """For each stored tournament: its field and ranks, its games, and whether it is complete."""
        with open_for_reading(self.season / "results") as store:
            seen = {}
            for name in store.files():
                standings = standings_of(store, tournament := store.tournament(name))
                games = {(game.id, game.record.moves) for _, game in store.games.scheduled(tournament)}
                ranks = [(row.rank, row.bot, row.mu) for row in standings.rows]
                seen[name] = tournament.participants, games, ranks if standings.complete else None
            return seen

    def hand_in(self):
        self.season.drop(self.chance.choice(NAMES))

    def resubmit(self):
        self.season.submit(self.chance.choice(NAMES))

    def break_a_bot(self):
        self.season.drop(self.chance.choice(NAMES), broken=True)

    def freeze(self):
        name = self.chance.choice(self.weeks)
        self.season.arena("freeze", "--tournament", name)
        self.frozen.setdefault(name, self.look()[name])

    def disqualify(self):
        if self.disqualified:
            self.season.arena("disqualify", self.disqualified.pop(), "--undo")
        else:
            self.disqualified.add(name := self.chance.choice(NAMES[:3]))
            self.season.arena("disqualify", name, "--reason", "Cheating")
        self.frozen = {name: (field, games, None) for name, (field, games, _) in self.frozen.items()}

    def rename(self):
        self.run()  # or a frozen tournament would be archived unfinished
        self.renamed += 1
        self.weeks[self.chance.randrange(2)] = f"week {self.renamed}"
        self.write_file()

    def run(self):
        self.season.run()

    def kill(self):
        self.hand_in()
        run, stored = self.season.start("run"), self.season.stored()
        while run.poll() is None and self.season.stored() == stored:
            time.sleep(0.005)
        run.kill()
        run.communicate()

    def prune(self):
        before = self.look()
        self.season.arena("prune")
        assert self.look() == before

    def check(self):
        seen = self.look()
        for name, (field, games, ranks) in self.frozen.items():
            assert seen[name][0] == field and seen[name][1] >= games and (ranks is None or seen[name][2] == ranks)
            self.frozen[name] = seen[name]
        assert seen["ladder"][1] >= self.ladder_games
        self.ladder_games = seen["ladder"][1]


EVENTS = ["hand_in", "resubmit", "break_a_bot", "freeze", "disqualify", "rename", "run", "run", "kill", "prune"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("ARENA_TEST_SEASONS", "2"))))
def test_a_frozen_tournament_stands_no_game_is_lost_and_the_store_verifies(tmp_path, seed):
    chance = random.Random(seed)
    contest, events = Contest(tmp_path, chance), EVENTS + chance.choices(EVENTS, k=STEPS - len(EVENTS))
    chance.shuffle(events)
    for event in [*events, "run"]:
        print(event)
        getattr(contest, event)()
        contest.check()
    assert contest.frozen and "all check out" in contest.season.arena("verify").stdout
