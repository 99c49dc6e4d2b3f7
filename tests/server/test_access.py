"""Who can reach what. One contest serves all of these tests, with an organiser and three entrants."""

import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.server.application import Application, routes
from tests.server.served import BROKEN, PASSWORD, secret_on, text_of, version

MARKUP = "<img src=x onerror=alert(1)>"
ROLES = ("stranger", "owner", "other", "suspended", "organiser")


def sql(world, statement, *values):
    with closing(sqlite3.connect(world.server.folder / "results/server.db", timeout=60)) as database, database:
        return database.execute(statement, values).fetchall()


def invitation(world, name):
    return secret_on(world.organiser.send_form("/organiser/people", name=name))


def member(world, name):
    visitor = world.server.visitor().join(invitation(world, name), name)
    visitor.token = secret_on(visitor.send_form(visitor.home + "team", label=MARKUP))
    [[visitor.number]] = sql(world, "SELECT id FROM server_account WHERE username = ?", name)
    return visitor


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    limits = {"signup": "open", "submissions_per_day": 6, "max_upload_mb": 1, "title": MARKUP}
    server = Application(tmp_path_factory.mktemp("contest"), server=limits)
    world = SimpleNamespace(server=server, stranger=server.visitor(), first_link=server.first_link)
    world.organiser = server.visitor().join(world.first_link, "boss")
    world.owner, world.other, world.suspended = (member(world, name) for name in ("ada", "bob", "eve"))
    world.organiser.send_form(f"/organiser/people/{world.suspended.number}/suspend")
    script = server.visitor(world.owner.token)
    world.refused = server.hand_in(script, BROKEN.replace("marbles", f"marbles {MARKUP}"), f"{MARKUP}.py")
    world.accepted = server.hand_in(script, version("ada"))
    world.game = server.folder.games("--bot", "ada")[0]["id"]
    world.challenge = script.ask_to_challenge(version("trial"), "random", games=2).json()
    server.catch_up()
    return world


# What each of ROLES is answered. "in" is a redirect to the page for signing in.
PUBLIC = (200,) * 5
ABSENT = (404,) * 5
SIGNED_IN = ("in", 200, 200, "in", 200)
SIGNED_OUT = (200, 302, 302, 200, 302)
TOKEN = (401, 200, 404, 403, 401)


def own(status, organiser=None):
    return "in", status, 404, "in", organiser or status


def organisers(status):
    return "in", 403, 403, "in", status


