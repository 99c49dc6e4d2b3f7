import shutil

import pytest
from playwright.sync_api import sync_playwright

from arena.uno.rules import Rules
from tests.site.contests import BUILD_FAILURE, HOSTILE, LEAGUE, add_tournament, published


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """Hostile names in a league, an unfinished Swiss and a table of ten."""
    folder, rules = tmp_path_factory.mktemp("results"), Rules(rounds=2)
    shared = {"labels": {"wendeline": "Team <b>Owl</b>"}, "crasher": HOSTILE[0], "rules": rules}
    add_tournament(folder, LEAGUE, HOSTILE[:5], excluded={"bartholomew": BUILD_FAILURE}, **shared)
    add_tournament(folder, "open", HOSTILE[:7], format="swiss", rank_by="points", games=2, most=7, **shared)
    add_tournament(folder, "Wendeline's table", HOSTILE, seats=10, games=10, **shared)
    return folder


@pytest.fixture(scope="session")
def site(results, tmp_path_factory):
    return published(results, tmp_path_factory.mktemp("web") / "contests" / "spring", games=8)


@pytest.fixture(scope="module")  # Playwright holds this thread's event loop, which later tests may need
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, tmp_path_factory):
    """A page that fails its test on any console message, error or dialog, or any request that leaves the tests."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), []
    own = (tmp_path_factory.getbasetemp().as_uri(), "http://127.0.0.1:", "data:")
    for event in ("console", "pageerror", "requestfailed"):
        page.on(event, lambda trouble: troubles.append(trouble))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(own) or troubles.append(request.url))
    page.set_default_timeout(15_000)
    yield page
    page.close()
    assert troubles == []
