"""Trying to learn real names, or their order, from an anonymous site."""

import hashlib
import json
import math
import re
import resource
from dataclasses import replace
from itertools import combinations

import pytest

from arena.errors import HostError
from arena.site import Choices, Hosting, Site
from arena.site.aliases import ALIAS_KEY, Aliases, alias_key, may_mention
from arena.store import open_for_reading, open_for_writing
from arena.tournament.luck import match_luck
from arena.uno.rules import Rules
from tests.site.contests import SEED, add_tournament, files_in, play, published, recording_in

SHORT = Rules(rounds=1)
ANONYMOUS = Choices("Contest", 0, anonymous=True)


def with_key(results):
    """The results, with a fixed key so that each run of a test has the same aliases."""
    (results / ALIAS_KEY).write_text("a key".ljust(64))
    return results


def served_pages(results, most_new_luck=1000):
    """Every page that a server gives out by following links, replays and lists of games included."""
    with open_for_reading(results) as store:
        site, pages = Site(store, ANONYMOUS, most_new_luck), {}
        waiting = site.addresses()
        while waiting:
            if (address := waiting.pop()) not in pages:
                pages[address] = site.page(address, store, Hosting()).text
                waiting += re.findall(r'href="(?:\.\./)*(?!\.\./|review/)([^"#]*games/[^"#]+)"', pages[address])
    return pages


def site_of_the_same_games(folder, monkeypatch, names, against=0, unplayed=lambda lineup, number: False, **settings):
    """The site of a contest whose games depend on each entrant's place in `names`, and not on the names.

    An alias or a token is a keyed hash, so it might as well have been any other. Here each is taken from those places
    too. Then two such sites can differ only by what they give away.
    """
    same = {name: f"entrant {place}" for place, name in enumerate(names)}
    same |= {hashlib.sha256(name.encode()).hexdigest(): entrant for name, entrant in same.items()}

    def game(slot, match, number):
        seating = match.fixture(number).seating
        seated, seatings = [same[slot.names[bot]] for bot in seating], math.factorial(len(seating))
        same[match.id], same[f"{match.id}\0{number}"] = str(sorted(seated)), str([seated, number // seatings])
        circle = min(seated[turn:] + seated[:turn] for turn in range(len(seated)))
        crashes = {seat: 2 for seat, entrant in enumerate(seated) if entrant == "entrant 1"}
        record = play(SHORT, hashlib.sha256(str(circle).encode()).digest()[:16], len(seated), crashes)
        return None if unplayed(slot.names, number) else replace(record, number=number, seating=seating)

    opponents = {"format": "gauntlet", "against": tuple(names[:against])} if against else {}
    add_tournament(folder, "cup", names, game=game, rules=SHORT, **settings, **opponents)
    with open_for_writing(folder) as store:
        store.reveal(SEED)
    pattern, code = re.compile("|".join(sorted(same, key=len, reverse=True))), Aliases._code
    with monkeypatch.context() as patch:
        patch.setattr(Aliases, "_code", lambda self, text: code(self, pattern.sub(lambda part: same[part[0]], text)))
        return served_pages(with_key(folder))


@pytest.mark.parametrize(
    ("settings", "replays"),
    [
        ({"games": 2}, 12),
        ({"games": 6, "seats": 3}, 24),
        ({"games": 6, "seats": 3, "against": 2}, 12),
        ({"games": 2, "most": 3}, 0),
        ({"games": 4, "unplayed": lambda lineup, number: lineup == ("yan", "zed") and number == 3}, 12),
        ({"games": 4, "unplayed": lambda lineup, number: lineup == ("yan", "zed") and number % 2}, 0),
    ],
)
def test_contests_that_differ_only_in_names_give_the_same_site(tmp_path, monkeypatch, settings, replays):
    first = site_of_the_same_games(tmp_path / "1", monkeypatch, ["kim", "max", "yan", "zed"], **settings)
    second = site_of_the_same_games(tmp_path / "2", monkeypatch, ["zed", "yan", "kim", "max"], **settings)
    assert sum(address.startswith("games/") for address in first) == replays
    assert [address for address in first | second if first.get(address) != second.get(address)] == []


def guesses(site):
    """For each way of guessing, pairs of published names in what may be the order of the real names."""
    files, found = files_in(site), {"game's number": [], "seat": [], "standings": [], "head to head": []}
    for address, page in sorted(files.items()):
        if game := re.fullmatch(r"games/\w+-(\d+)\.html", address):
            names = recording_in(page)["fullNames"]
            found["game's number"].append(names if int(game[1]) % 4 in (0, 3) else names[::-1])
            if names not in found["seat"] and names[::-1] not in found["seat"]:  # a pair's lowest number
                found["seat"].append(names)
    rows = json.loads(files["standings.json"])["tournaments"][0]["standings"]
    found["standings"] += combinations([row["bot"] for row in rows], 2)
    found["head to head"] += (pair for row in rows for pair in combinations([m["bot"] for m in row["head_to_head"]], 2))
    return found


@pytest.mark.parametrize("settings", [{}, {"format": "swiss", "swiss_rounds": 6}])
def test_guesses_that_work_on_a_named_site_fail_on_an_anonymous_one(tmp_path, settings):
    record = play(SHORT, bytes(16), 2)  # every game is the same, so every order is left to the tie-break
    results, names = tmp_path / "results", [f"name{letter}" for letter in "abcdefghijklmn"]

    def game(slot, match, number):
        return replace(record, number=number, seating=match.fixture(number).seating)

    add_tournament(results, "cup", names, game=game, games=2, rules=SHORT, **settings)
    real = {alias: name for name, alias in Aliases(alias_key(with_key(results)), names, {}).by_bot.items()}
    for anonymous in (False, True):
        for way, pairs in guesses(published(results, tmp_path / str(anonymous), 30, anonymous=anonymous)).items():
            right = sum(real.get(first, first) < real.get(second, second) for first, second in pairs) / len(pairs)
            assert 0.25 < right < 0.75 if anonymous else right > 0.75, (way, anonymous, right)


def test_a_match_with_gaps_shows_no_game_from_beyond_the_first_gap(tmp_path):
    def game(slot, match, number):
        _, key, seating = match.fixture(number)
        return None if number % 2 else replace(play(SHORT, key, 2), number=number, seating=seating)

    add_tournament(tmp_path / "results", "cup", ["ann", "bob"], game=game, format="swiss", rules=SHORT)
    assert len(list(published(tmp_path / "results", tmp_path / "named").glob("games/*"))) == 2
    assert list(published(tmp_path / "results", tmp_path / "site", anonymous=True).glob("games/*")) == []
    assert [address for address in served_pages(tmp_path / "results") if address.startswith("games/")] == []


def test_luck_is_withheld_until_it_covers_every_game(tmp_path):
    add_tournament(tmp_path, "cup", ["ann", "bob", "cy"], games=2, rules=SHORT)
    with open_for_reading(tmp_path) as store:
        match_luck(store, SHORT, store.tournament("cup").schedule[0], range(2))
    for most_new, games in ((0, [None] * 3), (4, [4] * 3)):
        rows = json.loads(served_pages(tmp_path, most_new)["standings.json"])["tournaments"][0]["standings"]
        assert [row["luck"] and row["luck"]["games"] for row in rows] == games


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("team-owl-vs-night-hawks", "Team Owl", True),
        ("Spring Contest", "test", True),
        ("MuellerCup", "Jana Müller", True),
        ("ivan_final", "Иван", True),
        ("week 2026", "Intro 2026", False),
        ("final", "Al", False),
    ],
)
def test_a_name_is_recognised_in_any_spelling(text, name, expected):
    assert may_mention(text, [name]) == expected


