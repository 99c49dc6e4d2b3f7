import csv
import html
import json
import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from arena.errors import ArenaError, UsageError
from arena.model.match import seed_hash
from arena.model.settings import Qualifiers
from arena.site import replay_page, selection
from arena.site.addresses import bot_address, slug, tournament_address
from arena.site.privacy import public_sentence
from arena.store import open_for_reading, open_for_writing
from arena.tournament.standings import standings_of
from arena.uno.rules import Rules
from tests.harness import dice
from tests.site.contests import HOSTILE, LEAGUE, SEED, add_tournament, files_in, published, stored_games

SHORT = Rules(rounds=1)


def everything_in(site):
    """All names and contents, with the escapes of HTML and JSON undone."""
    text = html.unescape("\n".join(f"{name}\n{content}" for name, content in files_in(site).items()))
    return re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text).replace('\\"', '"')


def reveal(results):
    with open_for_writing(results) as store:
        store.reveal(SEED)


def test_names_never_become_paths(site):
    assert [path.name for path in site.parent.iterdir()] == [site.name]
    assert all(re.fullmatch(r"(?:[a-z0-9_-]{1,60}/)*[a-z0-9_-]*\.[a-z-]+", name) for name in files_in(site))
    assert len({slug(name) for name in [*HOSTILE, "a b", "a-b", "", slug("a b")]}) == len(HOSTILE) + 4
    assert slug("deep-blue-2") == "deep-blue-2"


def test_every_link_is_relative_and_leads_to_a_file(site):
    for page in site.rglob("*.html"):
        links = re.findall(r'<(?:a|link|script)\b[^>]* (?:href|src)="(?!data:|#)([^"]*)"', page.read_text())
        assert len(links) > 2
        for link in links:
            target = (page.parent / urlsplit(link).path).resolve()
            assert target.is_file() and target.is_relative_to(site), (page, link)


def test_downloads_hold_the_standings_and_no_formula(site):
    names = [each["name"] for each in json.loads((site / "standings.json").read_text())["tournaments"]]
    assert names == [LEAGUE, "open", "Wendeline's table"]
    with (site / tournament_address(LEAGUE, "standings.csv")).open() as file:
        labels = {line["label"] for line in csv.DictReader(file)}
    assert labels == {*HOSTILE[:3], "'=HYPERLINK(1)", "Team <b>Owl</b>", "bartholomew"}


def test_private_things_stay_private(site, results):
    games = stored_games(results, LEAGUE)
    text = everything_in(site) + replay_page(next(game for game in games if game.record.faults), {})
    for secret in (
        SEED,
        seed_hash(SEED),
        "private_function",
        "oops",
        "/organiser",
        str(results),
        *(g.record.key.hex() for g in games),
    ):
        assert secret not in text
    for public in ("found from its hash", "It exited from .../main.py.", ".../cc bartholomew.c", games[0].hashes[0]):
        assert public in text
    assert not any("\u202e" in content or "\x1b" in content for content in files_in(site).values())


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It ran `/opt/my envs/bin/python -m x` in ~/contest/a.py.\nstderr", "It ran `.../python -m x` in .../a.py."),
        ("Use src/bot/main.py, ./run/it or a/b, at 1/2 / 3/4.", "Use src/bot/main.py, ./run/it or a/b, at 1/2 / 3/4."),
    ],
)
def test_only_this_machines_folders_are_cut(text, shown):
    assert public_sentence(text) == shown


def test_output_is_shown_when_asked_for(results, tmp_path):
    files = files_in(published(results, tmp_path / "site", games=0, tournament=LEAGUE, show_stderr=True))
    assert "int private_function(void)" in files["index.html"]
    assert "Stderr: Traceback: private_function" in files[bot_address(LEAGUE, HOSTILE[0])]


def test_an_anonymous_site_names_nobody(results, tmp_path):
    site = published(results, tmp_path / "site")
    names = [*HOSTILE[:7], "gnirts", *HOSTILE[8:], "bartholomew", "<b>Owl", "main.py", "escaped_"]
    names += stored_games(results, LEAGUE)[0].hashes
    assert all(name.lower() in everything_in(site).lower() for name in names)
    text = everything_in(published(results, site, games=12, anonymous=True)).lower()
    assert [name for name in names if name.lower() in text] == []
    assert not [path for path in site.rglob("*") if "wendeline" in path.name]

    league, *_ = json.loads((site / "standings.json").read_text())["tournaments"]
    assert all(re.fullmatch("Bot [0-9A-F]{4,}", row["label"]) for row in league["standings"] + league["excluded"])
    for row in league["standings"]:
        opponents = [met["bot"] for met in row["head_to_head"]]
        assert opponents == sorted(opponents)  # an order by name would give the names away


