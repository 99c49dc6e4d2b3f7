"""A class with grades, an extension and embargoes: every route and published file, as each kind of visitor."""

import base64
import io
import json
import re
import zipfile
from html import unescape
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

import pytest

from arena.site.addresses import slug
from tests.server.application import Application, routes
from tests.server.served import secret_on, text_of, write_contest
from tests.tournament.seasons import QUICK as QUICK_BOT

ROSTER = """name,id,email
Ada Lovelace,s1815001,al77@example.org
Sam Park,s2002002,sp1@example.org
Sam Park,s3003003,sp2@example.org
Kim Lee,s4004004,kl9@example.org
Never Joined,s5005005,nj@example.org
"""
IDS = {"ada": "s1815001", "sam": "s2002002", "namesake": "s3003003", "kim": "s4004004", "absent": "s5005005"}
EXTENSION_YEARS = {"sam": 2201, "absent": 2202, "namesake": 2203}
DEADLINE = {"deadline": "2200-01-01 00:00 UTC"}
QUICK = {"games": 4, "rules": {"rounds": 1}}
UNKNOWN_ROUTE_PARTS = re.compile(r"<|\(\?P")


def tournaments(*extended):
    extensions = {IDS[who]: f"{EXTENSION_YEARS[who]}-03-04 05:06 UTC" for who in extended}
    return [
        QUICK | {"name": "week", "format": "gauntlet", "against": ["random"], **DEADLINE, "extensions": extensions},
        QUICK | {"name": "league", "format": "ladder", "games_per_bot": 8, **DEADLINE},
        QUICK | {"name": "cup", "format": "knockout", "bots": {"from": "league", "top": 4}, "embargo": True},
        QUICK | {"name": "unseen", "embargo": True},
        QUICK | {"name": "after", "bots": {"from": "unseen", "top": 2}},
    ]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    path = tmp_path_factory.mktemp("class")
    (path / "class.csv").write_text(ROSTER)
    kim = path / "submissions" / IDS["kim"]  # a folder that is named by an id, with an address in its credits
    kim.mkdir(parents=True)
    (kim / "bot.sh").write_text(f"{QUICK_BOT}# kim")
    (kim / "bot.yaml").write_text("author: Kim <kl9@example.org>\n")
    server = Application(path, tournaments("sam", "absent"), roster="class.csv")
    folder = server.folder
    visitors = {"stranger": server.visitor(), "organiser": server.visitor().join(server.first_link, "boss")}
    visitors["organiser"].send_form("/organiser/announcements", text="Room 101 at noon")
    for who in ("ada", "sam", "namesake"):
        member = visitors[who] = server.visitor().join(folder.arena("invite", IDS[who]).stdout.strip(), who)
        visitors[f"{who} by token"] = server.visitor(secret_on(member.send_form(member.home + "team", label="x")))
        assert visitors[f"{who} by token"].upload(f"{QUICK_BOT}# {who}", "bot.sh").ok
    server.catch_up()
    folder.arena("freeze", "--tournament", "week")
    folder.arena("freeze", "--tournament", "league")
    write_contest(folder, *tournaments(*EXTENSION_YEARS), roster="class.csv")
    folder.run()
    assert folder.sql("SELECT 1 FROM jury_log WHERE action = 'extension'")  # where one that is granted late is noted
    game = folder.games("--tournament", "unseen")[0]["id"]
    folder.arena("rejudge", game, "--reason", f"Asked for by {IDS['ada']}, after an upset")
    folder.arena("disqualify", "greedy", "--tournament", "league", "--reason", "Write to al77@example.org")
    folder.run()
    folder.arena("release", "--tournament", "cup", "--round", 1)
    server.catch_up()
    assert "as far as round 1" in visitors["ada"].get("/").text
    bots = {row["id"]: row["bot"] for row in grades_of(folder)}
    return SimpleNamespace(
        server=server,
        folder=folder,
        visitors=visitors,
        games=folder.games("--all"),
        bots={who: bots[id] for who, id in IDS.items()},
    )


