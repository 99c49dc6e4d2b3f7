"""The search, on simulated results."""

from random import Random

from arena.bots.parameters import Parameter
from arena.practice.spsa import Spsa, Try

PARAMETERS = [
    Parameter("whole", 3, 0, 30),
    Parameter("fine", 0.9, 0.0, 1.0),
    Parameter("switch", 0, 0, 1),
    Parameter("settled", 5.0, 0.0, 10.0),
    Parameter("idle", 50, 0, 100),
]


def strength(values):
    distances = (values["whole"] - 20) / 30, values["fine"] - 0.3, (values["settled"] - 5) / 10
    return 30 * values["switch"] - 300 * sum(distance**2 for distance in distances)


def searched(seed, scale=1):
    rng = Random(seed)
    search = Spsa(PARAMETERS)
    for _ in range(300):
        pair = search.next_pair(rng)
        for values in pair:
            for each in PARAMETERS:
                assert each.min <= values[each.name] <= each.max and type(values[each.name]) is type(each.value)
        search.add(Try(*pair, scale * (strength(pair[0]) - strength(pair[1]) + rng.gauss(0, 40))))
    return search


def test_it_finds_the_best_values_and_the_parameter_that_does_nothing():
    searches = [searched(seed) for seed in range(10)]
    assert all(strength(search.best) > 20 for search in searches)
    named = [name for search in searches for name in search.without_effect()]
    assert set(named) == {"idle"} and len(named) >= 7


def test_the_size_of_the_results_does_not_matter():
    assert searched(0, scale=1 / 1024).best == searched(0).best


def test_results_that_are_all_even_move_nothing():
    search = Spsa(PARAMETERS)
    for number in range(30):
        search.add(Try(*search.next_pair(Random(number)), 0))
    assert search.best == {each.name: each.value for each in PARAMETERS}
    assert search.without_effect() == list(search.best)
