"""Whole games through the page, in Chromium, against bots in the sandbox."""

import json
import pickle
import re
from collections import Counter

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from arena.referee.replay import viewed
from arena.server.play.standalone import deal_key
from arena.uno.cards import DECK
from arena.uno.deal import stacked_key
from tests.harness import wait_until
from tests.processes import descendants
from tests.server.play.audit import assert_no_seed, audit
from tests.server.play.visitor import Visitor

expect.set_options(timeout=60_000)
SMALL_SCREENS = (375, 553), (844, 340), (1366, 625)
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True}


def stacked(*hands, top, then=""):
    """The key of a deal with these hands, this card turned up, and `then` on top of the pile."""
    cards = " ".join([*hands, top, then]).split()
    return stacked_key([*(Counter(DECK) - Counter(cards)).elements(), *reversed(cards)])


class Person:
    """A browser of their own, which records every response and every error."""

    def __init__(self, browser, **device):
        self.context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | device)
        self.context.set_default_timeout(60_000)
        self.received, self.errors, self._unread = [], [], []
        self.context.on("requestfinished", lambda request: self._unread.append(request))
        self.context.on("weberror", lambda error: self.errors.append(error.error))
        self.context.on("console", lambda line: "Failed to load" in line.text or self.errors.append(line.text))
        self.page = self.context.new_page()

    def keep_responses(self):
        """Call it before leaving a page, when Chromium forgets them."""
        while self._unread:
            response = self._unread.pop(0).response()
            text = "" if response.status in (204, 302) else response.text()
            self.received.append((response.url, json.dumps(response.all_headers()), text))

    def go(self, address):
        self.keep_responses()
        self.page.goto(address)

    def submit(self, label):
        self.keep_responses()
        with self.page.expect_navigation():
            self.button(label).press("Enter")

    def open_table(self, lobby, *bots, name="", people=1, length="1 round", switches=()):
        self.go(lobby)
        self.page.get_by_label("Your name").fill(name)
        self.page.check(f"[name=people][value='{people}']")
        self.page.get_by_label(length).check()
        for _ in range(self.button("Remove this bot").count()):
            self.button("Remove this bot").first.click()
        for bot in bots:
            self.button("Add a bot").click()
            self.page.locator("#bots select").last.select_option(bot)
        self.page.locator("summary").click()
        for switch in switches:
            self.page.check(f"[name={switch}]")
        self.submit("Deal" if people == 1 else "Get a link for your friends")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, card):
        return self.page.locator(f".own-card.playable[data-card='{card}']").last

    def play(self, card):
        self.card(card).click(position={"x": 20, "y": 30})

    def cards(self, which=".own-card"):
        return " ".join(self.page.locator(which).evaluate_all("cards => cards.map(card => card.dataset.card)"))

    def sees(self, where, words):
        expect(self.page.locator(where)).to_contain_text(words)

    def assert_all_in_sight(self):
        """The pile, the hand and the buttons, on a small phone, on its side, and on a low laptop."""
        usual = self.page.viewport_size
        for width, height in SMALL_SCREENS:
            self.page.set_viewport_size({"width": width, "height": height})
            self.page.evaluate("scrollTo(0, 0)")
            for part in self.page.locator("#discards, #prompt, .own-card, #actions button, .seat-heading").all():
                expect(part).to_be_in_viewport(ratio=0.99, timeout=10_000)
        self.page.set_viewport_size(usual)

    def assert_usable(self):
        self.page.wait_for_function("() => document.getAnimations().every(each => each.playState !== 'running')")
        assert Axe().run(self.page).generate_snapshot() == ""
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def person(browser, served):
    people = []
    yield lambda **device: people.append(Person(browser, **device)) or people[-1]
    for each in people:
        each.context.close()
        assert each.errors == []


def stored_game(served, table_address):
    root = re.match("http://[^/]+", table_address)[0]
    return pickle.loads(Visitor(served.lobby).get(f"{root}/stored/{table_address.split('/')[-2]}").body)


def bots_of(served):
    return [command for command in descendants(served.pid).values() if "bot.py" in command]


