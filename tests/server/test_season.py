"""A whole season in real browsers, from an empty folder and the file that the server writes."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.server.served import serving, version
from tests.server.test_browser import LAPTOP, PHONE, faults_of, join, open_page  # noqa: F401
from tests.site.conftest import browser  # noqa: F401

PROJECTOR = {"viewport": {"width": 1920, "height": 1080}}
SOON = {"timeout": 90_000}


def edit(file, *changes):
    text = file.read_text()
    for pattern, new in changes:
        text, made = re.subn(pattern, new, text)
        assert made, pattern
    file.with_name("draft").write_text(text)
    file.with_name("draft").rename(file)


def test_a_ladder_closes_a_knockout_is_released_a_winner_is_named_and_the_season_is_archived(open_page, tmp_path):  # noqa: F811
    with serving(tmp_path, tournaments=None) as server:
        file = tmp_path / "tournaments.yaml"
        edit(
            file,
            (r"(?m)^( +)# (deadline|- name|  \w+:)", r"\1\2"),
            ("games_per_bot: 500", "games_per_bot: 10"),
            ("games: 200", "games: 10"),
            ("\ntournaments:", "\nrules: {rounds: 1}\ntournaments:"),
        )
        boss = open_page(server.first_link(), LAPTOP)
        join(boss, "boss")
        names = ["ada", "bob", "cyd", "dee", "eve"]
        for name in names:
            assert server.script(name).hand_in(version(name))["status"] == "accepted"

        tokyo = open_page(server.url, PHONE | {"timezone_id": "Asia/Tokyo"})
        headline = tokyo.locator(".hero .headline")
        edit(file, ("deadline: 2.*", "deadline: 2200-01-01 00:00 UTC"))
        expect(headline).to_contain_text(re.compile(r"until .*1 Jan 2200, 09:00 .*, in \d+ days"), **SOON)
        expect(tokyo.locator("#leaders")).to_contain_text("Provisional: these games are practice.")
        expect(tokyo.locator(".place1")).to_have_count(0)
        faults = faults_of(tokyo)

        edit(file, ("deadline: 2.*", f"deadline: {(datetime.now(UTC) + timedelta(seconds=3)).isoformat()}"))
        server.wait_for(lambda found: found.get("bracket"), "final")
        expect(headline).to_have_text("final is played unseen, until the organiser releases it.", **SOON)
        screen = open_page(f"{server.url}/tournaments/final/", PROJECTOR)
        screen.get_by_role("link", name="For a projector").click()
        phone = open_page(f"{server.url}/tournaments/final/", PHONE)
        boss.goto(f"{server.url}/tournaments/final/")
        expect(boss.locator(".hero .headline")).to_contain_text("has won final", **SOON)
        winner = boss.locator(".hero .headline strong").text_content()

        boss.goto(f"{server.url}/organiser/jury")
        for number, decided in ((1, 0), (2, 1), (3, 3), (None, 4)):
            for page in (screen, phone):
                expect(page.locator(".knockout-seat.on")).to_have_count(decided, **SOON)
            if number:
                assert "has won" not in screen.content() + tokyo.content()
                boss.get_by_role("button", name=f"Release round {number}").click()
        for sentence in (headline, screen.locator(".headline")):
            expect(sentence).to_contain_text(f"{winner} has won final", **SOON)
        expect(tokyo.locator(".place1")).to_have_count(1)
        expect(screen.locator(".bracket")).to_be_in_viewport(ratio=1)
        faults += faults_of(screen) + faults_of(phone) + faults_of(tokyo)

        edit(file, ("(?s)\ntournaments:.*", "\ntournaments: [{name: spring, format: ladder, games_per_bot: 2}]\n"))
        server.wait_for(lambda found: found["complete"], "spring")
        tokyo.reload()
        tokyo.get_by_role("link", name="Archive").click()
        expect(tokyo.locator("#leaders")).to_contain_text(f"{winner} has won final")
        expect(tokyo.locator("#leaders h2")).to_have_text(["final", "ladder"])
        tokyo.get_by_role("link", name="The bracket and more").click()
        expect(tokyo.locator(".knockout-seat.on")).to_have_count(4)
        for context in boss.context.browser.contexts:
            context.close()  # or its pages would ask a server that has stopped
    assert faults == []
