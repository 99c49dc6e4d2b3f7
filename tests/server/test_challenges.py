"""Challenges, and pulling games. One server serves most of these tests."""

import json
import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from arena.intake import pull
from arena.intake.remote import RemoteServer
from arena.store import open_for_writing
from tests.harness import Folder, wait_until
from tests.server.served import BROKEN, LADDER, STARTER, paused, serving, text_of, version

SECRET = "my secret plan"
CRASHER = f"""
import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "turn":
        sys.exit({SECRET!r})
    if "legal" in message:
        print(json.dumps(message["legal"][0]), flush=True)
"""
ROUND = {"rules": {"rounds": 1}}
TOURNAMENTS = [
    LADDER,
    {"name": "exam", "format": "gauntlet", "against": ["greedy"], "games": 2, **ROUND},
    {"name": "hidden", "games": 2, "embargo": True, **ROUND},
]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    path = tmp_path_factory.mktemp("contest")
    Folder(path).write("submissions/crasher/bot.py", CRASHER)
    with serving(path, tournaments=TOURNAMENTS, server={"signup": "open"}) as server:
        ada, bob = server.script("ada"), server.script("bob")
        for script, mark in (ada, "ada"), (bob, SECRET):
            script.hand_in(version(mark))
        for name in ("ada", "bob", "crasher"):
            server.rated(name)
        wait_until(lambda: all(each["complete"] for each in server.folder.leaderboards()), pause=0.5)
        yield SimpleNamespace(server=server, ada=ada, bob=bob)


@pytest.fixture
def author(world, folder):
    """Ada's own machine."""
    folder.env["ARENA_TOKEN"] = world.ada.headers["Authorization"].split()[1]
    folder.write("mybot/bot.py", version("untried"))
    return folder


def test_a_challenge_plays_files_that_were_never_handed_in_and_changes_no_result(world, author):
    server = world.server
    before = server.folder.stored(), server.folder.arena("history", "ada").stdout
    words = "challenge", "mybot", "BOB", "--server", server.url, "--games", 6
    result = json.loads(author.arena(*words, "--json").stdout)
    local = json.loads(author.arena("compare", "mybot", "random", "--games", 2, "--rounds", 1, "--json").stdout)
    assert result["games"] == 6 and result.keys() - local.keys() == {"challenge"}
    assert re.search(r"In 6 games, ada won [\d.]+%", author.arena(*words).stdout)
    assert (server.folder.stored(), server.folder.arena("history", "ada").stdout) == before

    author.arena("pull", "--server", server.url)
    names = [f"challenge {result['challenge'] + step}" for step in (0, 1)]
    first, second = ({game["deal"] for game in author.games("--tournament", name)} for name in names)
    assert len(first) == 3 and first.isdisjoint(second)
    wait_until(lambda: not any(b"untried" in file.read_bytes() for file in (server.folder / "results").rglob("bot.py")))


def test_a_challenge_shows_its_own_stderr_and_faults_and_none_of_the_rivals(world):
    # Not against the crasher, which may end the first game before the challenger's first move.
    assert "started" in world.ada.challenge(STARTER, "bob")["stderr"]
    found = world.ada.challenge(STARTER, "crasher")
    assert (found["status"], found["result"]["games"]) == ("done", 4)
    assert "It stopped running." in found["report"]
    assert SECRET not in json.dumps(found)
    own = world.bob.challenge(CRASHER, "random")
    assert SECRET in own["report"]
    assert own["detail"].startswith("Your bot broke in") and "Your bot broke" not in found["detail"]
    broken = world.bob.challenge(BROKEN, "random")
    assert (broken["status"], broken["result"]) == ("refused", None)
    assert "I lost my marbles" in broken["detail"] + broken["report"]
    sent = world.bob.post("/api/v1/challenges", {"rival": "random"}, files={"file": ("bot.zip", b"PK\3\4 cut off")})
    unreadable = world.bob.outcome(sent.json()["id"])
    assert unreadable["status"] == "refused" and "archive is damaged" in unreadable["detail"]


@pytest.mark.parametrize(
    ("rival", "games", "said"),
    [("bobb", 4, "Did you mean 'bob'"), ("bob", 1, "from 2 to 2,000 games"), ("bob", "many", "from 2 to 2,000 games")],
)
def test_a_challenge_that_cannot_be_played_says_why(world, rival, games, said):
    assert said in world.ada.ask_to_challenge(STARTER, rival, games).json()["detail"]


def test_only_so_many_challenges_wait_and_they_are_played_later(world):
    script = world.server.script("eager")
    with paused(world.server, "runner"):
        answers = [script.ask_to_challenge(STARTER, "random", 2) for _ in range(4)]
    assert [each.status_code for each in answers] == [202, 202, 202, 429]
    assert [script.outcome(each.json()["id"])["played"] for each in answers[:3]] == [2, 2, 2]


def test_a_challenge_gives_way_to_rated_games_and_keeps_its_result_if_it_is_stopped(tmp_path):
    with serving(tmp_path) as server:
        script = server.script("ada")
        page = server.visitor().join(server.folder.arena("invite", "ada").stdout.strip(), "ada")
        slow = STARTER.replace("def choose(turn):", "def choose(turn):\n    __import__('time').sleep(0.005)")
        number = script.ask_to_challenge(slow, "random", 2000).json()["id"]
        wait_until(lambda: script.get(f"/api/v1/challenges/{number}").json()["played"] > 10, pause=0.2)
        server.script("bob").hand_in(slow)
        server.wait_for(lambda found: any(row["bot"] == "bob" and row["games"] for row in found["standings"]))
        page.send_form(f"{page.home}challenges/{number}/stop")
        found = script.outcome(number)
        assert found["status"] == "stopped" and 0 < found["result"]["games"] == found["played"] < 2000


