"""What has been played is not undone by a later run."""

from tests.harness import ROOT, SEED, dice

FINAL = {"name": "final", "bots": {"from": "cup", "top": 2}}
STARTER = (ROOT / "bots/starters/python/bot.py").read_text()


def test_a_closed_tournament_outlasts_a_new_seed_a_new_name_and_pruning(folder):
    bots = dice("a", "b")
    folder.contest(bots).run()
    folder.arena("reveal")
    games = folder.games()

    assert "cup is closed" in folder.contest(bots, {"seed": SEED + "!"}).run(status=1).stderr
    assert "Change its `seed`" in folder.contest(bots, {"name": "again"}, {"name": "more", "seed": None}).run().stderr
    assert [game for game in folder.games() if game["tournament"] == "cup"] == games
    folder.contest(bots, names={"a": "Team A"}).run()
    assert "Team A" not in folder.arena("leaderboard").stdout

    folder.write("bot.py", STARTER)
    folder.contest(dict.fromkeys("ab", "bot.py"), {"name": "again", "seed": SEED + "!"}).run()
    assert "0 superseded games and 0 superseded bots" in folder.arena("prune").stdout
    assert folder.games("--tournament", "cup") == games


def test_a_bot_that_has_played_and_then_fails_neither_withdraws_nor_forfeits(folder):
    def run(games, status=0):
        tournaments = {"format": "swiss", "games": games}, FINAL | {"bots": {"from": "cup", "top": 3}}
        folder.contest(dice(*"ab") | {"flaky": "flaky.py"}, *tournaments, sandbox={"read": ["offered"]})
        return folder.run(status=status).stderr

    switch = folder.write("offered/switch", "")
    folder.write("flaky.py", f"open({str(switch)!r})\n{STARTER}")
    run(2)
    games = folder.games()
    switch.unlink()
    assert "nothing to play" in run(2) and folder.games() == games

    told = run(4, status=1)
    assert "flaky is in cup but cannot start now" in told and "cup and final could not be played" in told
    assert "0 superseded games" in folder.arena("prune", "--tournament", "final").stdout
    assert "nothing to play" in run(2) and folder.games() == games

    switch.touch()
    run(4)
    assert all(board["complete"] for board in folder.leaderboards()) and not folder.games("--faults")


def test_a_final_is_not_left_standing_when_its_source_alone_is_played_again(folder):
    folder.contest(dice(*"abc"), {}, FINAL).run()
    winner = folder.leaderboards()[0]["standings"][0]["bot"]
    folder.contest(dice(*"abc"), {}, FINAL, names={"a": "A"}).run("--tournament", "cup")
    assert [board["complete"] for board in folder.leaderboards()] == [True, True]
    told = folder.contest(dice(*{*"abcd"} - {winner}), {}, FINAL).run("--tournament", "cup").stderr
    assert "final waits to be played again" in told
    assert [board["games"] > 0 for board in folder.leaderboards()] == [True, False]
    folder.arena("verify")


def test_a_tie_at_the_cut_is_pointed_out(folder):
    folder.write("bot.py", STARTER)
    told = folder.contest(dict.fromkeys("abc", "bot.py"), {}, FINAL).run().stderr
    assert told.count("a, b and c are tied for the last place in the top 2 of cup") == 1
