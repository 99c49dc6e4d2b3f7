import shutil
import socket

import pytest
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

from arena.uno.rules import Rules
from tests.harness import Folder, actor, dice, die
from tests.site.browsers import Chromium, Firefox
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
    # The headless shell is the same engine without the windows, and opens a page in less than half the time.
    programs = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
    if not (program := next(filter(None, programs), None)):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, tmp_path_factory):
    """A page that fails its test on any console message, error or dialog, or any request that leaves the tests."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), []
    own = (tmp_path_factory.getbasetemp().as_uri(), "http://127.0.0.1:", "data:")
    for event in ("console", "pageerror"):
        page.on(event, lambda trouble: troubles.append(trouble))
    # Leaving a page cancels whatever it was still loading.
    page.on("requestfailed", lambda request: request.failure == "net::ERR_ABORTED" or troubles.append(request))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(own) or troubles.append(request.url))
    page.set_default_timeout(15_000)
    yield page
    page.close()
    assert troubles == []


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    driver = Marionette(bin=program, headless=True, port=port, workspace=str(folder), gecko_log=str(folder / "log"))
    driver.start_session()
    yield Firefox(driver)
    driver.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def any_browser(request):
    if request.param == "chromium":
        return Chromium(request.getfixturevalue("page"))
    browser = request.getfixturevalue("firefox")
    browser.open("about:blank")
    return browser


@pytest.fixture(scope="session")
def season(tmp_path_factory):
    """A contest of two runs and a site after each: an archived season, a ladder, a qualifier and its final."""
    folder = Folder(tmp_path_factory.mktemp("season"))
    labels = {f"g{number}": f"Introduction to AI 2026 - Group {number}" for number in (11, 12)}
    bots = {**dice(*labels, "zoe"), "crasher": actor("crash_at", 3)}
    top = {
        "names": labels | {"zoe": "Zoë O\N{RIGHT SINGLE QUOTATION MARK}Neil"},
        "house": ["greedy"],
        "about": "about.md",
    }
    folder.write("about.md", "Be **kind**. <script>alert(1)</script> [run](javascript:alert(2)) ![a](http://a.test/a)")
    ladder = {"name": "ladder", "format": "ladder", "games": 2, "games_per_bot": 4}
    folder.contest(bots, {"name": "autumn", "games": 2, "bots": list(labels)}, ladder, **top).run("--no-sandbox")
    folder.arena("freeze", "--tournament", "autumn")
    shutil.copytree(published(folder / "results", folder / "site", games=20), folder / "first-site")

    times = {"deadline": "2999-02-05 23:59 +01:00", "extensions": {"zoe": "2999-02-07 12:00 +01:00"}}
    week = {"name": "week", "format": "swiss", "swiss_rounds": 1, "games": 2, "rank_by": "points", **times}
    final = {"name": "final", "games": 2, "bots": {"from": "ladder", "top": 2}}
    folder.contest(bots | {"g11": die("anew")}, ladder, week, final, **top).run("--no-sandbox")
    folder.arena("disqualify", "g12", "--reason", "It copied <b>Zoë</b>.", "--tournament", "ladder")
    published(folder / "results", folder / "site", games=2)
    return folder