@pytest.fixture(scope="module", params=["default", "public"])
def world(request, course):
    """The course, on a server that shows results to members only, as it does by default, or to everyone."""
    is_public = request.param == "public"
    section = {"visibility": "public"} if is_public else {}
    write_contest(course.folder, *tournaments(*EXTENSION_YEARS), roster="class.csv", server=section)
    course.server.catch_up()
    return SimpleNamespace(**vars(course), is_public=is_public)


def grades_of(folder):
    header, *lines = folder.arena("grades", "--tournament", "week").stdout.splitlines()
    return [dict(zip(header.split(","), line.split(","), strict=True)) for line in lines]


def is_embargoed(game):
    return game["tournament"] in ("unseen", "after") or game.get("knockout_round", 0) > 1


def addresses_to_try(world):
    """Every route with no parameter, and each that has one with every value that could lead to something."""
    homes = [visitor.home for visitor in world.visitors.values() if "entrants" in getattr(visitor, "home", "")]
    names = ["week", "league", "cup", "unseen", "after"]
    bots = [*world.bots.values(), *(f"entrant-{number}" for number in range(1, 9)), "random"]
    games = {(game["tournament"], game["match"]): game["id"] for game in world.games}.values()
    found = {f"/{route}" for route in routes() if not UNKNOWN_ROUTE_PARTS.search(route)} | {"/", "/?public"}
    found |= {f"/api/v1/submissions/{number}{end}" for number in range(1, 5) for end in ("", "/source")}
    found |= {f"/games/{game}.html" for game in games}
    for name in names:
        found |= {f"/api/v1/leaderboard?tournament={name}", *(f"{home}games?tournament={name}" for home in homes)}
        found |= {f"/tournaments/{name}/bots/{slug(bot)}{end}" for bot in bots for end in (".html", "/games/1.html")}
    unseen = {f"/games/{game['id']}.html" for game in world.games if is_embargoed(game)}
    found |= {f"/review{page}" for page in sorted(unseen)[:5]}
    return found | {f"{home}games/{game}/input" for home in homes for game in games} | {*homes}


def walk(world, visitor):
    """All that a visitor can get, by address, from those addresses and every link but to a replay or a review."""
    pages, tried = {}, set()
    waiting = addresses_to_try(world)
    while waiting:
        tried.add(address := waiting.pop())
        answer = visitor.get(address, allow_redirects=False)
        assert answer.status_code < 500, address
        if answer.status_code == 200 and not address.startswith(("/assets/", "/protocol/")):
            pages[address] = unescape(readable(answer.content))
            links = (urlsplit(urljoin(address, unescape(link))) for link in re.findall('href="([^"#]+)', answer.text))
            paths = {link.path for link in links if not (link.scheme or link.path.startswith(("/games/", "/review/")))}
            waiting |= {path for path in paths if not path.endswith(".zip")} - tried
    return pages


def readable(data):
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        data = b"".join(map(archive.read, archive.namelist()))
    return data.decode(errors="replace")


def leaks(world, pages, who=None):
    """Each kind of thing in these pages that is not this person's to see, with an address that has it."""
    own_bot = world.bots.get(who)
    lines = [line.split(",") for line in ROSTER.splitlines()[1:]]
    secrets = {
        "id": [id for _, id, _ in lines if id != IDS.get(who)],
        "address": [email for _, id, email in lines if id != IDS.get(who)],
        "extension": [f"{year}-03" for owner, year in EXTENSION_YEARS.items() if owner != who],
        "embargoed game": {game["match"] for game in world.games if is_embargoed(game)} | {"after an upset"},
        "graded game": {
            game["match"] for game in world.games if game["tournament"] == "week" and own_bot not in game["bots"]
        },
        "winner": ["Won the final", " has won <a"],
    }
    found = {}
    for address, text in pages.items():
        found |= {kind: address for kind, words in secrets.items() if any(word in address + text for word in words)}
        if text.startswith('{\n "tournaments"'):
            found |= dict.fromkeys(leaks_in_standings(json.loads(text)["tournaments"], who), address)
    graded = [address for address in pages if re.search("tournaments/week/bots/[^/]*html", address)]
    embargoed = [
        address
        for address, text in pages.items()
        if re.search("/(unseen|after)/bots/", address) and "win" in text.partition('name="description"')[2][:80]
    ]
    found |= {"grade": graded[-1]} if len(graded) > bool(own_bot) else {}
    return found | ({"embargoed result": embargoed[0]} if embargoed else {})


