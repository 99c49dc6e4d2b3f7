"""The replay viewer in Chromium and, for its address and keys, in Firefox too."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from arena.review.game import review_game
from arena.site import replay_page
from arena.site.frames import frames_of
from arena.uno.rules import Rules
from arena.workers.computing import Computer
from tests.harness import wait_until
from tests.site.browsers import axe_faults, by_seat, cards_of, fits, position
from tests.site.contests import HOSTILE, LEAGUE, play, recording_in, stored_games

pytestmark = pytest.mark.slow

ALIKE = tuple(f"Introduction to AI 2026 - Group {number}" for number in range(11, 21))


@pytest.fixture
def replay(results, tmp_path):
    """Writes a game as a single file. Returns its address and its recording.

    It is the first game whose frames meet the condition `having`, so that no test relies on the luck of one deal.
    """

    def replay(seats, bots=HOSTILE, rounds=6, rules=None, having=bool, reviewed=False, **mishaps):
        rules = Rules(rounds=rounds, **rules or {})
        blank = replace(stored_games(results, LEAGUE)[0], bots=tuple(bots[:seats]), rules=rules)
        games = (replace(blank, record=play(rules, key.to_bytes(16), seats, **mishaps)) for key in range(100))
        game = next(game for game in games if having(list(frames_of(game))))
        review = review_game(game, Computer(workers=1)) if reviewed else None
        text = replay_page(game, {HOSTILE[1]: "Team <b>Owl</b>"}, review)
        file = tmp_path / f"{seats}.html"
        file.write_text(text)
        return file.as_uri(), recording_in(text)

    return replay


@pytest.fixture
def watch(page, replay):
    """Opens a game, and returns its frames."""

    def watch(seats, link="", **options):
        address, recording = replay(seats, **options)
        page.goto(address + link)
        return recording["frames"]

    return watch


def shown(browser):
    """The move on the table, and the seats whose cards are open."""
    return tuple(
        browser.read("""[
            Number(document.getElementById("scrub").value),
            [0, 1, 2].filter((seat) => !document.querySelector(`.seat.seat${seat} [data-card=back]`)).join(""),
        ]""")
    )


def address_of(recording, frame, seat):
    """The seat's last move by that frame, and how many events have followed it."""
    own = [(move, at) for move, (at, mover, _) in enumerate(recording["choices"], 1) if mover == seat and at <= frame]
    move, at = own[-1]
    return f"#at={move}{f'.{frame - at}' if frame > at else ''}&seat={seat}"


def wait_for_address(browser, ending):
    wait_until(lambda: browser.read("location.hash") == ending, 15)


def test_the_address_and_the_table_agree_after_a_reload_and_after_back(any_browser, replay):
    browser = any_browser
    address, recording = replay(3, rounds=3)
    browser.open(f"{address}#seat=1")
    assert shown(browser) == (1, "1")

    browser.press(".")
    move, at = next((move, at) for move, (at, seat, _) in enumerate(recording["choices"], 1) if seat == 1)
    wait_for_address(browser, f"#at={move}&seat=1")
    browser.read("document.querySelector('.skip').focus()")
    browser.press("Enter")
    assert browser.read("document.activeElement.id") == "main"
    browser.reload()
    assert shown(browser) == (at, "1")

    browser.open(f"{address}#at=20")
    wait_until(lambda: shown(browser) == (recording["choices"][19][0], "012"), 15)
    browser.back()
    wait_until(lambda: shown(browser) == (at, "1"), 15)

    browser.click("#play")
    wait_until(lambda: shown(browser)[0] > at + 2, 15)
    browser.click("#play")
    stopped = shown(browser)
    wait_for_address(browser, address_of(recording, stopped[0], seat=1))
    browser.reload()
    assert shown(browser) == stopped


def test_a_link_of_an_earlier_release_opens_at_the_same_event(page, watch):
    watch(3, "#move=20&seat=2")
    assert (position(page), page.locator("#view").input_value()) == (20, "2")
    expect(page).to_have_url(re.compile(r"#at=[0-9.]+&seat=2$"))
    page.reload()
    assert position(page) == 20


