"""The knockout's bracket, with made-up results."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from arena.model.bot import Bot
from arena.model.settings import Settings
from arena.model.tournament import Participant, Tournament
from arena.site.bracket import columns
from arena.tournament.formats.bracket import bracket
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.knockout_results import MOST_TIE_BREAKS


class Results:
    """Every match is finished at once, in the order of a strength that may depend on the match."""

    def __init__(self, strength):
        self.strength = strength

    def rank_sums(self, match, before_rejudging=False):
        own = [self.strength(int(name), match) for name in match.names]
        return [match.games * (1 + sum(other > mine for other in own)) for mine in own]


def played(bots, seats, strength=lambda seed, match: -seed, seeded=True, seed="one seed"):
    field = tuple(Participant(Bot(str(n), "hash"), str(n), qualified=n * seeded) for n in range(1, bots + 1))
    settings = Settings(name="cup", format="knockout", seats=seats, games=4 * seats)
    knockout, results = Knockout(Tournament(settings, seed, "none", field)), Results(strength)
    knockout.extend(results)
    return knockout, results


def lineups(knockout, results):
    return [[" ".join(match.names) for match in each.matches] for each in knockout.knockout_rounds(results)]


def test_two_seats_give_the_usual_bracket_and_the_top_seeds_get_the_byes():
    assert lineups(*played(8, 2)) == [["1 8", "4 5", "2 7", "3 6"], ["1 4", "2 3"], ["1 2"]]
    assert lineups(*played(6, 2)) == [["1", "4 5", "2", "3 6"], ["1 4", "2 3"], ["1 2"]]


def test_a_winner_takes_the_place_of_the_seed_that_it_beat_and_ranks_follow_the_round_reached():
    knockout, results = played(8, 2, lambda seed, match: 9 if seed == 8 else -seed)
    assert lineups(knockout, results)[1:] == [["8 4", "2 3"], ["8 2"]]
    merits = knockout.merits(results)
    assert merits["8"] > merits["2"] > merits["3"] == merits["4"] > merits["1"] == merits["7"]


def test_tie_breaks_are_scheduled_in_one_order_whichever_match_ends_first():
    at_once, ties = played(4, 2, lambda seed, match: 0)

    class SecondTableFirst:
        def rank_sums(self, match, before_rejudging=False):
            return None if "1" in match.names else ties.rank_sums(match)

    knockout = Knockout(replace(at_once.tournament, schedule=[]))
    knockout.extend(SecondTableFirst())
    knockout.extend(ties)
    assert knockout.tournament.schedule == at_once.tournament.schedule


def test_the_top_half_of_each_table_goes_through():
    assert lineups(*played(8, 4)) == [["1 4 5 8", "2 3 6 7"], ["1 2 3 4"]]
    assert lineups(*played(9, 3)) == [["1 6 7", "2 5 8", "3 4 9"], ["1 2 3"]]


@pytest.mark.parametrize("seats", range(2, 11))
def test_any_field_comes_down_to_one_full_table(seats):
    for bots in range(seats, 70):
        rounds = bracket(bots, seats)
        alive = list(range(bots))
        for tables in rounds:
            assert sorted(place for table in tables for place in table.places) == alive
            byes = sorted(table.places[0] for table in tables if table.is_bye)
            assert byes == alive[: len(byes)]
            assert all(len(table.places) == seats and table.through < seats for table in tables if not table.is_bye)
            alive = sorted(place for table in tables for place in table.places[: table.through])
        assert len(rounds[-1]) == 1 and alive == [0]
        through = [table.through for tables in rounds[:-1] for table in tables if not table.is_bye]
        assert min(through, default=seats) >= seats // 2 and sum(each - seats // 2 for each in through) < seats


@pytest.mark.parametrize("seats", range(2, 11))
def test_the_strongest_wins_from_any_seed_and_every_match_is_drawn_once(seats):
    chance = random.Random(seats)
    for bots in chance.sample(range(seats, 60), 6):
        strengths = dict(enumerate(chance.sample(range(bots), bots), start=1))
        knockout, results = played(bots, seats, lambda seed, match, known=strengths: known[seed])
        rounds = knockout.knockout_rounds(results)
        assert rounds[-1].matches[0].going_through == [str(max(strengths, key=strengths.get))]
        assert len(knockout.tournament.schedule) == knockout.tournament.planned_matches == knockout.count_matches()
        assert list(knockout.schedule_problems(results)) == []
        drawn = columns(rounds)
        assert [[box.match for box in column] for column in drawn] == [each.matches for each in rounds]
        if drawn[0][0].join:
            assert {sum(box.rows for box in column) for column in drawn} == {len(drawn[0])}


def test_a_tie_plays_on_and_the_added_games_part_only_those_who_were_tied():
    knockout, results = played(2, 2, lambda seed, match: seed if match.meeting == 3 else 0)
    assert [(match.games, match.extra) for match in knockout.tournament.schedule] == [(8, False), *[(2, True)] * 3]
    assert knockout.knockout_rounds(results)[0].matches[0].going_through == ["2"]

    knockout, results = played(3, 3, lambda seed, match: seed if match.extra else (seed < 3))
    assert knockout.knockout_rounds(results)[0].matches[0].going_through == ["2"]  # not 3, which was last


def test_a_tie_that_will_not_break_goes_to_the_better_seed():
    knockout, results = played(2, 2, lambda seed, match: 0)
    [final] = knockout.knockout_rounds(results)[0].matches
    assert (final.parts, final.went_by_seed, final.going_through) == (1 + MOST_TIE_BREAKS, True, ["1"])


def test_with_no_qualifier_the_seeds_are_drawn_by_lot():
    top_seeds = Counter(played(4, 2, seeded=False, seed=str(seed))[0].seeding()[0] for seed in range(200))
    assert len(top_seeds) == 4 and min(top_seeds.values()) > 20
