"""The organiser and an entrant, each in a real browser, from an empty folder."""

import pytest
from playwright.sync_api import expect

from tests.server.served import BROKEN, PASSWORD, STARTER, serving
from tests.site.browsers import axe_faults, fits
from tests.site.conftest import browser  # noqa: F401

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"}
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
    with serving(tmp_path, tournaments=None) as server:
        file = tmp_path / "tournaments.yaml"
        file.write_text(file.read_text().replace("games_per_bot: 500", "games_per_bot: 10"))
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
            expect(page.locator("#verdicts pre")).to_contain_text("I lost my marbles", timeout=60_000)
            expect(page.locator("#verdicts pre")).to_be_visible()
            page.evaluate(DROP, STARTER)
            expect(page.locator("#results")).to_contain_text("Version 2 is rated", timeout=60_000)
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
    assert faults == []