def test_the_viewer_steps_through_one_seats_choices_and_mistakes(page, replay):
    address, recording = replay(2, rounds=5, reviewed=True)
    own = [move for move, (_, seat, _) in enumerate(recording["choices"], 1) if seat == 1]
    mistakes = [move for move in own if str(move) in recording["marks"]]
    assert 1 < len(mistakes) < len(recording["marks"])
    page.goto(f"{address}#seat=1")
    for move in own[:3]:
        page.get_by_role("button", name="Next choice").click()
        expect(page.locator("#options")).to_contain_text(f"Move {move}: Team <b>Owl</b> chose from")
    page.keyboard.press(",")
    expect(page.locator("#position")).to_contain_text(f"Move {own[1]} of")

    page.keyboard.press("Home")
    for move in mistakes:
        page.keyboard.press("m")
        expect(page.locator("#position")).to_contain_text(f"Move {move} of")
        expect(page.locator("#mistake")).to_contain_text(recording["marks"][str(move)].partition("Better was")[0])
    expect(page.locator("#marks .mistake")).to_have_count(len(mistakes))
    expect(page.locator("#endings")).to_be_hidden()
    page.locator("#view").select_option("")
    expect(page.locator("#endings")).to_contain_text("Team <b>Owl</b>: the cards")
    assert axe_faults(page) == []


def test_back_to_an_address_with_no_move_shows_the_deal_with_all_cards_open(any_browser, replay):
    browser, (address, _) = any_browser, replay(3, rounds=1)
    browser.open(address)
    browser.open(f"{address}#move=20&seat=1")
    wait_until(lambda: shown(browser) == (20, "1"), 15)
    browser.back()
    wait_until(lambda: shown(browser) == (1, "012"), 15)


def test_the_keys_do_what_the_legend_says_wherever_the_focus_is(any_browser, replay):
    browser, (address, recording) = any_browser, replay(3, rounds=3)
    starts = [at for at, frame in enumerate(recording["frames"]) if frame["event"] == "round_start"]
    browser.open(address)
    browser.read("document.getElementById('view').focus()")
    browser.press("ArrowDown")
    assert shown(browser) == (1, "0")

    last = len(recording["frames"]) - 1
    keys = {"ArrowRight": 2, "ArrowLeft": 1, "PageDown": starts[1], "End": last, "PageUp": starts[-1], "Home": 0}
    for focus in ("view", "scrub", "forward"):
        browser.open(f"{address}#move=1&seat=0")
        wait_until(lambda: shown(browser) == (1, "0"), 15)
        for key, at in keys.items():
            browser.read(f"document.getElementById('{focus}').focus()")
            browser.press(key)
            assert (shown(browser)[0], browser.read("document.getElementById('view').value")) == (at, "0"), (focus, key)
        wait_for_address(browser, "#at=0&seat=0")  # it lags, and opening the same address again would do nothing

    browser.click("#later")
    browser.press("Enter")
    assert shown(browser)[0] == starts[1]
    for label in ("Pause", "Play"):
        browser.press("Space")
        assert browser.read("document.getElementById('play').textContent") == label
    assert starts[1] < shown(browser)[0] < starts[2]


def test_ten_seats_and_the_controls_are_all_in_sight_on_a_phone(page, watch):
    page.set_viewport_size({"width": 390, "height": 720})
    watch(10, "#seat=3", bots=ALIKE, rounds=1)
    out_of_sight = page.evaluate("""() => {
        const seats = [...document.querySelectorAll(".seat")], found = [];
        for (; scrub.value != scrub.max; document.getElementById("forward").click()) {
            const lowest = Math.max(...seats.map((seat) => seat.getBoundingClientRect().bottom));
            const controls = document.querySelector(".controls").getBoundingClientRect().top;
            if (lowest > controls || play.getBoundingClientRect().bottom > innerHeight) found.push(scrub.value);
        }
        return found;
    }""")
    assert out_of_sight == []
    assert [name[-8:] for name in by_seat(page, ".name", 10)] == [name[-8:] for name in ALIKE]
    expect(page.locator("#position")).to_be_in_viewport()


def test_space_opens_the_result_and_starts_no_replay(page, watch):
    watch(2, rounds=1)
    page.locator("#result summary").press(" ")
    expect(page.locator("#result table")).to_be_visible()
    expect(page.locator("#play")).to_have_text("Play")


def test_stacked_penalties_add_up_on_the_table(page, watch):
    def stack_in(frames):
        pending = [frame.get("table", {}).get("pending") for frame in frames]
        return next((at for at in range(len(frames)) if pending[at - 1 : at + 1] == [2, 4]), None)

    frames = watch(4, rules={"stacking": True}, having=stack_in)
    at = stack_in(frames)
    page.locator("#scrub").fill(str(at - 1))
    expect(page.locator("#pending")).to_have_text("Draw 2")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#pending")).to_have_text("Draw 4")
    drawn = next(later for later, frame in enumerate(frames) if later > at and frame["event"] == "draw")
    page.locator("#scrub").fill(str(drawn))
    expect(page.locator("#pending")).to_be_hidden()


