"""What the pages say of a contest that lasts, and what a server gets from them."""

import json
import pickle
import re
import shutil
import venv
from dataclasses import replace
from importlib.metadata import version

import pytest

from arena.site import Choices, HeaderLink, Hosting, Site
from arena.site.addresses import bot_address, game_address, game_list_address, tournament_address
from arena.store import open_for_reading
from arena.uno.rules import Rules
from tests.harness import dice
from tests.site.contests import HOSTILE, LEAGUE, add_tournament, files_in, play, published, stored_games, text_of

pytestmark = pytest.mark.slow

SHORT = Rules(rounds=1)


@pytest.fixture(scope="module")
def files(season):
    return files_in(season / "site")


def test_a_bots_versions_have_a_chart_and_say_where_they_played(files):
    page = files[bot_address("ladder", "g11")]
    assert len(re.findall(r"<i style=[^>]*></i><small>v\d", page)) == 2
    assert re.search(r"2 plays here .* ladder\b.* 1 .* ladder, autumn ", text_of(page, "versions"))
    assert "Version that plays here 1" in text_of(files[bot_address("autumn", "g11")], "entry")


def test_house_bots_are_marked_and_take_no_rank(files):
    assert "- greedy house bot" in text_of(files[tournament_address("ladder")], "standings")
    assert "A house bot takes no rank" in files[bot_address("ladder", "greedy")]


def test_deadlines_are_shown_with_the_version_that_played_and_no_extension(files):
    page = files[tournament_address("week")]
    assert "Deadline 2999-02-05 23:59 +01:00" in text_of(page, "deadlines")
    assert not any("2999-02-07" in text for text in files.values())
    assert "Group 11 v2" in text_of(page, "standings")
    assert "Deadline: 2999-02-05" in text_of(files["enter.html"])


def test_a_qualifier_and_its_final_name_each_other_and_who_went_through(files):
    [ladder], [final] = (
        json.loads(files[tournament_address(name, "standings.json")])["tournaments"] for name in ("ladder", "final")
    )
    finalists = sorted(row["bot"] for row in final["standings"])
    assert ladder["went_through"] == {"final": finalists} and len(finalists) == 2
    assert final["qualifier"] == {"from": "ladder", "top": 2}
    in_standings = set(finalists) - {"g12"}  # who is disqualified
    assert text_of(files[tournament_address("ladder")], "standings").count("through to final") == len(in_standings)
    assert re.search(r'top 2 of <a href="[./]*tournaments/ladder/index.html"', files[tournament_address("final")])


def test_the_jury_the_archive_and_the_organisers_page(files):
    assert re.search(
        r"Disqualified: .*Group 12 .* in ladder\. It copied <b>Zoë</b>\. Frozen .* in autumn",
        text_of(files["jury.html"]),
    )
    assert "autumn" in text_of(files["archive.html"]) and "autumn" not in files["index.html"]
    about = files["about.html"].partition("<main")[2]
    assert "<strong>kind</strong>" in about and "&lt;script&gt;" in about
    assert not re.search('<script|<img|href="javascript', about)


def test_replays_outlast_a_new_version_and_the_next_publishing(season, files):
    earlier = {address for address in files_in(season / "first-site") if address.startswith("games/")}
    assert len(earlier) > 10 and earlier <= files.keys()
    linked = {link for page in files.values() for link in re.findall(r'href="[./]*(games/[0-9a-f-]+\.html)', page)}
    of_first_version = {each for each in earlier if re.search("Group 11 v1 .*ladder ·", text_of(files[each]))}
    assert of_first_version and of_first_version <= linked


def test_replays_outlast_the_sites_folder(results, tmp_path):
    first = files_in(published(results, tmp_path / "site", games=6))
    shutil.rmtree(tmp_path / "site")
    assert first.keys() == files_in(published(results, tmp_path / "site", games=1)).keys()


def test_a_record_by_opponent_adds_up_to_the_bots_games(files):
    [ladder] = json.loads(files[tournament_address("ladder", "standings.json")])["tournaments"]
    for row in ladder["standings"]:
        records = [*row["head_to_head"], row["against_former"]]
        assert sum(each["wins"] + each["ties"] + each["losses"] for each in records) == row["games"]
    former = max(ladder["standings"], key=lambda row: sum(row["against_former"].values()))
    assert "no longer play" in text_of(files[bot_address("ladder", former["bot"])], "opponents")