def test_the_command_prints_aliases_that_last(results, tmp_path):
    def key(*options):
        command = [sys.executable, "-m", "arena", "publish", "--results", results, "--anonymous", "--games=1", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert "Open site/index.html" in done.stderr
        assert "\x1b" not in done.stdout
        return {name: alias for alias, name in (line.split("\t") for line in done.stdout.splitlines())}

    aliases = key()
    assert len(set(aliases.values())) == len(HOSTILE) + 1
    assert key("--tournament", "open") == aliases
    assert aliases["wendeline"] in (tmp_path / "site/index.html").read_text()


def test_the_title_is_the_servers_unless_another_is_given_or_the_site_is_anonymous(folder):
    folder.contest(dice("a", "b"), server={"title": "Spring cup"}).run()
    for flags, title in ([], "Spring cup"), (["--title", "Autumn cup"], "Autumn cup"), (["--anonymous"], "UNO Arena"):
        folder.arena("publish", *flags)
        assert title in re.search("<title>.*</title>", (folder / "site/index.html").read_text())[0]


def test_a_gauntlets_games_and_the_seed_wait_to_be_revealed(tmp_path):
    results, site = tmp_path / "results", tmp_path / "site"
    add_tournament(results, "grading", ["a", "b", "c"], format="gauntlet", against=("a",), rules=SHORT)
    assert not (published(results, site) / "games").exists()
    assert "the replays wait" in (site / "index.html").read_text()
    assert len(list(published(results, site, gauntlet_games=True).glob("games/*"))) == 3
    reveal(results)
    assert len(list(published(results, site).glob("games/*"))) == 3
    assert SEED in (site / "index.html").read_text()


@pytest.mark.parametrize("anonymous", [False, True])
@pytest.mark.parametrize(
    ("field", "settings", "sentence"),
    [
        ([], {"bots": Qualifiers(source="open", top=2)}, "Not started: it waits for the leaders of open."),
        (["ann"], {"excluded": {"bob": "It holds no files."}}, "Not played: it has 1 working bot for 2 seats."),
        (["ann", "bob", "cy"], {"most": 0, "format": "swiss"}, "Unfinished: 0 of 12 games played."),
        (["ann", "bob", "cy"], {"most": 1}, "Unfinished: 4 of 12 games played."),
    ],
)
def test_an_unfinished_tournament_says_so(tmp_path, field, settings, sentence, anonymous):
    for name in ("one", "two"):
        add_tournament(tmp_path / "results", name, field, rules=SHORT, **settings)
    files = files_in(published(tmp_path / "results", tmp_path / "site", anonymous=anonymous))
    if anonymous:  # which matches have been played so far goes by name
        sentence = sentence.replace("4 of 12", "0 of 12")
    assert sentence in files["index.html"]
    assert sentence in files[tournament_address("one")]


def test_mistakes_are_refused(results, tmp_path):
    with pytest.raises(UsageError, match="cannot go with --show-stderr"):
        published(results, tmp_path / "site", anonymous=True, show_stderr=True)
    with pytest.raises(UsageError, match="cannot be inside the site"):
        published(results, results.parent)
    with pytest.raises(UsageError, match="Did you mean 'open'"):
        published(results, tmp_path / "site", tournament="opne")
    with open_for_writing(tmp_path / "empty"):
        pass
    with pytest.raises(ArenaError, match="No tournament has begun"):
        published(tmp_path / "empty", tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_the_same_results_give_the_same_site(results, site, tmp_path):
    assert files_in(published(results, tmp_path / "again", games=8)) == files_in(site)


def chosen(results, name, most):
    with open_for_reading(results) as store:
        tournament = store.tournament(name)
        return selection.choose_games(store, standings_of(store, tournament), most, tournament.schedule)


@pytest.mark.parametrize(("most", "expected"), [(0, 0), (1, 1), (17, 17), (1000, 40)])
def test_the_selection_is_bounded_and_repeats_no_game(results, most, expected):
    games = [each.game.id for each in chosen(results, LEAGUE, most)]
    assert len(games) == len(set(games)) == expected


def test_every_bot_gets_a_game_and_the_reasons_are_true(tmp_path, monkeypatch):
    bots = [f"bot{number}" for number in range(20)]
    add_tournament(tmp_path, "league", bots, games=2, stock=40, rules=Rules(rounds=3), crasher="bot7")
    assert {bot for each in chosen(tmp_path, "league", 20) for bot in each.game.bots} == set(bots)

    def gap(game):
        return abs(game.record.stats[0].score - game.record.stats[1].score)

    by_reason = {each.why: each.game for each in chosen(tmp_path, "league", 40)}
    clean = [game for game in stored_games(tmp_path, "league") if not game.record.faults]
    close = [game for game in clean if gap(game) <= max(stats.score for stats in game.record.stats) / 4]
    assert gap(by_reason["Closest finish"]) == min(map(gap, close))
    assert all(each.game in close for each in chosen(tmp_path, "league", 1000) if "losest" in each.why)
    assert gap(by_reason["Widest win"]) == max(map(gap, clean))
    assert by_reason["A forfeit"].record.faults

    monkeypatch.setattr(selection, "MOST_DECISIONS", 150)
    short = chosen(tmp_path, "league", 1000)
    assert 0 < len(short) < len(clean)
    assert all(sum(stats.decisions for stats in each.game.record.stats) <= 150 for each in short)


def test_a_bots_page_credits_its_author(site):
    page = (site / bot_address(LEAGUE, HOSTILE[0])).read_text()
    assert f"The parent of {HOSTILE[0]}" in html.unescape(page) and HOSTILE[0] not in page
