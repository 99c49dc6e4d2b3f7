"""Every form, sent twice at once and then again, acts once and ends on the same page."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

from arena.server import repeated_forms
from tests.harness import wait_until
from tests.server.application import Application, routes
from tests.server.play.visitor import FORM
from tests.server.served import PASSWORD, paused, secret_on, serving, text_of, version

ENTRANT = "entrants/<int:entrant>/"
TABLE = "play/tables/<slug:table_id>/"
ROSTER = "organiser/people/roster"
NEW_PASSWORD = "another long phrase"
# What takes a POST but is no form, and those of a provider of sign-in, which this server lacks.
NO_FORM = re.compile(r"api/|.*/commands$|account/(providers|github|first-password|\^)")


def count(server, table, file="server.db"):
    with closing(sqlite3.connect(server.folder / "results" / file, timeout=60)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


class Impatient:
    """Sends forms as a double tap and a reload would, and notes their routes."""

    def __init__(self, server):
        self.server = server
        self.routes = set()

    def send(self, visitor, route, address, adds=None, **fields):
        """`adds` names a table that must get exactly one more row."""
        self.routes.add(route)
        before = adds and count(self.server, *adds)
        visitor.get("/account/password")
        twins = [self.server.visitor() for _ in range(3)]
        for twin in twins:
            twin.cookies.update(visitor.cookies)

        def send(twin):
            return twin.send_form(address, sending=f"{len(self.routes)} {address}", **fields)

        with ThreadPoolExecutor(2) as pool:
            pages = [*pool.map(send, twins[:2]), send(twins[2])]
        assert [(page.status_code, page.url) for page in pages] == [(200, pages[0].url)] * 3, text_of(pages[-1])
        assert all("json" not in page.headers["Content-Type"] for page in pages)
        assert len({secret_on(page) for page in pages if 'id="secret"' in page.text}) <= 1
        assert not adds or count(self.server, *adds) == before + 1, route
        visitor.cookies = twins[2].cookies
        return pages[2]


def test_every_form_acts_once(tmp_path):
    with serving(tmp_path, server={"signup": "open"}) as server:
        server.wait_for(lambda found: found["complete"])  # by when the house bots have their rows of `hand_ins`
        impatient = Impatient(server)
        boss, ada, bob = (server.visitor() for _ in range(3))
        accounts, links, hand_ins = ["server_account"], ["server_link"], ["hand_ins", "arena.db"]
        passwords = {"password1": PASSWORD, "password2": PASSWORD}
        send = impatient.send

        boss.get(link := server.first_link())
        send(boss, "join/<str:secret>", link, accounts, username="boss", **passwords)
        ada.get("/account/sign-up")
        home = send(ada, "account/sign-up", "/account/sign-up", accounts, username="ada", bot="owl", **passwords).url
        assert boss.is_signed_in and ada.is_signed_in

        def own(route, adds=None, number=1, **fields):
            return send(ada, ENTRANT + route, home + route.replace("<int:number>", str(number)), adds, **fields)

        def organisers(route, adds=None, number=1, **fields):
            return send(
                boss, f"organiser/{route}", f"/organiser/{route}".replace("<int:number>", str(number)), adds, **fields
            )

        own("upload", hand_ins, files={"file": ("bot.py", version(1))})
        own("editor", hand_ins, action="hand-in", text=version(2))
        server.rated("owl", 2)
        with paused(server, "checker"):
            own("versions/<int:number>/go-back", hand_ins)
            own("submissions/<int:number>/withdraw", number=3)
        own("challenges", ["server_challenge"], rival="random", games=2, files={"file": ("bot.py", version(3))})
        own("challenges/<int:number>/stop")
        own("team", ["server_token"], label="laptop")
        own("tokens/<int:number>/revoke")
        bob.join(secret_on(own("team/invite", links)), "bob")
        own("label", name="Barn owl")
        own("retire")
        own("bring-back")

        organisers("people", links, name="wren")
        organisers("people/<int:number>", number=3, entrant="wren")
        organisers("people/<int:number>/suspend", number=3)
        organisers("people/<int:number>/restore", number=3)
        reset = secret_on(organisers("people/<int:number>/reset", links, number=3))
        organisers("jury", ["jury_log", "arena.db"], action="disqualify", bot="random", reason="A test.")
        organisers("announcements", ["server_announcement"], text="Hello.")
        organisers("announcements/<int:number>/remove")
        organisers("grades", threshold="60 %")

        file = tmp_path / "tournaments.yaml"
        file.write_text(file.read_text().replace('"rounds": 1', '"rounds": 2'))
        digest = wait_until(lambda: re.search('name="digest" value="([^"]+)"', boss.get("/organiser/").text), pause=0.2)
        organisers("confirm", digest=digest[1])

        bob = server.visitor()
        bob.get(reset)
        send(bob, "reset/<str:secret>", reset, new_password1=NEW_PASSWORD, new_password2=NEW_PASSWORD)
        send(bob, "account/sign-in", "/account/sign-in", login="bob", password=NEW_PASSWORD)
        send(bob, "account/password", "/account/password", oldpassword=NEW_PASSWORD, **passwords)
        send(bob, "account/leave", "/account/leave")
        send(bob, "account/", "/account/", ["entrants", "arena.db"], bot="finch")

        ada.get("/play/")
        bob.get("/play/")
        table = send(ada, "play/", "/play/", **FORM | {"people": 3}).url
        send(bob, TABLE, table, name="Bob")
        assert ada.get(table + "view").json()["names"] == ["Player 1", "Bob"]
        assert ada.get("/play/").text.count(">Return<") == 1
        send(bob, TABLE + "leave", table + "leave")
        send(bob, "account/sign-out", "/account/sign-out")
        organisers("people/<int:number>/delete", number=3, username="bob")
        send(ada, "account/delete", "/account/delete", username="ada")

        for route in sorted(set(routes()) - impatient.routes):
            if not NO_FORM.match(route) and route != ROSTER:
                assert not takes_a_form(boss, route), route


def test_the_rosters_invitations_are_made_once(folder, monkeypatch):
    folder.write("class.csv", "name,id\nAda Lovelace,1\n")
    server = Application(folder.path, roster="class.csv")
    boss = server.visitor().join(server.first_link, "boss")
    monkeypatch.setattr(repeated_forms, "time", SimpleNamespace(monotonic=lambda: seconds))
    seconds = 0
    links = Impatient(server).send(boss, ROSTER, f"/{ROSTER}", ["server_link"]).text
    assert server.visitor().get(links.split(",")[-1].strip()).status_code == 200
    again = f"1 /{ROSTER}"  # the same press, from the page that is still open
    assert boss.send_form(f"/{ROSTER}", sending=again).text == links
    seconds = repeated_forms.DOWNLOAD_SECONDS
    assert boss.send_form(f"/{ROSTER}", sending=again).text != links


def takes_a_form(organiser, route):
    """Whether a route takes a POST at all. The organiser may reach every route of this test's first entrant."""
    address = "/" + re.sub("<[^>]+>", "1", route)
    return organiser.send_form(address, follow=False).status_code != 405