ENTRANT = "entrants/<int:entrant>/"
TABLE = "play/tables/<slug:table_id>/"
# Forms are sent empty or aimed at what is not there, so that the walk changes nothing that it depends on.
EXPECTED = {
    "healthz": [("GET", PUBLIC)],
    "api/v1/leaderboard": [("GET", PUBLIC)],
    "api/v1/submissions": [("POST", (401, 400, 400, 403, 401))],
    "api/v1/submissions/<str:number>": [("GET", TOKEN)],
    "api/v1/submissions/<str:number>/source": [("GET", TOKEN)],
    "api/v1/challenges": [("POST", (401, 404, 404, 403, 401))],
    "api/v1/challenges/<str:number>": [("GET", TOKEN)],
    "api/v1/matches": [("GET", (401, 200, 200, 403, 401))],
    "api/v1/games": [("GET", (401, 400, 400, 403, 401))],
    "account/": [("GET", SIGNED_IN), ("POST", SIGNED_IN)],
    "account/delete": [("GET", SIGNED_IN), ("POST", SIGNED_IN)],
    "account/sign-in": [("GET", SIGNED_OUT)],
    "account/sign-out": [("GET", (302, 200, 200, 302, 200))],
    "account/sign-up": [("GET", SIGNED_OUT)],
    "account/suspended": [("GET", PUBLIC)],
    "account/password": [("GET", SIGNED_IN), ("POST", SIGNED_IN)],
    "account/first-password": [("GET", ("in", 302, 302, "in", 302))],
    "account/providers": [("GET", SIGNED_IN)],
    "account/providers/sign-up": [("GET", ("in",) * 5)],
    "account/providers/cancelled": [("GET", PUBLIC)],
    "account/github": [("POST", ABSENT)],
    "account/github/callback": [("GET", ABSENT)],
    "account/^(?P<provider_id>openid)$": [("POST", ABSENT)],
    "account/^(?P<provider_id>openid)/callback$": [("GET", ABSENT)],
    "join/<str:secret>": [("GET", (410,) * 5), ("POST", (410,) * 5)],
    "reset/<str:secret>": [("GET", (410,) * 5), ("POST", (410,) * 5)],
    "me": [("GET", ("in", 302, 302, "in", 302))],
    ENTRANT: [("GET", own(200))],
    ENTRANT + "upload": [("POST", own(400, 404))],
    ENTRANT + "submissions/<int:number>/withdraw": [("POST", own(409))],
    ENTRANT + "submissions/<int:number>/source": [("GET", own(200))],
    ENTRANT + "submissions/<int:number>/input": [("GET", own(200))],
    ENTRANT + "versions/<int:number>/source": [("GET", own(200))],
    ENTRANT + "versions/<int:number>/go-back": [("POST", own(302, 404))],
    ENTRANT + "editor": [("GET", own(200, 404)), ("POST", own(302, 404))],
    ENTRANT + "challenges": [("GET", own(200)), ("POST", own(400, 403))],
    ENTRANT + "challenges/<int:number>": [("GET", own(200))],
    ENTRANT + "challenges/<int:number>/stop": [("POST", own(302))],
    ENTRANT + "challenges/<int:number>/games/<int:game>": [("GET", own(200))],
    ENTRANT + "label": [("POST", own(302))],
    ENTRANT + "retire": [("POST", own(302))],
    ENTRANT + "bring-back": [("POST", own(302))],
    ENTRANT + "games": [("GET", own(200))],
    ENTRANT + "games/<str:game>/input": [("GET", own(200))],
    ENTRANT + "team": [("GET", own(200)), ("POST", own(200, 403))],
    ENTRANT + "team/invite": [("POST", own(200, 404))],
    ENTRANT + "tokens/<int:number>/revoke": [("POST", own(302))],
    "organiser/": [("GET", organisers(200))],
    "organiser/confirm": [("POST", organisers(302))],
    "organiser/people": [("GET", organisers(200)), ("POST", organisers(200))],
    "organiser/people/roster": [("POST", organisers(400))],
    "organiser/people/<int:number>": [("GET", organisers(200))],
    "organiser/people/<int:number>/delete": [("GET", organisers(200)), ("POST", organisers(200))],
    "organiser/people/<int:number>/reset": [("POST", organisers(200))],
    "organiser/people/<int:number>/suspend": [("POST", organisers(302))],
    "organiser/people/<int:number>/restore": [("POST", organisers(302))],
    "organiser/jury": [("GET", organisers(200)), ("POST", organisers(200))],
    "organiser/announcements": [("GET", organisers(200)), ("POST", organisers(200))],
    "organiser/announcements/<int:number>/remove": [("POST", organisers(302))],
    "organiser/grades": [("GET", organisers(200)), ("POST", organisers(200))],
    "organiser/logs": [("GET", organisers(200))],
    "play/": [("GET", PUBLIC)],
    # A seat belongs to a cookie, whatever the account. tests/server/play has the tests of that.
    **{TABLE + rest: [("GET", ABSENT)] for rest in ("", "view", "replay", "review")},
    TABLE + "commands": [("POST", ABSENT)],
    TABLE + "leave": [("POST", (302,) * 5)],
    "downloads/": [("GET", PUBLIC)],
    "downloads/contest.yaml": [("GET", PUBLIC)],
    "downloads/<slug:language>.zip": [("GET", PUBLIC)],
    "downloads/<str:name>.whl": [("GET", ABSENT)],  # test_installs.py installs the one that is there
    "protocol/<str:name>": [("GET", PUBLIC)],
    "review/<path:address>": [("GET", ABSENT)],  # test_reviews.py asks for pages that are there
    "assets/<str:name>": [("GET", PUBLIC)],
    "^(?!api/)(?P<address>.*)$": [("GET", PUBLIC)],
    "account/leave": [("POST", ("in", 302, 302, "in", 409))],  # last, since the owner then has no bot
}


