import random
import shutil
from dataclasses import replace

import pytest

from arena.store import open_for_reading, rows
from arena.tournament import verify
from tests.harness import ROOT


@pytest.fixture
def stored(folder):
    shutil.copytree(ROOT / "tests/fixtures/format-1/results", folder / "results")
    return folder


def problems(stored, name):
    with open_for_reading(stored / "results") as store:
        return list(verify.problems_in(store, store.tournament(name), lambda: None))


def forge(stored, change):
    """Rewrite a tournament's first game, with a checksum to match."""
    with open_for_reading(stored / "results") as store:
        game = next(game for _, game in store.games.scheduled(store.tournament("league")) if not game.record.faults)
    match = rows.match_number(game.match_id)
    row = rows.game_row(match, change(game.record))
    stored.sql("DELETE FROM games WHERE match = ? AND number = ?", match, game.record.number)
    stored.sql(f"INSERT INTO games VALUES ({'?, ' * 12}?)", *row, rows.checksum(row))
    return game.id


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (lambda game: replace(game, stats=game.stats[::-1]), "its result is not the one that its moves give"),
        (lambda game: replace(game, rounds=game.rounds + 1), "its result is not the one that its moves give"),
        (lambda game: replace(game, seating=game.seating[::-1]), "its bots are in the wrong seats"),
        (lambda game: replace(game, key=bytes(16)), "its deal does not come from the seed"),
        (lambda game: replace(game, moves=game.moves[:-1]), "its moves stop before the end of the game"),
        (lambda game: replace(game, moves=b"\xf0" + game.moves), "move 1 is not legal"),
        (lambda game: replace(game, clock=((0, 0),) * 1_000_000), "it cannot be read"),
    ],
)
def test_a_forged_game_is_named(stored, change, finding):
    game = forge(stored, change)
    assert problems(stored, "league") == [f"game {game} was altered: {finding}"]


def test_no_change_to_the_moves_gives_a_traceback_or_passes_unseen(stored):
    chance = random.Random(3)
    [(rowid, moves)] = stored.sql(
        "SELECT games.rowid, moves FROM games JOIN matches ON id = match WHERE tournament = 'grading' LIMIT 1"
    )
    for _ in range(60):
        at = chance.randrange(len(moves))
        changed = moves[:at] + chance.randbytes(chance.randrange(4)) + moves[at + 1 :]
        stored.sql("UPDATE games SET moves = ? WHERE rowid = ?", changed, rowid)
        assert len(problems(stored, "grading")) == (changed != moves)


@pytest.mark.parametrize(
    ("name", "statement", "finding"),
    [
        ("league", "UPDATE games SET level = 'confined' WHERE number = 1", "does not match its checksum"),
        ("league", "UPDATE tournaments SET seed = 'another'", "does not come from this seed"),
        ("league", "DELETE FROM schedule WHERE position = 2", "is missing from its schedule"),
        ("league", "UPDATE tournaments SET settings = replace(settings, ',\"dead\"', '')", "field is not the one"),
        ("league", "UPDATE matches SET rules = '{\"stacking\":true}'", "its replays would show other"),
        ("league", "UPDATE matches SET limits = 7", "its replays would show other"),
        ("league", "UPDATE games SET number = 0.5 WHERE number = 1", "-1 is missing"),
        ("open", "UPDATE schedule SET swiss_round = 2 WHERE position = 0", "is not the one that its format gives"),
        ("final", "UPDATE tournaments SET settings = replace(settings, '\"top\":4', '\"top\":5')", "top 5 of open"),
    ],
)
def test_other_tampering_is_found(stored, name, statement, finding):
    stored.sql(statement)
    assert any(finding in problem for problem in problems(stored, name))


def test_wrong_ratings_are_found(stored, monkeypatch):
    def wrong(results, rate=verify.rate):
        ratings = rate(results)
        return replace(ratings, mu=ratings.mu + [0.2, 0, 0])  # noqa: RUF005

    monkeypatch.setattr(verify, "rate", wrong)
    assert problems(stored, "league") == ["the ratings are not those that the trueskill package gives"]


def test_a_missing_game_is_named_and_fails_the_command(stored):
    game = stored.games()[3]
    stored.sql("DELETE FROM games WHERE match = ? AND number = 3", rows.match_number(game["match"]))
    assert f"league: game {game['id']} is missing" in stored.arena("verify", status=1).stdout


@pytest.mark.parametrize(
    ("statement", "status", "said"),
    [
        ("DELETE FROM tournaments", 1, "nothing was checked"),
        ("UPDATE tournaments SET settings = json_set(settings, '$.seats', 7)", 1, "It is damaged"),
        (
            "UPDATE tournaments SET settings = json_set(settings, '$.games', 2) WHERE name = 'league'",
            0,
            "that no longer count",
        ),
    ],
)
def test_games_cannot_be_hidden_from_the_check(stored, statement, status, said):
    stored.sql(statement)
    done = stored.arena("verify", status=status)
    assert said in done.stdout + done.stderr


def test_an_empty_or_a_misplaced_copy_is_pointed_out(folder):
    folder.write("arena.db", "")
    assert "pass --results ." in folder.arena("verify", status=1).stderr
    assert "nothing was checked" in folder.arena("verify", "--results", ".", status=1).stderr
    assert "no seed to reveal" in folder.arena("reveal", "--results", ".", status=1).stderr