def leaks_in_standings(tournaments, who):
    for each in tournaments:
        rows = each["standings"]
        if each["name"] == "week" and (len(rows) > bool(who) or each["close_calls"] or each["excluded"]):
            yield "grade"
        if len(each["extensions"]) > (who in ("sam", "namesake")):
            yield "extension"
        if each["name"] == "unseen" and (each["games"] or each["went_through"]["after"]):
            yield "embargoed result"
        if each["name"] == "after" and rows:
            yield "embargoed result"
        if each["name"] == "cup" and (each["winner"] or each["bracket"][-1]["matches"][0]["through"]):
            yield "winner"


@pytest.mark.parametrize("kind", ["stranger", "ada", "sam", "namesake", "ada by token", "sam by token"])
def test_no_visitor_finds_an_embargoed_result_or_anothers_grade_extension_id_or_address(world, kind):
    who = kind.removesuffix(" by token") if kind != "stranger" else None
    pages = walk(world, world.visitors[kind])
    assert leaks(world, pages, who) == {}
    everything = " ".join(pages.values())
    if who or world.is_public:
        assert all(text in everything for text in ("Kim Lee", "Sam Park #", "Room 101", "Semi-finals"))
        [week] = json.loads(pages["/api/v1/leaderboard?tournament=week"])["tournaments"]
        assert [row["games"] for row in week["standings"]] == [4] * bool(who)
        assert len(week["extensions"]) == (who in ("sam", "namesake"))
    else:
        assert not re.search("Lovelace|Park|Kim Lee|Never Joined|Room 101", everything)
        assert not [address for address in pages if address.startswith(("/api/", "/games/", "/tournaments/"))]


def test_the_same_walk_finds_all_of_those_for_the_organiser(world):
    found = leaks(world, walk(world, world.visitors["organiser"]))
    assert found.keys() >= {"id", "extension", "embargoed game", "embargoed result", "grade", "winner"}
    assert "Won the final" not in world.visitors["organiser"].get("/tournaments/cup/?public").text


def test_a_stranger_is_asked_to_sign_in_or_for_a_token(world):
    stranger, revoked = world.visitors["stranger"], world.server.visitor("no such token")
    answers = [visitor.get(address) for visitor in (stranger, revoked) for address in ("/", "/api/v1/leaderboard")]
    expected = [200] * 4 if world.is_public else [200, 401, 401, 401]
    assert "<input" not in text_of(answers[0])
    assert ([answer.status_code for answer in answers], "sign-in" in answers[0].url) == (expected, not world.is_public)


@pytest.mark.parametrize("flags", [[], ["--gauntlet-games", "--show-stderr"]])
def test_nor_does_a_published_file_have_any(world, flags):
    assert "they are a class's grades" in world.folder.arena("publish", *flags).stderr
    files = (file for file in (world.folder / "site").rglob("*") if file.is_file() and "assets" not in file.parts)
    pages = {str(file): unescape(file.read_text()) for file in files}
    assert leaks(world, pages) == {} and "Sam Park #" in " ".join(pages.values())
    world.folder.arena("publish", "--grades")
    assert "Kim Lee" in (world.folder / "site/tournaments/week/standings.csv").read_text()


def test_nor_does_anyones_feedback(course):
    course.folder.arena("feedback", "pages")
    for who in ("ada", "sam", "kim"):
        page = (course.folder / "pages" / f"{course.bots[who]}.html").read_text()
        replays = [base64.b64decode(data).decode() for data in re.findall('base64,([^"]+)', page)]
        assert leaks(course, dict(zip("abcd", [page, *replays], strict=False)), who) == {}
        assert "Under embargo" in page


def test_a_namesake_and_the_organiser_are_told_the_same_public_label_and_commands_take_it(world):
    for who in ("sam", "namesake"):
        member = world.visitors[who]
        label = re.search(r"Others see this bot as (Sam Park #\d+)", text_of(member.get(member.home)))[1]
        people = text_of(world.visitors["organiser"].get("/organiser/people"))
        assert f"({IDS[who]}) 1 hand-in, shown as {label}" in people
        assert IDS[who] in world.folder.arena("history", label).stdout