def address_of(route, world):
    numbers = {
        "submissions/": world.refused["id"],
        "versions/": 2,
        "tokens/": "TOKEN",
        "people/": world.other.number if "reset" in route else 1000,
        "announcements/": 1000,
        "challenges/": world.challenge["id"],
    }
    names = {
        "protocol/": "rules.md",
        "assets/": "server.js",
        "downloads/": "c",
        "games/": 0 if "challenges" in route else world.game,
    }
    known = {"entrants/": world.owner.home.split("/")[2], **numbers, **names}
    route = route.replace("^(?P<provider_id>openid)", "openid").replace("^(?!api/)(?P<address>.*)", "").rstrip("$")
    return "/" + re.sub(r"(\w+/)<[^>]+>", lambda found: f"{found[1]}{known.get(found[1], 'x')}", route)


def test_every_route_answers_each_role_as_it_should(world):
    assert sorted(routes()) == sorted(EXPECTED)
    world.owner.send_form(world.owner.home + "team", label="spare")
    [[spare]] = sql(world, "SELECT id FROM server_token WHERE label = 'spare'")
    bystander, found = member(world, "zed"), {}
    for route, requests in EXPECTED.items():
        address = (
            address_of(route, world).replace("TOKEN", str(spare)).replace("people/1000", f"people/{bystander.number}")
        )
        for method, _ in requests:
            statuses = []
            for visitor in (getattr(world, role) for role in ROLES):
                token = getattr(visitor, "token", None)
                if address.startswith("/api/"):  # with the cookies too, which must count for nothing
                    answer = visitor.request(method, address, headers={"Authorization": token and f"Bearer {token}"})
                    assert answer.ok or answer.json()["detail"]
                elif method == "POST":
                    answer = visitor.send_form(address, follow=False)
                else:
                    answer = visitor.get(address, allow_redirects=False)
                is_sent_away = answer.headers.get("Location", "").startswith("/account/sign-in")
                statuses.append("in" if is_sent_away else answer.status_code)
            found.setdefault(route, []).append((method, tuple(statuses)))
    for name, visitor in ("ada", world.owner), ("bob", world.other):
        world.organiser.send_form(f"/organiser/people/{visitor.number}", entrant=name)
        visitor.token = secret_on(visitor.send_form(visitor.home + "team", label=MARKUP))
    assert {route: each for route, each in found.items() if each != EXPECTED[route]} == {}


def test_no_form_works_without_its_token_or_from_another_site(world):
    for route, requests in EXPECTED.items():
        if "POST" in dict(requests) and not route.startswith("api/"):
            visitor, address = world.organiser if "organiser" in route else world.owner, address_of(route, world)
            address, signed = address.replace("TOKEN", "1"), {"csrfmiddlewaretoken": visitor.cookies["csrftoken"]}
            assert visitor.post(address).status_code == 403, route
            assert visitor.post(address, signed, headers={"Origin": "http://example.org"}).status_code == 403, route
            assert "GET" in dict(requests) or visitor.get(address).status_code in (404, 405), route


