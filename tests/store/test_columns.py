"""Reading many games as arrays."""

from arena.store import columns, open_for_reading
from arena.tournament.standings import standings_of
from tests.harness import actor, dice


def test_the_standings_are_the_same_however_many_games_are_read_at_once(folder, monkeypatch):
    folder.contest(dice(*"ab") | {"crasher": actor("crash_on_seed", 3)}, {"games": 10}).run()

    def rows():
        with open_for_reading(folder / "results") as store:
            return standings_of(store, store.tournament("cup")).rows

    whole = rows()
    monkeypatch.setattr(columns, "_GAMES_AT_ONCE", 7)
    assert rows() == whole and any(row.faults for row in whole)
