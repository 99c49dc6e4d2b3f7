import random
import resource
import shutil
import struct
from functools import partial

import pytest

from arena.errors import HostError
from arena.render import exports, narration
from arena.render.games import GameFilter, list_games
from arena.store import open_for_reading, open_for_writing, rows
from arena.store.locks import BusyError, scheduler_lock, server_lock
from arena.tournament.standings import standings_of
from arena.tournament.verify import problems_in
from tests.harness import ROOT, dice


@pytest.fixture
def stored(folder):
    shutil.copytree(ROOT / "tests/fixtures/format-1/results", folder / "results")
    return folder


def test_a_full_disk_is_named_and_harms_nothing(folder):
    """No file may grow past a limit, which SQLite meets as it would a full disk."""
    folder.contest(dice("a", "b"), {"games": 2000})
    run = folder.start_cold("run", preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (700_000, 700_000)))
    stderr = run.communicate()[1]
    assert run.returncode == 1 and "disk may be full" in stderr and "Traceback" not in stderr
    kept = folder.games()
    assert 0 < len(kept) < 2000 and not any(game["faults"] for game in kept)
    games = (len(kept) // 100 + 3) * 100
    folder.contest(dice("a", "b"), {"games": games}).run()
    after = {game["id"]: game for game in folder.games()}
    assert len(after) == games and all(after[game["id"]] == game for game in kept)
    folder.arena("verify")


@pytest.mark.parametrize("damage", [lambda data: b"Not a database. " * 99, lambda data: data[:50_000]])
def test_a_damaged_store_is_named_and_left_alone(stored, damage):
    file = stored.contest(dice("a", "b"), {"name": "league"}) / "results/arena.db"
    file.write_bytes(damaged := damage(file.read_bytes()))
    for command in ("run", "leaderboard", "verify"):
        assert "It is damaged" in stored.arena(command, status=1).stderr
    assert file.read_bytes() == damaged


def test_another_programs_database_is_left_alone(folder):
    folder.write("results/.keep", "")
    folder.sql("CREATE TABLE grades (name)")
    assert "another program's database" in folder.contest(dice("a", "b")).run(status=1).stderr


def read_all(results):
    """All that the reading commands show of one tournament, and what `verify` finds in it."""
    with open_for_reading(results) as store:
        tournament = store.tournaments("grading")[0]
        if problems := list(problems_in(store, tournament, lambda: None)):
            return problems, None
        games = list(list_games(store, [tournament], GameFilter()))
        story = [line.plain for line in narration.account(store.games.find(games[0]["id"]), None, ROOT)]
        return [], (exports.as_json([standings_of(store, tournament)]), games, story)


def test_a_damaged_value_is_reported_or_changes_nothing(stored):
    chance, file = random.Random(9), stored / "results/arena.db"
    with open_for_writing(stored / "results"):  # which brings it to the newest format
        pass
    pristine, (_, shown) = file.read_bytes(), read_all(stored / "results")
    columns = [(table, row[1]) for table in ("games", "tournaments", "matches", "schedule")
               for row in stored.sql(f"PRAGMA table_info({table})") if not row[5]]  # fmt: skip
    for (table, column), junk in [(each, junk) for each in columns for junk in ("{}", chance.randbytes(2), -7)]:
        file.write_bytes(pristine)
        stored.sql(f"UPDATE OR IGNORE {table} SET {column} = ?", junk)
        try:
            problems, now = read_all(stored / "results")
        except HostError as error:
            assert "It is damaged" in str(error), (table, column, junk)
        else:
            assert problems or now == shown, (table, column, junk)


def test_one_process_cannot_be_the_scheduler_twice_or_drop_the_lock_by_trying(folder):
    folder.contest(dice("a", "b"))
    with scheduler_lock(folder / "results"):
        with pytest.raises(BusyError), scheduler_lock(folder / "results/../results"):
            pass
        assert "Another arena command is playing" in folder.run(status=1).stderr
    folder.run()


def test_results_that_an_earlier_release_is_using_are_not_migrated_under_it(stored):
    for lock in (scheduler_lock, server_lock):
        with lock(stored / "results"):
            assert "An earlier release" in stored.arena("prune", status=1).stderr
        assert stored.sql("PRAGMA user_version") == [(1,)]


def test_games_stored_before_a_stat_was_added_read_it_as_zero(monkeypatch):
    monkeypatch.setattr(rows, "_STATS", struct.Struct("<15I"))
    old = struct.pack("<26I", *range(1, 27))
    assert list(struct.iter_unpack("<15I", rows.padded_stats(old, 2))) == [
        (*range(1, 14), 0, 0),
        (*range(14, 27), 0, 0),
    ]


def test_results_can_be_read_when_the_disk_is_full(stored):
    with open_for_writing(stored / "results"):
        pass
    for command in ("leaderboard", "verify"):
        reader = stored.start_cold(command, preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0)))
        printed, complaints = reader.communicate()
        assert reader.returncode == 0 and "league" in printed, complaints
