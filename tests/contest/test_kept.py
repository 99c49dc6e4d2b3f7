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
    assert "Change its `seed`" in folder.contest(bots, {"name": "again"}).run(status=1).stderr
    assert folder.games() == games
    assert "Team A" in folder.contest(bots, names={"a": "Team A"}).run().stdout

    folder.write("bot.py", STARTER)
    folder.contest(dict.fromkeys("ab", "bot.py"), {"name": "again", "seed": SEED + "!"}).run()
    assert "0 superseded games and 0 superseded bots" in folder.arena("prune").stdout
    assert folder.games("--tournament", "cup") == games


def test_a_bot_cannot_withdraw_its_games_by_failing_to_start(folder):
    switch = folder.write("offered/switch", "")
    folder.write("flaky.py", f"open({str(switch)!r})\n{STARTER}")
    folder.contest(dice(*"abc") | {"flaky": "flaky.py"}, {"format": "swiss"}, sandbox={"read": ["offered"]}).run()
    games = folder.games()
    switch.unlink()
    told = folder.run().stderr
    assert "flaky has played in cup, so it stays in" in told and "nothing to play" in told
    assert folder.games() == games

    folder.write("flaky.py", "# another version, which says nothing")
    assert "flaky is excluded" in (told := folder.run().stderr) and "flaky left" not in told


def test_a_final_is_not_left_standing_when_its_source_alone_is_played_again(folder):
    folder.contest(dice(*"abc"), {}, FINAL).run()
    winner = folder.leaderboards()[0]["standings"][0]["bot"]
    folder.run("--tournament", "cup")
    assert [board["complete"] for board in folder.leaderboards()] == [True, True]
    for field in ({*"abc"} - {winner}, "abcd"):
        folder.contest(dice(*field), {}, FINAL).run("--tournament", "cup")
        assert [board["games"] > 0 for board in folder.leaderboards()] == [True, False]
        folder.arena("verify")
        folder.run()


def test_a_tie_at_the_cut_is_pointed_out(folder):
    folder.write("bot.py", STARTER)
    told = folder.contest(dict.fromkeys("abc", "bot.py"), {}, FINAL).run().stderr
    assert told.count("a, b and c are level for the last place in the top 2 of cup") == 1