def test_an_entrant_cannot_reach_anothers_things_through_their_own_address(world):
    home, [[token]] = world.other.home, sql(world, "SELECT min(id) FROM server_token WHERE entrant = 'ada'")
    number = world.refused["id"]
    challenge = f"challenges/{world.challenge['id']}"
    pages = [f"submissions/{number}/source", f"submissions/{number}/input", f"games/{world.game}/input"]
    for rest in (*pages, challenge, f"{challenge}/games/0"):
        assert world.other.get(home + rest).status_code == 404
    for rest in (f"submissions/{number}/withdraw", "versions/2/go-back", f"{challenge}/stop"):
        assert world.other.send_form(home + rest).status_code == 404
    world.other.send_form(f"{home}tokens/{token}/revoke")
    assert sql(world, "SELECT id FROM server_token WHERE id = ?", token)


def test_a_link_works_once_and_expires(world):
    link, visitor = invitation(world, "ada"), world.server.visitor()
    assert "Join as ada" in text_of(visitor.get(link))
    late = world.server.visitor()
    late.get(link)
    assert visitor.join(link, "ada2").home == world.owner.home
    for address in (link, world.first_link):
        assert late.send_form(address, username="late", password1=PASSWORD, password2=PASSWORD).status_code == 410
    link = invitation(world, "ada")
    sql(world, "UPDATE server_link SET expires = '2020-01-01 00:00:00' WHERE id = (SELECT max(id) FROM server_link)")
    assert late.get(link).status_code == 410
    assert sql(world, "SELECT * FROM server_account WHERE username = 'late'") == []


def test_links_and_tokens_are_stored_only_as_hashes(world):
    secret = invitation(world, "ada").rpartition("/")[2]
    stored = b"".join(path.read_bytes() for path in (world.server.folder / "results").glob("server.*"))
    assert b"boss" in stored
    assert [each for each in (secret, world.owner.token, PASSWORD) if each.encode() in stored] == []


def test_a_new_password_ends_other_sessions_and_a_reset_revokes_tokens_too(world):
    first, second = member(world, "cy"), world.server.visitor()
    script = world.server.visitor(first.token)
    second.sign_in("CY")
    assert second.is_signed_in
    new = "another long phrase"
    first.send_form("/account/password", oldpassword=PASSWORD, password1=new, password2=new)
    assert (first.is_signed_in, second.is_signed_in) == (True, False)
    assert script.get("/api/v1/submissions/0").status_code == 404

    link = secret_on(world.organiser.send_form(f"/organiser/people/{first.number}/reset"))
    assert second.get(link.replace("/reset/", "/join/")).status_code == 410
    assert "too common" in text_of(second.send_form(link, new_password1="password", new_password2="password"))
    second.send_form(link, new_password1=PASSWORD, new_password2=PASSWORD)
    assert (first.is_signed_in, second.get(link).status_code) == (False, 410)
    assert script.get("/api/v1/submissions/0").status_code == 401
    second.sign_in("cy")
    assert second.is_signed_in


def test_a_revoked_token_is_refused(world):
    script = world.server.script("bob")
    assert script.get("/api/v1/submissions/0").status_code == 404
    [[number]] = sql(world, "SELECT max(id) FROM server_token")
    world.other.send_form(f"{world.other.home}tokens/{number}/revoke")
    assert script.upload(version("late")).status_code == 401


def test_a_suspended_entrant_cannot_sign_in_or_use_the_organisers_token(world):
    assert "suspended" in text_of(world.server.visitor().sign_in("eve"))
    assert world.server.script("eve").upload(version("eve")).status_code == 403


def test_suspension_and_a_reset_end_the_links_that_an_account_made(world):
    deputy = world.server.visitor().join(world.server.folder.arena("invite", "--organiser").stdout.strip(), "deputy")
    [[boss], [number]] = sql(world, "SELECT id FROM server_account WHERE is_organiser ORDER BY id")
    made = deputy.send_form(f"/organiser/people/{boss}/reset"), deputy.send_form("/organiser/people", name="friend")
    for action in ("suspend", "restore"):
        world.organiser.send_form(f"/organiser/people/{number}/{action}")
    assert not deputy.is_signed_in

    victim = member(world, "vic")
    made += (victim.send_form(victim.home + "team/invite"),)
    reset = secret_on(world.organiser.send_form(f"/organiser/people/{victim.number}/reset"))
    world.server.visitor().send_form(reset, new_password1=PASSWORD, new_password2=PASSWORD)
    assert [world.server.visitor().get(secret_on(page)).status_code for page in made] == [410] * 3


