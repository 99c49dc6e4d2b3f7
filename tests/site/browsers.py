"""Reading a page in Playwright, and the few actions that tests need in both Chromium and Firefox.

Playwright drives only its own build of Firefox, so Mozilla's Marionette drives the one that people have.
"""

import re

from axe_playwright_python.sync_playwright import Axe
from marionette_driver.keys import Keys


def by_seat(page, part, seats):
    return [page.locator(f".seat.seat{seat} {part}").text_content() for seat in range(seats)]


def cards_of(page, seat):
    return page.locator(f".seat.seat{seat} .card").evaluate_all("cards => cards.map(card => card.dataset.card)")


def position(page):
    return int(page.locator("#scrub").input_value())


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def axe_faults(page):
    # Without `preload`, axe would fetch the style sheets again, which the pages' policy forbids.
    found = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]}).response["violations"]
    return [(page.url, fault["id"], fault["nodes"][0]["html"]) for fault in found]


class Chromium:
    def __init__(self, page):
        self.open, self.reload, self.back = page.goto, page.reload, page.go_back
        self.click, self.press, self.read = page.click, page.keyboard.press, page.evaluate


class Firefox:
    def __init__(self, marionette):
        self._driver = marionette
        self.open, self.reload, self.back = marionette.navigate, marionette.refresh, marionette.go_back

    def click(self, selector):
        self._driver.find_element("css selector", selector).click()

    def press(self, key):
        """Press a key, named as in Playwright."""
        typed = key if len(key) == 1 else getattr(Keys, re.sub("(?<=.)(?=[A-Z])", "_", key).upper())
        self._driver.actions.sequence("key", "keyboard").key_down(typed).key_up(typed).perform()

    def read(self, expression):
        return self._driver.execute_script(f"return {expression}", sandbox=None)