def test_a_seat_is_shown_no_other_seats_fault_or_bluffs_and_no_luck(page, watch):
    watch(3, crashes={2: 5})
    page.locator("#result summary").click()
    for view, fault, luck in (("", True, True), ("0", False, False), ("2", True, False)):
        page.locator("#view").select_option(view)
        text = page.locator("main").inner_text()
        assert ("It exited from" in text, "total is made of" in text, "Bluffs" in text) == (fault, luck, luck)
        assert page.locator("#luck-chart").is_visible() == luck != page.locator("#luck-hidden").is_visible()
    expect(page.locator("#result tbody td:first-child")).to_have_text(["1", "2", "3"])
    expect(page.locator("#result tbody tr").last).to_contain_text("forfeited")


def test_the_luck_panel_names_each_total_and_its_list_adds_up_to_the_greatest(page, replay):
    address, recording = replay(2)
    totals = [sum(step["points"][seat] for step in recording["luck"]) for seat in (0, 1)]
    luckiest = totals.index(max(totals))
    greatest = sorted(recording["luck"], key=lambda step: abs(step["points"][luckiest]))[-3:]
    page.goto(address)

    def figures(selector):
        return [int(text.replace("\N{MINUS SIGN}", "-")) for text in page.locator(selector).all_text_contents()]

    assert figures("#luck-totals b") == [round(total) for total in totals]
    assert sum(figures("#luckiest b:last-child")) == round(max(totals))
    expect(page.locator("#luck-totals .who").last).to_have_text("Team <b>Owl</b>")
    expect(page.locator("#luck-chart .mark")).to_have_text(["A", "B", "C"])
    for button, at in zip(page.locator("#luckiest button").all(), sorted(step["at"] for step in greatest), strict=True):
        button.click()
        assert position(page) == at


def test_a_long_rounds_log_offers_the_rest_and_a_file_has_no_link_to_copy(page, watch):
    frames = watch(4, rounds=1, having=lambda frames: len(frames) > 50)
    moves = len(frames) - 1
    page.keyboard.press("End")
    expect(page.locator("#log li")).to_have_count(40)
    page.get_by_role("button", name=f"Show {moves - 40} earlier events").click()
    expect(page.locator("#log li")).to_have_count(moves)
    expect(page.locator("#share")).to_be_hidden()


def test_every_size_of_table_seats_everyone(page, watch):
    for seats in range(2, 11):
        page.set_viewport_size({"width": 390 if seats % 2 else 1280, "height": 800})
        frames = watch(seats, rounds=1)
        expect(page.locator(".seat")).to_have_count(seats)
        assert cards_of(page, seats - 1) == frames[1]["table"]["hands"][str(seats - 1)].split()
        page.set_viewport_size({"width": 1280 if seats % 2 else 390, "height": 800})
        expect(page.locator(".seat:visible")).to_have_count(seats)
        assert fits(page)
    assert by_seat(page, ".name", 2) == ["</script><scrip…", "Team <b>Owl</b>"]


def test_a_link_points_at_a_move_and_a_seat_sees_only_its_own_cards(page, watch):
    def has_a_bluff_and_a_challenge(frames):
        bluffs = [frame for frame in frames if frame.get("secret", {}).get("bluff")]
        return bluffs and any(frame["event"] == "challenge" for frame in frames)

    frames = watch(3, "#move=1&seat=2", having=has_a_bluff_and_a_challenge)
    assert cards_of(page, 2) == frames[1]["table"]["hands"]["2"].split()
    assert cards_of(page, 0) == cards_of(page, 1) == ["back"] * 7

    at, bluff = next((at, frame) for at, frame in enumerate(frames) if frame.get("secret", {}).get("bluff"))
    page.evaluate(f"location.hash = 'move={at}&seat={(bluff['seat'] + 1) % 3}'")
    expect(page.locator("#caption")).to_contain_text("plays Wild Draw Four")
    page.locator("#view").select_option(label="All cards open")
    expect(page.locator("#callout")).to_have_text("Bluff!")
    expect(page).to_have_url(re.compile("#at=[0-9]+$"))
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


def test_the_controls_move_through_the_game(page, watch):
    frames = watch(3, crashes={2: 80})
    starts = [at for at, frame in enumerate(frames) if frame["event"] == "round_start"]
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