def test_a_tournaments_name_that_may_hold_a_name_is_withheld_whole_and_so_is_the_seed(tmp_path):
    results, labels = tmp_path / "results", {"deep": "Team Owl"}
    for name in ("team-owl-vs-night-hawks", "Spring Contest", "final"):
        add_tournament(results, name, ["deep", "test"], labels=labels, games=2, rules=SHORT)
    with open_for_writing(results) as store:
        store.reveal(SEED)
        store.save_page("about", "Well done, Team Owl")
        notices = "\n".join(Site(store, ANONYMOUS).notices)
    files = files_in(published(results, tmp_path / "site", anonymous=True))
    names = [each["name"] for each in json.loads(files["standings.json"])["tournaments"]]
    assert [re.sub("[0-9A-F]{6}", "X", name) for name in names] == ["Tournament X", "Tournament X", "final"]
    assert not re.search(rf"\bowl|hawks|spring|{SEED}", "\n".join([*files, *files.values()]), re.IGNORECASE)
    for withheld in ("name of team-owl-vs-night-hawks", "name of Spring Contest", "seed of final", "`about` page"):
        assert withheld in notices


def test_replays_of_a_named_site_do_not_stay_in_an_anonymous_one(results, tmp_path):
    named = {*published(results, tmp_path / "site", games=1).glob("games/*")}
    assert named and named.isdisjoint(published(results, tmp_path / "site", games=1, anonymous=True).glob("games/*"))


def test_a_key_that_cannot_be_written_is_an_error_and_an_empty_one_is_replaced(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(HostError, match="Cannot keep the key"):
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (0, limits[1])
        )  # as on a full disk, a file can be made but not filled
        try:
            alias_key(tmp_path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []
    (tmp_path / ALIAS_KEY).touch()
    assert len(alias_key(tmp_path)) == 64 and alias_key(tmp_path) == alias_key(tmp_path)