def test_one_person_plays_three_bots_by_the_keyboard_alone(served, person):
    served.deal(deal_key("184"))
    ada = person()
    page = ada.page
    ada.go(served.lobby)
    ada.assert_usable()
    ada.submit("Deal")
    table = page.url
    page.wait_for_selector(".asked")
    assert len(bots_of(served)) == 3
    page.keyboard.press("h")
    ada.sees("#prompt", "Hint: ")
    expect(page.locator(".hinted")).to_have_count(1)
    page.keyboard.press("ArrowRight")

    # She takes the first choice each time, and never calls UNO.
    rounds = 0
    while True:
        page.wait_for_selector("#game:not([data-question=''])")
        if page.is_visible("#scores"):
            rounds += 1
            if page.inner_text("#go-on") == "Rematch":
                break
        if page.is_visible("#picker"):
            page.keyboard.press("Enter")
            assert page.is_visible("#picker")  # a second Enter on a wild names no colour
            page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
    game = stored_game(served, table)
    assert (rounds, game.bots) == (2, ("Player 1", "greedy", "bluffer", "tactician"))
    totals = page.locator("#scores-list .total").all_inner_texts()
    assert list(map(int, totals)) == sorted((stats.score for stats in game.record.stats), reverse=True)
    assert any(event["event"] == "catch" and event["against"] == 0 for event, *_ in viewed(game, 0))
    ada.keep_responses()
    assert audit(ada.received, game, 0) > game.record.stats[0].decisions > 10

    ada.go(page.get_by_role("link", name="Watch the replay").evaluate("link => link.href"))
    page.keyboard.press("End")
    ada.sees("#caption", "wins")
    assert_no_seed(page.content(), game)
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save this replay").click()
    assert_no_seed(saved.value.path().read_text(), game)
    page.get_by_role("link", name="Mark the mistakes").click()
    expect(page.locator("#endings")).to_contain_text("Player 1: the cards", timeout=240_000)
    assert_no_seed(page.content(), game)
    page.get_by_role("link", name="Back to the table").click()
    ada.button("Rematch").click()
    ada.sees("#stage", "Round 1 of 2")
    page.wait_for_selector(".asked")
    assert page.locator(".seat .score").all_inner_texts() == ["0"] * 4

    page.on("dialog", lambda dialog: dialog.accept())
    ada.button("Leave the table").click()
    page.wait_for_url(served.lobby)
    wait_until(lambda: not descendants(served.pid))


def test_two_people_stack_challenge_miss_a_call_and_catch(served, person):
    then = "Y1 Y2 Y3 Y4  R4 R5 R6 R7 R8 G4  B7 B9  Y5 Y6"
    served.deal(stacked("R+2 R1 R2 R3 G1 G2 G3", "G+2 W+4 BS BS BR BR B0", top="R9", then=then))
    ada, bo = person(**PHONE), person(color_scheme="dark")
    ada.open_table(served.lobby, name="<i>Ada</i>", people=2, switches=["stacking"])
    ada.sees("#arrivals", "An empty seat")
    table = ada.page.input_value("#link")
    bo.go(table)
    bo.sees("h1", "<i>Ada</i> invites you")
    bo.page.get_by_label("Your name").fill("Bo")
    bo.submit("Take a seat")

    ada.sees("#prompt", "Your turn")
    assert (ada.cards(".playable"), bo.cards(".playable")) == ("R1 R2 R3 R+2", "")
    ada.assert_usable()
    ada.card("R+2").tap(position={"x": 15, "y": 20})
    bo.sees("#pending", "Draw 2")
    bo.play("G+2")
    ada.sees("#moves", "You draw yellow 1 yellow 2 yellow 3 yellow 4 as a penalty")

    bo.play("W+4")
    bo.page.keyboard.press("Escape")
    expect(bo.page.locator("#picker")).to_be_hidden()
    bo.play("W+4")
    bo.page.locator("#picker").get_by_text("blue").click()
    ada.sees(
        "#prompt",
        "Bo gives you 4 cards. Challenge if you think they held green: right, they draw 4; wrong, you draw 6.",
    )
    ada.assert_all_in_sight()
    ada.button("Challenge").tap()
    ada.sees("#moves", "You draw red 4 red 5 red 6 red 7 red 8 green 4 after the challenge")
    assert ada.cards(".seat1 .hand .card") == "BS BS BR BR B0"
    assert set(bo.cards(".seat0 .hand .card").split()) == {"back"}

    for card in ("BS", "BS", "BR", "BR"):
        bo.play(card)
    ada.sees("#prompt", "Bo did not call UNO!")
    ada.page.keyboard.press("c")
    bo.sees("#moves", "for not calling UNO")
    bo.play("B0")
    ada.sees("#prompt", "Nothing fits")
    ada.assert_all_in_sight()
    ada.page.locator("#pile").tap()
    expect(bo.card("B9")).to_be_visible()
    bo.button("UNO").click()
    bo.play("B9")
    ada.sees("#callout", "UNO!")
    ada.button("Draw").tap()
    bo.play("B7")

    bo.sees("#scores-title", "You win!")
    ada.sees("#scores-title", "Bo wins with 67 points")
    assert [each.page.locator("#scores.won").count() for each in (ada, bo)] == [0, 1]
    bo.assert_usable()
    game = stored_game(served, table)
    assert [(each.challenges, each.missed_calls, each.catches) for each in game.record.stats] == [(1, 0, 1), (0, 1, 0)]
    for seat, each in enumerate((ada, bo)):
        each.keep_responses()
        assert audit(each.received, game, seat) > 10
    with pytest.raises(AssertionError):  # the audit can fail
        audit(ada.received, game, 1)

    bo.submit("New table")
    ada.sees("#scores-wait", "Bo has left.")
    expect(bo.button("Leave")).to_have_count(0)
    ada.button("Rematch").tap()
    ada.sees(".seat.seat1", "has left")
    bo.page.get_by_role("link", name="Return").click()
    bo.button("Take my seat back").click()
    expect(ada.page.locator(".seat.seat1")).not_to_contain_text("has left")


