"""Standings through a cache that has seen every earlier state of the results are those of a fresh reading."""

from dataclasses import replace

from arena.store import open_for_reading, open_for_writing
from arena.store.match_cache import MatchCache
from arena.tournament.standings import standings_of, with_luck
from tests.harness import actor, dice


def standings(folder, cache=None):
    with open_for_reading(folder / "results") as store:
        if cache:
            store.games.use_cache(cache)
        return with_luck(store, [standings_of(store, store.tournament("cup"))])[0].rows


def swap_result(folder, place):
    """Rejudge the first or the last game that was stored, with the other outcome."""
    [[match, number]] = folder.sql(f"SELECT match, number FROM games ORDER BY rowid {place} LIMIT 1")
    with open_for_writing(folder / "results") as store:
        game = store.games.find(f"{match.to_bytes(8, signed=True).hex()}-{number}")
        store.games.replace(game.match_id, [replace(game.record, stats=game.record.stats[::-1])])


def test_it_follows_new_games_rejudging_and_pruning(folder):
    bots, cache, seen = dice("a", "b") | {"c": actor("crash_at", 3)}, MatchCache(), []
    changes = [
        lambda: folder.contest(bots, {"games": 4}).run("--no-sandbox"),
        lambda: swap_result(folder, "DESC"),
        lambda: swap_result(folder, "ASC"),
        lambda: folder.contest(bots | dice("d"), {"games": 6}).run("--no-sandbox"),
        lambda: (folder.contest(bots, {"games": 6}).run("--no-sandbox"), folder.arena("prune")),
        lambda: swap_result(folder, "ASC"),
    ]
    for change in changes:
        change()
        assert standings(folder, cache) == standings(folder) not in seen
        seen.append(standings(folder))


def test_an_unchanged_match_is_not_read_again(folder):
    folder.contest(dice("a", "b")).run("--no-sandbox")
    before = standings(folder, cache := MatchCache())
    folder.sql("UPDATE games SET rounds = rounds + 1")
    assert standings(folder, cache) == before != standings(folder)
