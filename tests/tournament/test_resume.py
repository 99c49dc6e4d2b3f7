"""`arena run` plays only what is missing."""

import hashlib
import random
import re
import time

from tests.harness import SEED, actor, dice, wait_until


def played(done):
    found = re.search(r"Played ([\d,]+) game", done.stderr)
    return int(found[1].replace(",", "")) if found else 0


def test_a_swiss_killed_twenty_times_ends_as_an_unbroken_one(folder):
    bots = {**dice(*"abcd"), "e": actor("crash_on_seed", 2)}  # whose faults in a row must be carried over too
    folder.contest(bots, {"format": "swiss", "swiss_rounds": 6, "games": 40})
    chance, progress = random.Random(5), []
    for kill in range(20):
        run, before = folder.start("run"), folder.stored()
        if kill % 2:
            wait_until(lambda: folder.stored() > before or run.poll() is not None)  # noqa: B023
        time.sleep(chance.uniform(0, 0.08 if kill % 2 else 0.25))
        run.kill()
        run.communicate()
        progress.append(folder.stored())
    folder.run()
    folder.run("--results", "unbroken")
    assert len({stored for stored in progress if stored < 480}) >= 5, "the kills should land all along the run"
    assert folder.games() == folder.games("--results", "unbroken")
    assert folder.stored() == 480


def test_each_change_plays_only_what_it_must(folder):
    folder.write("mine.py", (source := (folder.path.joinpath(actor()["path"]) / "actor.py").read_text()))
    bots = dice("a", "b") | {"mine": {"path": "mine.py", "run": "python3 mine.py first"}}
    assert played(folder.contest(bots).run()) == 12
    first = folder.games()

    done = folder.contest(dict(reversed(bots.items())), {"limits": {"move_ms": 10}}, names={"a": "Team A"}).run()
    assert played(done) == 0 and "nothing to play" in done.stderr and "Team A" in done.stdout

    done = folder.contest(bots | dice("c")).run()
    assert played(done) == 12 and "Reusing 12 and playing 12, because c joined" in done.stderr

    done = folder.contest(bots, {"games": 6}).run()
    assert played(done) == 6 and "`games` went from 4 to 6 and c left" in done.stderr

    folder.write("mine.py", source + "# better\n")
    done = folder.run()
    assert played(done) == 12 and "mine changed" in done.stderr
    assert len({game["hashes"][game["bots"].index("mine")] for game in folder.games("--bot", "mine")}) == 1
    assert {game["deal"] for game in folder.games("--bot", "mine")}.isdisjoint(game["deal"] for game in first)
    assert {row["bot"]: row["submissions"] for row in folder.leaderboards()[0]["standings"]}["mine"] == 2

    done = folder.contest(bots, {"rules": {"rounds": 2}}).run()
    assert played(done) == 12 and "`rules` changed" in done.stderr
    assert {game["rounds"] for game in folder.games()} == {2}

    folder.write("mine.py", source)
    assert played(folder.contest(bots).run()) == 0
    assert folder.games() == first and folder.stored() == 54

    assert "Would delete 42 superseded games and 1 superseded bot" in folder.arena("prune", "--dry-run").stdout
    assert folder.stored() == 54
    folder.arena("prune")
    assert folder.games() == first and folder.stored() == 12 and len(list((folder / "results/bots").iterdir())) == 2


def test_a_new_candidate_in_a_gauntlet_plays_only_its_own_games(folder):
    gauntlet = {"format": "gauntlet", "against": ["x"]}
    folder.contest(dice(*"ax"), gauntlet).run()
    assert played(folder.contest(dice(*"abx"), gauntlet).run()) == 4


def test_raising_games_ends_as_if_they_had_been_asked_for_at_first(folder):
    bots = {"good": actor(), "bad": actor("crash_at", 1)}
    folder.contest(bots, {"games": 4}).run()
    folder.contest(bots, {"games": 10}).run()
    folder.run("--results", "unbroken")
    assert folder.games() == folder.games("--results", "unbroken")


def test_a_dry_run_shows_the_plan_and_writes_nothing(folder):
    folder.contest(dice(*"abc"), {"seed": None}, {"name": "final", "bots": {"from": "cup", "top": 2}})
    plan = folder.run("--dry-run").stdout
    assert "3 matches of 4 games, 12 games in all" in plan and "final: the top 2 of cup" in plan
    assert not (folder / "results").exists()
    folder.run()
    before = (folder / "results/arena.db").read_bytes()
    folder.contest(dice(*"abcd"), {"seed": None})
    assert "Reusing 12 and playing 12, because d joined" in folder.run("--dry-run").stdout
    assert (folder / "results/arena.db").read_bytes() == before


def test_a_run_can_be_read_but_not_joined_and_stops_at_max_time(folder):
    folder.contest(dice("a", "b"), {"games": 10_000_000}, {"name": "final", "bots": {"from": "cup", "top": 2}})
    run = folder.start("run", "--workers", 1)
    try:
        wait_until(folder.stored)
        assert "Another arena command is playing" in folder.run(status=1).stderr
        cup, final = folder.leaderboards()
        assert cup["games"] > 0 == final["games"] and not cup["complete"] and not final["complete"]
    finally:
        run.terminate()
        run.communicate()
    before = folder.stored()
    done = folder.run("--max-time", "2s")
    assert "Unfinished" in done.stdout and "waits for the leaders of cup" in done.stdout
    assert "Run the same command again" in done.stderr and folder.stored() == before + played(done)
    assert "is unfinished" in folder.arena("reveal", status=1).stderr


def test_a_tournament_taken_out_of_the_file_is_set_aside_not_lost(folder):
    folder.contest(dice("a", "b"), {}, {"name": "old"}).run()
    folder.contest(dice("a", "b")).run()
    assert [board["name"] for board in folder.leaderboards()] == ["cup"]
    assert len(folder.games("--tournament", "old")) == 4


def test_the_seed_is_secret_until_revealed_which_closes_the_tournament(folder):
    folder.contest(dice("a", "b"), {"seed": None}).run()
    [board] = folder.leaderboards()
    assert board["seed"] is None and played(folder.run()) == 0
    revealed = folder.arena("reveal").stdout
    seed = folder.leaderboards()[0]["seed"]
    assert seed in revealed and hashlib.sha256(seed.encode()).hexdigest() == board["seed_hash"]

    assert "nothing to play" in folder.run().stderr
    games = folder.games()
    assert "cup is closed" in folder.contest(dice(*"abc"), {"seed": None}).run(status=1).stderr
    done = folder.contest(dice(*"abc"), {"seed": None}, {"name": "week 2", "seed": SEED}).run()
    assert played(done) == 12 and folder.games("--tournament", "cup") == games


def test_a_short_seed_gets_a_warning(folder):
    assert "guess" in folder.contest(dice("a", "b"), {"seed": 42}).run("--dry-run").stderr
