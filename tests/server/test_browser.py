"""The organiser and an entrant, each in a real browser."""

import pytest
from playwright.sync_api import expect

from arena.server.first_contest import write_first_contest
from tests.server.served import BROKEN, LADDER, PASSWORD, STARTER, serving
from tests.site.browsers import axe_faults, fits
from tests.site.conftest import browser  # noqa: F401

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"}
SMALL_PHONE = {"viewport": {"width": 375, "height": 553}}
DROP = """code => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([code], "bot.py"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def open_page(browser):  # noqa: F811
    troubles = []

    def open_page(address, device):
        page = browser.new_page(**device)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.goto(address)
        return page

    yield open_page
    assert troubles == []


def join(page, username):
    page.get_by_label("Username").fill(username)
    for name in ("password1", "password2"):
        page.locator(f"[name={name}]").fill(PASSWORD)
    page.get_by_role("button", name="Make my account").click()


def faults_of(page):
    return axe_faults(page) + ([] if fits(page) else [(page.url, "too wide")])


def test_an_entrant_joins_mends_a_broken_bot_and_sees_it_rated_with_no_reload(open_page, tmp_path):
    write_first_contest(file := tmp_path / "tournaments.yaml")
    file.write_text(file.read_text().replace("games_per_bot: 500", "games_per_bot: 10\n    rules: {rounds: 1}"))
    with serving(tmp_path, tournaments=None) as server:
        boss, faults = open_page(server.first_link(), LAPTOP), []
        join(boss, "boss")
        for name, device in (("ada", LAPTOP), ("bob", PHONE)):
            boss.get_by_role("link", name="People").click()
            boss.get_by_label("Entrant", exact=True).fill(name)
            boss.get_by_role("button", name="Make an invitation").click()
            page = open_page(boss.locator("#secret").input_value(), device)
            boss.go_back()
            faults += faults_of(page)
            join(page, name)
            expect(page.locator("#upload")).to_be_visible()
            page.evaluate("window.neverReloaded = true")

            page.locator("#file").set_input_files({"name": "bot.py", "mimeType": "", "buffer": BROKEN.encode()})
            page.get_by_role("button", name="Upload", exact=True).click()
            expect(page.locator("#latest pre")).to_contain_text("I lost my marbles", timeout=60_000)
            expect(page.locator("#latest pre")).to_be_visible()
            page.evaluate(DROP, STARTER)
            expect(page.locator("#now")).to_contain_text("Version 2 has won", timeout=60_000)
            assert page.evaluate("window.neverReloaded")
            faults += faults_of(page)

        for address in (page.url + "games", page.url + "team", f"{server.url}/downloads/"):
            page.goto(address)
            faults += faults_of(page)
        page.goto(f"{server.url}/play/")
        page.click("#open-table")
        page.wait_for_selector(".asked", timeout=60_000)
        expect(page.locator("#felt")).to_be_in_viewport(ratio=1)
        boss.set_viewport_size(PHONE["viewport"])
        for address in ("", "people", "jury"):
            boss.goto(f"{server.url}/organiser/{address}")
            faults += faults_of(boss)
        for context in page.context.browser.contexts:
            context.close()  # or its pages would ask a server that has stopped
    assert not faults, "\n".join(map(str, faults))


def test_a_newcomer_edits_the_starter_loses_reads_why_mends_it_and_hands_it_in(open_page, tmp_path):
    with serving(
        tmp_path,
        tournaments=[LADDER | {"rules": {"rounds": 5}, "deadline": "2999-01-01 12:00 +00:00"}],
        server={"signup": "open"},
    ) as server:
        page = open_page(f"{server.url}/account/sign-up", SMALL_PHONE)
        page.get_by_label("Your bot's name").fill("owl")
        join(page, "ada")
        page.get_by_role("link", name="Write a bot here").click()

        def type_at(words, typed):
            page.wait_for_selector(".ace_line")
            page.evaluate("words => { const editor = ace.edit('editor'); editor.find(words); editor.focus(); }", words)
            page.keyboard.insert_text(typed)

        habit = 'return dict(best, uno=False) if "uno" in best else best'
        type_at("return best", habit)
        page.reload()  # before it has been saved
        expect(page.locator("#saved")).to_have_text("Saved")
        assert habit in open_page(page.url, SMALL_PHONE | {"storage_state": page.context.storage_state()}).input_value(
            "#text"
        )
        faults = faults_of(page)

        page.get_by_label("against").select_option("tactician")
        page.get_by_role("button", name="Try").click()
        expect(page.locator("#try pre")).to_contain_text("started", timeout=60_000)
        # Most of its rounds have such a call to miss, and each is caught.
        mistake = page.locator("#try .mistakes li", has_text="UNO")
        expect(mistake.first).to_be_visible(timeout=240_000)
        faults += faults_of(page)
        page.get_by_role("link", name="Watch").first.click()
        expect(page.locator("h1")).to_contain_text("tactician")
        page.get_by_role("link", name="Back to the editor").click()

        type_at(habit, "return best")
        page.get_by_role("button", name="Hand it in").dblclick()
        expect(page.locator("#now")).to_contain_text("Version 1 has won", timeout=60_000)
        for words in ("accepted", "Version 1 plays in ladder", "days", "ranked"):
            expect(page.locator("#now dd", has_text=words)).to_be_in_viewport(ratio=1)
        expect(page.locator("#versions li")).to_have_count(1)
        assert (tmp_path / "submissions/owl/bot.py").read_text() == STARTER

        page.get_by_role("link", name="Challenge with it").click()
        faults += faults_of(page)
        page.get_by_label("Games").fill("2")
        page.get_by_role("button", name="Challenge", exact=True).click()
        expect(page.locator("#challenge")).to_contain_text("In 2 games, owl won", timeout=60_000)
        faults += faults_of(page)
        for context in page.context.browser.contexts:
            context.close()
    assert not faults, "\n".join(map(str, faults))