def test_a_double_click_a_reload_a_lost_connection_and_a_second_tab_play_nothing_twice(served, person):
    served.deal(stacked("RS RS RR RR R1 R2 R3", "G1 G2 G3 G4 G5 G6 G7", top="R9", then="R7"))
    ada = person()
    page = ada.page
    ada.open_table(served.lobby, "House bots/greedy")
    # The second click comes when the first has brought up another choice in the same place.
    ada.button("Draw").hover()
    page.mouse.down()
    page.mouse.up()
    expect(ada.button("Keep it")).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    expect(ada.button("Keep it")).to_be_visible()
    assert ada.cards() == "R1 R2 R3 R7 RS RS RR RR"

    page.route("**/commands", lambda route: route.abort())
    ada.play("R7")
    ada.sees("#prompt", "Your move was not sent. Try again.")
    page.unroute_all()

    # Her move arrives, and its answer and the next views are lost.
    page.route("**/view?*", lambda route: route.abort())
    page.route("**/commands", lambda route: (route.fetch(), route.abort()))
    ada.play("R7")
    ada.sees("#banner", "The connection is lost")
    page.unroute_all()
    expect(page.locator("#banner")).to_be_hidden()
    ada.sees("#moves", "greedy plays")
    assert ada.cards() == "R1 R2 R3 RS RS RR RR"

    page.wait_for_selector(".asked")
    second = ada.context.new_page()
    second.goto(page.url)
    ada.sees("#banner", "open in another tab")
    expect(page.locator("#choices button")).to_have_count(0)
    second.wait_for_selector(".asked")
    ada.button("Play here").click()
    expect(second.locator("#banner")).to_contain_text("open in another tab")
    expect(ada.button("Draw")).to_be_visible()


def test_bots_that_break_forfeit_with_a_reason_and_none_of_their_output(served, person):
    served.deal(stacked("R1 R2 R3 R4 R5 R6 R7", "R1 R2 R3 R4 R5 R6 R7", "R8 R8 G1 G2 G3 G4 G5", top="R9"))
    ada = person()
    ada.open_table(served.lobby, "Entrants/crash_at", "Entrants/say")
    ada.play("R1")
    ada.sees("#scores-title", "You win!")
    ada.sees("#scores-list", "Forfeited. It stopped running.")
    ada.sees("#scores-list", "Forfeited. It chose a move that it was not offered.")
    ada.go(ada.page.url + "replay")
    ada.sees(".fault >> nth=0", "From then on the referee played its cards")
    ada.keep_responses()
    assert not [address for address, _, text in ada.received if re.search("the bug|Z9 |actor.py", text)]


def test_a_full_table_fits_small_screens_and_the_next_table_is_like_it(served, person):
    served.deal(deal_key("184"))
    ada = person()
    ada.open_table(served.lobby, *["House bots/random"] * 9, length="3 rounds", switches=["must_play"])
    ada.page.wait_for_selector(".asked")
    ada.assert_all_in_sight()
    ada.page.on("dialog", lambda dialog: dialog.accept())
    ada.submit("Leave the table")
    assert (
        ada.page.locator("#bots select").evaluate_all("all => all.map(each => each.value)") == ["House bots/random"] * 9
    )
    assert ada.page.get_by_label("3 rounds").is_checked() and ada.page.is_checked("[name=must_play]")


def test_a_player_is_told_that_a_friend_wants_a_rematch_or_has_left(served, person):
    served.deal(stacked("RS RS RR RR R+2 R+2 R1", "G1 G2 G3 G4 G5 G6 G7", top="R9", then="B1 B2 B3 B4"))
    ada, bo = person(), person()
    ada.open_table(served.lobby, name="Ada", people=2)
    ada.sees("#arrivals", "An empty seat")
    bo.go(ada.page.input_value("#link"))
    bo.submit("Take a seat")
    for card in ("RS", "RS", "RR", "RR", "R+2"):
        ada.play(card)
    expect(ada.card("R+2")).to_be_visible()
    ada.button("UNO").click()
    for card in ("R+2", "R1"):
        ada.play(card)
    ada.button("Rematch").click()
    bo.sees("#scores-wait", "Ada wants a rematch.")
    bo.button("Rematch").click()
    expect(ada.page.locator("#scores")).to_be_hidden()
    ada.page.on("dialog", lambda dialog: dialog.accept())
    ada.submit("Leave the table")
    bo.sees("#banner", "Ada has left. tactician plays their cards.")
