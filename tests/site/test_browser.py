"""The site in Chromium. The `page` fixture fails any test that logs an error or reaches outside."""

import json
import re
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from arena.site import replay_page
from arena.site.addresses import bot_address, tournament_address
from arena.site.frames import frames_of
from arena.uno.rules import Rules
from tests.site.contests import HOSTILE, LEAGUE, add_tournament, play, published, stored_games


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


@pytest.fixture
def watch(page, results, tmp_path):
    """Opens a game between hostile names as a single file, and returns its frames."""

    def watch(seats, link="", rounds=6, **mishaps):
        rules = Rules(rounds=rounds)
        record = play(rules, bytes(16), seats, **mishaps)
        game = replace(stored_games(results, LEAGUE)[0], bots=tuple(HOSTILE[:seats]), rules=rules, record=record)
        file = tmp_path / f"{seats}.html"
        file.write_text(replay_page(game, {HOSTILE[1]: "Team <b>Owl</b>"}))
        page.goto(file.as_uri() + link)
        return list(frames_of(game))

    return watch


def by_seat(page, part, seats):
    return [page.locator(f".seat.seat{seat} {part}").text_content() for seat in range(seats)]


def cards_of(page, seat):
    return page.locator(f".seat.seat{seat} .card").evaluate_all("cards => cards.map(card => card.dataset.card)")


def position(page):
    return int(page.locator("#scrub").input_value())


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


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


def test_every_size_of_table_seats_everyone(page, watch):
    for seats in range(2, 11):
        page.set_viewport_size({"width": 390 if seats % 2 else 1280, "height": 800})
        frames = watch(seats, rounds=1)
        expect(page.locator(".seat")).to_have_count(seats)
        assert cards_of(page, seats - 1) == frames[1]["table"]["hands"][seats - 1].split()
        page.set_viewport_size({"width": 1280 if seats % 2 else 390, "height": 800})
        expect(page.locator(".seat:visible")).to_have_count(seats)
        assert fits(page)
    assert by_seat(page, ".name", 2) == ["</script><scrip…", "Team <b>Owl</b>"]


def test_a_link_points_at_a_move_and_a_seat_sees_only_its_own_cards(page, watch):
    frames = watch(3, "#move=1&seat=2")
    assert cards_of(page, 2) == frames[1]["table"]["hands"][2].split()
    assert cards_of(page, 0) == cards_of(page, 1) == ["back"] * 7

    at, bluff = next((at, frame) for at, frame in enumerate(frames) if frame.get("secret", {}).get("bluff"))
    page.evaluate(f"location.hash = 'move={at}&seat={(bluff['seat'] + 1) % 3}'")
    expect(page.locator("#caption")).to_contain_text("plays Wild Draw Four")
    page.locator("#view").select_option(label="All cards open")
    expect(page.locator("#callout")).to_have_text("Bluff!")
    expect(page).to_have_url(re.compile(f"#move={at}$"))
    page.reload()
    expect(page.locator("#caption")).to_contain_text("bluffs with Wild Draw Four")

    at, challenge = next((at, frame) for at, frame in enumerate(frames) if frame["event"] == "challenge")
    accused = challenge["against"]
    for viewer, face_down in ((challenge["seat"], False), (3 - challenge["seat"] - accused, True)):
        page.evaluate(f"location.hash = 'move={at}&seat={viewer}'")
        expect(page.locator("#view")).to_have_value(str(viewer))
        assert (cards_of(page, accused)[0] == "back") == face_down

    page.evaluate("location.hash = 'move=1e9x&seat=__proto__'")
    expect(page.locator("#scrub")).to_have_value("1")


def test_keys_and_controls_move_through_the_game(page, watch):
    frames = watch(3, crashes={2: 80})
    starts = [at for at, frame in enumerate(frames) if frame["event"] == "round_start"]
    keys = {
        "ArrowRight": 2,
        "ArrowLeft": 1,
        "PageDown": starts[1],
        "End": len(frames) - 1,
        "PageUp": starts[-1],
        "Home": 0,
    }
    for key, at in keys.items():
        page.keyboard.press(key)
        assert position(page) == at, key

    callouts = page.evaluate("""() => {
        const words = [];
        while (scrub.value != scrub.max) { moment.click(); words.push(callout.textContent); }
        return words;
    }""")
    challenges = {"Challenge: bluff caught!", "Challenge: it was honest"}
    assert set(callouts) == {"Bluff!", "Caught: no UNO call!", "Forfeit", "Game over", *challenges}
    assert sum(words in challenges for words in callouts) == sum(frame["event"] == "challenge" for frame in frames)

    page.locator("#round").select_option(label="3 of 6")
    assert position(page) == starts[2]
    page.locator("#scrub").fill(str(len(frames) - 6))
    page.locator("#speed").select_option("16")
    page.locator("#play").click()
    expect(page.locator("#callout")).to_have_text("Game over")
    expect(page.locator("#play")).to_have_text("Play")


def test_pausing_stops_the_game(page, watch):
    page.clock.install()
    watch(2)
    page.keyboard.press("Space")
    page.clock.run_for(5000)
    page.keyboard.press("Space")
    stopped_at = position(page)
    page.clock.run_for(5000)
    assert position(page) == stopped_at > 4


def test_a_game_that_was_never_dealt_can_be_shown(page, watch):
    watch(2, absent=(0,))
    page.keyboard.press("End")
    expect(page.locator("#caption")).to_have_text("Team <b>Owl</b> wins by forfeit")
    assert by_seat(page, ".state", 2) == ["Rank 2 · forfeited", "Rank 1"]
