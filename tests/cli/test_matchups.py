import re

from tests.harness import dice


def opening(text):
    """The first card turned up, and the hands that were dealt with it."""
    first_round = text.split("Round 1")[1].split("Round 2")[0]
    return re.search(r"turns up (\S+)", first_round)[1], re.findall(r" holds (.*)", first_round)


def test_a_seed_gives_one_deal_whatever_the_command_and_the_length(folder):
    lengths = [], ["--rounds", 1], ["--rounds", 2], ["--target", 50]
    dealt = [opening(folder.arena("watch", "greedy", "--seed", "a", *length).stdout) for length in lengths]
    dealt.append(opening(folder.arena("play", "--seed", "a", typed="quit\n").stdout))
    assert dealt == dealt[:1] * 5 and len(dealt[0][1]) == 1
    assert opening(folder.arena("watch", "greedy", "--seed", "b", "--rounds", 1).stdout) != dealt[0]


def test_a_stored_games_deal_is_played_under_its_rules_from_any_seat(folder):
    folder.contest(dice("a", "b", "c"), {"seats": 3, "games": 3}).run()
    game = folder.games()[1]["id"]
    top, hands = opening(folder.arena("replay", game).stdout)
    watched = folder.arena("watch", "counter", "--deal", game, "--seat", 2).stdout
    assert opening(watched) == (top, hands[2:]) and "seat 2: counter" in watched and "Round 2" not in watched
    for wrong, advice in (
        (["--seat", 1], "--deal"),
        (["--deal", game, "--seat", 3], "0 to 2"),
        (["--deal", game, "--seed", "a"], "Pass one"),
        (["random"] * 3 + ["--deal", game], "room for 2 opponents"),
    ):
        assert advice in folder.arena("watch", "greedy", *wrong, status=2).stderr
