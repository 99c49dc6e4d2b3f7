"""The site in Chromium. The `page` fixture fails any test that logs an error or reaches outside."""

import json
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from arena.site.addresses import bot_address, tournament_address
from arena.uno.rules import Rules
from tests.harness import wait_until
from tests.site.browsers import axe_faults, by_seat, fits, position
from tests.site.contests import HOSTILE, LEAGUE, add_tournament, published, stored_games

pytestmark = pytest.mark.slow


@pytest.fixture(params=["file", "sub-path"])
def front_page(request, site):
    if request.param == "file":
        yield (site / "index.html").as_uri()
        return
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site.parent.parent)
    ) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/contests/spring/"
        server.shutdown()


def test_sort_the_table_open_a_bot_and_step_a_replay_to_its_stored_score(page, front_page, site, results):
    page.goto(front_page)
    page.get_by_role("navigation").get_by_role("link", name=LEAGUE).click()
    rows = json.loads((site / "standings.json").read_text())["tournaments"][0]["standings"]
    names = page.locator("#standings tbody th")
    expect(names).to_have_text([row["label"] for row in rows])

    page.get_by_role("button", name="Win rate").click()
    expect(names).to_have_text([row["label"] for row in sorted(rows, key=lambda row: -row["win_rate"])])
    page.keyboard.press("Enter")
    expect(names).to_have_text([row["label"] for row in sorted(rows, key=lambda row: row["win_rate"])])
    expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", "ascending")

    names.get_by_role("link", name=HOSTILE[0]).click()
    expect(page.locator("h1 bdi")).to_have_text(HOSTILE[0])
    expect(page.locator("#faults")).to_contain_text("Crash, 4 times")
    expect(page.locator("#opponents tbody tr")).to_have_count(4)

    page.locator("#games a").filter(has_not_text="forfeit").first.click()
    page.get_by_role("button", name="Step forward").click()
    assert position(page) == 2
    page.evaluate("() => { while (scrub.value != scrub.max) document.getElementById('forward').click(); }")
    game = next(game for game in stored_games(results, LEAGUE) if f"/{game.id}.html" in page.url)
    assert by_seat(page, ".score", 2) == [str(stats.score) for stats in game.record.stats]
    assert by_seat(page, ".state", 2) == [f"Rank {stats.rank}" for stats in game.record.stats]


def test_every_kind_of_page_fits_a_phone_and_shows_names_as_text(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    boards = [tournament_address(name) for name in (LEAGUE, "open", "Wendeline's table")]
    for address in ["index.html", *boards, bot_address("Wendeline's table", HOSTILE[-1])]:
        page.goto((site / address).as_uri())
        assert fits(page), address
        assert HOSTILE[1] in page.locator("main").text_content()
        assert page.locator("main :is(img, script), bdi *").count() == 0


def test_the_heat_map_reads_out_a_square_and_the_theme_is_remembered(page, site):
    page.goto((site / tournament_address(LEAGUE)).as_uri())
    first, second, *_ = json.loads((site / "standings.json").read_text())["tournaments"][0]["standings"]
    met = next(met for met in first["head_to_head"] if met["bot"] == second["bot"])
    square = page.locator(".heat [data-record]").first
    square.hover()
    expect(square).to_have_text(str(25 * met["wins"]))
    words = f"{first['label']} against {second['label']}: {met['wins']} above, {met['losses']} below"
    expect(page.locator("#readout")).to_have_text(words)

    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 244, 238)")
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 27)")


def test_a_bot_can_be_found_in_a_large_field(page, tmp_path):
    add_tournament(tmp_path / "results", "big", [f"bot{n}" for n in range(30)], games=2, stock=9, rules=Rules(rounds=1))
    page.goto((published(tmp_path / "results", tmp_path / "site", games=0) / "index.html").as_uri())
    page.get_by_label("Find a bot").fill("BOT17")
    expect(page.locator("#standings tbody th:visible")).to_have_text(["bot17"])
    assert set(page.locator(".heat [data-record]").all_text_contents()) == {"+", "=", "\N{MINUS SIGN}"}


@pytest.fixture(scope="module")
def large_field(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    labels = {
        "bot1": "Zoë",
        "bot2": "O\N{RIGHT SINGLE QUOTATION MARK}Neil",
        "bot3": "C# crew",
        "bot4": "Cats",
        "hidden": "Team Owl",
    }
    bots = [*(f"bot{number}" for number in range(12)), "hidden"]
    options = {"games": 2, "stock": 2, "format": "swiss", "rules": Rules(rounds=1)}
    add_tournament(folder / "results", "big", bots, labels=labels, excluded={"broken": "It is empty."}, **options)
    return (published(folder / "results", folder / "site", games=0) / "index.html").as_uri()


def test_a_bot_is_found_as_people_type_its_name(page, large_field):
    page.goto(large_field)
    for typed, found in (
        ("zoe", "Zoë"),
        ("o'neil", "Neil"),
        ("hidden", "Team Owl"),
        ("owl team", "Team Owl"),
        ("C#", "crew"),
    ):
        page.get_by_label("Find a bot").fill(typed)
        expect(page.locator("#standings tbody th:visible")).to_have_text([re.compile(found)])
    for typed, message in (("broken", "broken is excluded."), ("nobody", "No bot has such a name.")):
        page.get_by_label("Find a bot").fill(typed)
        expect(page.locator("#found")).to_contain_text(message)


def test_the_search_box_and_the_standings_agree_after_back(any_browser, large_field):
    browser = any_browser
    browser.open(large_field)
    browser.click("#find")
    for key in "zoe":
        browser.press(key)
    browser.click("#ranking tr:not([hidden]) a")
    wait_until(lambda: browser.read("document.title").startswith("Zoë"), 15)
    browser.back()
    state = "[document.getElementById('find').value, document.querySelectorAll('#ranking tr:not([hidden])').length]"
    wait_until(lambda: browser.read(state) == ["zoe", 1], 15)


def test_every_column_can_be_reached_on_a_phone(page, large_field):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(large_field)
    page.get_by_label("Show every column").check()
    for column in ("Points", "Win rate", "Games", "Forfeits"):
        heading = page.get_by_role("button", name=column)
        heading.scroll_into_view_if_needed()
        expect(heading).to_be_in_viewport()
    assert fits(page)


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (390, "dark")])
def test_every_kind_of_page_fits_and_passes_axe(page, season, width, theme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=theme)
    site, faults = season / "site", []
    replay = min(site.glob("games/*.html")).relative_to(site)
    others = [tournament_address("week"), bot_address("ladder", "g11"), f"{replay}#move=30"]
    plain = ["index.html", "enter.html", "about.html", "jury.html"] if theme == "light" else []
    for address in [*plain, *others]:
        page.goto(f"{site.as_uri()}/{address}")
        assert fits(page), address
        faults += axe_faults(page)
    assert faults == []