def test_guessing_a_password_is_stopped_and_does_not_lock_its_owner_out(world):
    visitor = world.server.visitor()
    answers = [text_of(visitor.sign_in("bob", f"guess {number}")) for number in range(6)]
    assert ["Too many failed" in answer for answer in answers] == [False] * 5 + [True]
    elsewhere = world.server.visitor(address="127.0.0.2")
    elsewhere.sign_in("bob")
    assert elsewhere.is_signed_in


@pytest.mark.parametrize("name", ["ADA", "greedy", "tactician", "../ada", ".history", "a\u202eb"])
def test_nobody_signs_up_under_a_name_that_is_taken_or_unusable(world, name):
    visitor = world.server.visitor()
    page = visitor.send_form("/account/sign-up", username="new", password1=PASSWORD, password2=PASSWORD, bot=name)
    assert re.search("is taken|organiser's bots|cannot name a bot", text_of(page))
    assert not visitor.is_signed_in


def test_markup_in_every_text_field_stays_text(world):
    server, boss = world.server, world.organiser
    hacker = server.visitor().join("/account/sign-up", "mallory", bot=MARKUP)
    hacker.send_form(hacker.home + "upload", files={"file": ("bot.py", version("markup"))})
    server.catch_up()
    assert MARKUP in [row["bot"] for row in server.standings()["standings"]]
    boss.send_form("/organiser/announcements", text=f"{MARKUP} [a](javascript:alert(1)) **bold**")
    boss.send_form("/organiser/jury", action="disqualify", bot=MARKUP, reason=MARKUP)
    server.catch_up()
    assert server.standings()["disqualified"]
    pages = [
        *(boss.get(f"/organiser/{page}") for page in ("", "people", "jury", "announcements", "logs")),
        *(
            boss.get(home + page)
            for home in (hacker.home, world.owner.home)
            for page in ("", "games", "team", "challenges")
        ),
        *(server.visitor().get(page) for page in ("/", "/jury.html", "/play/", "/" + MARKUP)),
        boss.send_form("/organiser/people", name=MARKUP),
        boss.send_form("/organiser/jury", action="rejudge", games=MARKUP, reason=MARKUP),
        boss.send_form("/organiser/grades", threshold=MARKUP.replace(" ", "/")),
        server.visitor().sign_in(MARKUP),
        server.visitor().get("/account/sign-in", params={"next": f'/">{MARKUP}'}),
    ]
    for page in pages:
        assert "&lt;img" in page.text, page.url
        assert "<img" not in page.text, page.url
        assert 'href="javascript' not in page.text, page.url
    assert "<strong>bold</strong>" in pages[0].text
    source = boss.get(f"{world.owner.home}submissions/{world.refused['id']}/source")
    assert source.headers["Content-Disposition"].startswith("attachment")
    assert source.headers["Content-Type"] == "application/octet-stream"


def test_the_public_sees_no_output_of_a_bot_and_no_seed(world):
    [[seed]] = world.server.folder.sql("SELECT seed FROM tournaments")
    assert "marbles" in world.owner.get(world.owner.home).text
    for address in ("/", "/api/v1/leaderboard", "/tournaments/ladder/bots/ada.html", f"/games/{world.game}.html"):
        page = world.stranger.get(address)
        assert page.ok
        assert "marbles" not in page.text
        assert seed not in page.text
    assert 'value="ada"' in world.server.visitor().join(invitation(world, "ada"), "private").get("/play/").text
    assert world.stranger.get("/", headers={"Host": "example.org"}).status_code == 400