def test_pulled_games_are_the_servers_and_every_command_reads_them(world, author):
    server = world.server
    assert re.match(r"Fetched \d+ new games", author.arena("pull", "--server", server.url).stdout)
    assert author.arena("pull", "--server", server.url).stdout.startswith("Fetched 0 new games")
    theirs = server.folder.games("--bot", "ada", "--tournament", "ladder")
    ours = author.games("--tournament", "ladder")
    assert [(game["id"], game["scores"]) for game in ours] == [(game["id"], game["scores"]) for game in theirs] != []
    game = next(each for each in ours if "crasher" not in each["bots"])["id"]
    assert author.arena("replay", game).stdout == server.folder.arena("replay", game).stdout
    assert "Move 2" in author.arena("ask", "mybot", game, "--move", 2).stdout
    author.arena("dataset", "--tournament", "ladder", "moves.jsonl")
    assert (author / "moves.jsonl").read_text().count("\n") > len(ours)
    review = author.arena("review", "ada", "--results", "results", "--tournament", "ladder", "--games", 2, "--json")
    assert json.loads(review.stdout)["games"] == 2


def test_a_pull_has_no_deal_to_come_no_embargoed_game_and_nothing_of_a_rivals(world, author):
    server = world.server
    author.arena("pull", "--server", server.url, "--bot", "crasher", "--bot", "bob")
    assert [name for (name,) in author.sql("SELECT name FROM tournaments")] == ["ladder"]
    assert any(game["faults"] for game in author.games())
    stored = b"".join(file.read_bytes() for file in (author / "results").rglob("*") if file.is_file())
    seeds = [seed for (seed,) in server.folder.sql("SELECT seed FROM tournaments")]
    assert [text for text in (SECRET, *seeds) if text.encode() in stored] == []

    for name in ("exam", "hidden"):
        match = server.folder.games("--tournament", name, "--bot", "ada")[0]["id"].partition("-")[0]
        for claimed in (name, "ladder"):
            answer = world.ada.get("/api/v1/games", params={"tournament": claimed, "matches": f"{match}:0"})
            assert not answer.json().get("games")
    own = world.bob.challenge(STARTER, "random")["id"]
    [listed] = [
        each for each in world.bob.get("/api/v1/matches").json()["tournaments"] if each["name"].endswith(f" {own}")
    ]
    wanted = {"tournament": listed["name"], "matches": f"{listed['matches'][0]['id']}:0"}
    assert [script.get("/api/v1/games", params=wanted).status_code for script in (world.bob, world.ada)] == [200, 404]


def test_an_interrupted_pull_goes_on(world, author, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pull, "MOST_MATCHES", 1)
    server = RemoteServer(world.server.url, author.env["ARENA_TOKEN"], insecure=False)
    with open_for_writing(author / "results", for_games=True) as store, pytest.raises(KeyboardInterrupt):
        pull.pull(store, server, server.matches(["bob"]), interrupt)
    before = len(author.games())
    total = len(world.server.folder.games("--bot", "bob", "--tournament", "ladder"))
    assert 0 < before < total
    said = author.arena("pull", "--server", world.server.url, "--bot", "bob").stdout
    assert said.startswith(f"Fetched {total - before} new game") and len(author.games()) == total


def test_a_pull_leaves_other_results_alone(world, author):
    author.contest({}, {"name": "mine", "games": 2}, house=["random", "greedy"]).run("--no-sandbox")
    assert "Name another folder" in author.arena("pull", "--server", world.server.url, status=2).stderr


def test_a_deal_is_withheld_until_it_has_been_played_from_every_seat(world):
    [listed] = [each for each in world.bob.get("/api/v1/matches").json()["tournaments"] if each["name"] == "ladder"]
    match = listed["matches"][0]["id"]
    wanted = {"tournament": "ladder", "matches": f"{match}:0"}
    assert world.bob.get("/api/v1/games", params=wanted).json()["games"]
    number = int.from_bytes(bytes.fromhex(match), signed=True)
    with paused(world.server, "runner"), closing(sqlite3.connect(world.server.folder / "results/arena.db")) as database:
        with database:
            database.execute("DELETE FROM games WHERE match = ? AND number = 1", (number,))
        assert world.bob.get("/api/v1/games", params=wanted).json()["games"] == []


def test_a_challenge_ends_at_its_quota_and_the_organiser_can_turn_them_off(tmp_path):
    slow = STARTER.replace("def choose(turn):", "def choose(turn):\n    __import__('time').sleep(0.02)")
    assert slow != STARTER
    with serving(tmp_path, server={"challenge_minutes": 0.1}) as server:
        script = server.script("ada")
        found = script.challenge(slow, "random", games=2000)
        assert found["status"] == "stopped" and "used up their time" in found["detail"]
        assert found["played"] < 2000 and found["seconds_left"] == 0
        refused = script.ask_to_challenge(STARTER, "random", 2)
        assert refused.status_code == 429 and int(refused.headers["Retry-After"]) > 80_000
        assert server.script("bob").challenge(STARTER, "random")["status"] == "done"

        file = tmp_path / "tournaments.yaml"
        file.write_text(file.read_text().replace('minutes": 0.1', 'minutes": 0'))
        wait_until(lambda: script.ask_to_challenge(STARTER, "random", 2).status_code == 403, pause=0.2)
        assert "turned challenges off" in script.ask_to_challenge(STARTER, "random", 2).text
        page = server.visitor().join(server.folder.arena("invite", "ada").stdout.strip(), "ada")
        assert "Try" not in text_of(page.get(page.home + "editor")).partition("Hand it in")[0]