def test_the_heat_map_has_the_ranks_of_the_standings(files):
    [ladder] = json.loads(files[tournament_address("ladder", "standings.json")])["tournaments"]
    shown = re.findall(r'<th scope="row"><div><small>(.*?)<', files[tournament_address("ladder")])
    assert shown == [str(row["rank"] or "-") for row in ladder["standings"]] and "-" in shown


def test_no_replay_stays_when_none_is_wanted(results, tmp_path):
    assert (published(results, tmp_path / "site", games=1, tournament=LEAGUE) / "games").exists()
    assert not (published(results, tmp_path / "site", games=0, tournament=LEAGUE) / "games").exists()


def test_a_fault_links_its_game_and_says_who_has_the_log(files):
    page = files[bot_address("ladder", "crasher")]
    assert re.search(r'First in game <a href="[./]*([^"]+)"', page)[1] in files
    assert "The organiser has them" in text_of(page, "faults")


def test_an_unfinished_swiss_gives_its_planned_rounds_and_no_rank_to_a_bot_without_games(tmp_path):
    add_tournament(tmp_path / "results", "cup", list("abcdef"), format="swiss", swiss_rounds=3, most=1, rules=SHORT)
    files = files_in(published(tmp_path / "results", tmp_path / "site", games=0))
    assert "Swiss round 1 of 3" in files["index.html"]
    pages = [text_of(files[bot_address("cup", bot)]) for bot in "abcdef"]
    assert sum("Rank - It has not played yet" in page for page in pages) == 4
    assert [row["rank"] for row in json.loads(files["standings.json"])["tournaments"][0]["standings"]][2:] == [None] * 4


def test_a_gauntlet_names_its_opponents_and_a_tie_crowns_nobody(tmp_path):
    def forfeited_by_the_wall(slot, match, number):
        _, key, seating = match.fixture(number)
        record = play(SHORT, key, 2, absent=(seating.index(slot.names.index("wall")),))
        return replace(record, number=number, seating=seating)

    options = {"format": "gauntlet", "against": ("wall",), "games": 2, "rules": SHORT}
    add_tournament(tmp_path / "results", "cup", ["a", "b", "c", "wall"], game=forfeited_by_the_wall, **options)
    page = (published(tmp_path / "results", tmp_path / "site") / "index.html").read_text()
    assert "the same opponents: wall." in text_of(page)
    assert "3 bots are tied for first" in page and "podium" not in page


def test_how_to_enter_lists_the_python_packages_that_bots_have(folder):
    venv.create(folder / "bare", symlinks=True)
    for sandbox, words in (({}, f"numpy {version('numpy')}"), ({"python": "bare/bin/python"}, "no other package")):
        folder.contest(dice("a", "b"), sandbox=sandbox).run()
        folder.arena("publish", "--games", 0)
        assert words in text_of((folder / "site/enter.html").read_text(), "packages")


def test_a_server_gets_every_public_game_and_nothing_else(results):
    hosting = Hosting(links=(HeaderLink("Upload", "/upload"),), announcements=("**Soon** <i>",))
    with open_for_reading(results) as store:
        site = pickle.loads(pickle.dumps(Site(store, Choices("Cup", 0, tournament=LEAGUE))))
        listing = site.page(game_list_address(LEAGUE, HOSTILE[1]), store, hosting).text
        own = {game_address(game.id) for game in stored_games(results, LEAGUE) if HOSTILE[1] in game.bots}
        assert set(re.findall(r'href="[./]*(games/[^"]+)"', listing)) == own
        assert '<a href="/upload">Upload</a>' in listing and "<strong>Soon</strong> &lt;i&gt;" in listing
        assert 'id="recording"' in site.page(min(own), store).text
        elsewhere = game_address(stored_games(results, "open")[0].id)
        for address in (
            elsewhere,
            game_list_address(LEAGUE, HOSTILE[1], 2),
            "../arena.db",
            game_address("0" * 16 + "-0"),
        ):
            assert site.page(address, store, hosting) is None
