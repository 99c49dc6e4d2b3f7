import random
import resource
import shutil
from functools import partial

import pytest

from arena.errors import ArenaError
from arena.render import exports, narration
from arena.render.games import list_games
from arena.store import open_for_reading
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
    run = folder.start("run", preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (700_000, 700_000)))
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


def test_no_stored_value_gives_a_traceback(stored):
    chance = random.Random(9)
    pristine = (stored / "results/arena.db").read_bytes()
    columns = [(table, row[1]) for table in ("games", "tournaments", "matches", "schedule")
               for row in stored.sql(f"PRAGMA table_info({table})") if not row[5]]  # fmt: skip
    for (table, column), junk in [(each, junk) for each in columns for junk in ("{}", chance.randbytes(2), -7)]:
        (stored / "results/arena.db").write_bytes(pristine)
        stored.sql(f"UPDATE OR IGNORE {table} SET {column} = ?", junk)
        for reader in READERS:
            try:
                with open_for_reading(stored / "results") as store:
                    reader(store, store.tournaments("grading")[0])
            except ArenaError:
                pass
            except Exception as error:
                pytest.fail(f"{table}.{column} = {junk!r}: {error!r}")


READERS = [
    lambda store, tournament: exports.as_json([standings_of(store, tournament)]),
    lambda store, tournament: exports.json.dumps(list(list_games(store, [tournament], None, False))),
    lambda store, tournament: list(problems_in(store, tournament, lambda: None)),
    lambda store, tournament: (
        [list(narration.account(game, None, ROOT)) for game in store.games.find(tournament.schedule[0].match_id, 0)]
        if tournament.schedule
        else None
    ),
]
