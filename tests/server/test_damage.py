"""Each stored file in turn is emptied, cut short or made unreadable, in a served contest of an ordinary user's."""

import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests import as_user
from tests.harness import ARENA, Folder, need, wait_until
from tests.server.served import LADDER, Served, paused, serving, version, write_contest

C_BOT = (Path(__file__).parents[2] / "benchmarks/bots/c/first.c").read_text()
MENDED = None
# What the product must say of each file, unless it mends it. The last of each pair is for a file that it may not read.
FILES = {
    "arena.db": ("(?i)arena.db.*restore a backup", "arena.db.*may read and write"),
    "server.db": ("server.db.*Restore a backup", "server.db.*may read and write"),
    "server.key": (MENDED, "server.key.*its permissions"),
    "server.url": (MENDED, MENDED),
    "luck.db": (MENDED, MENDED),
    "*.log": (MENDED, MENDED),
    "*lock": (MENDED, "lock.*permissions"),
    "bots/*/*": (MENDED, MENDED),
    "builds/*/*": (MENDED, MENDED),
    "builds/*/.arena-checksums": (MENDED, MENDED),
    "uploads/*/*": (MENDED, MENDED),
}
DAMAGE = {
    "emptied": lambda path: os.truncate(path, 0),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "unreadable": lambda path: path.chmod(0),
}
# Files that are mended do not hide each other's damage, so one server can try them all.
CASES = [
    pytest.param(patterns, damage, expected, id=f"{patterns[0] if expected else 'the rest'} {damage}")
    for damage in DAMAGE
    for expected in dict.fromkeys(each[damage == "unreadable"] for each in FILES.values())
    for patterns in [[name for name, each in FILES.items() if each[damage == "unreadable"] == expected]]
]


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    need("cc")
    with serving(tmp_path_factory.mktemp("intact"), bots={}) as server:
        for name, upload in (("ada", (version(1),)), ("bob", (C_BOT, "bot.c"))):
            server.script(name).hand_in(*upload)
            server.rated(name)
    server.folder.arena("leaderboard", "--luck")
    return server.folder.path


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return (*as_user.prefix(tmp_path_factory.mktemp("readable")), *ARENA) if os.geteuid() == 0 else ARENA


@pytest.fixture
def copy(intact, command):
    with tempfile.TemporaryDirectory(dir="/tmp") as top:  # $TMPDIR may be private
        folder = Folder(shutil.copytree(intact, Path(top, "contest")), command)
        folder.env = {"HOME": top, "XDG_CACHE_HOME": f"{top}/cache"}
        more = {"name": "more", "games": 2, "bots": ["ada", "bob"], "rules": {"rounds": 1}}
        write_contest(folder, LADDER, more, bots={})  # the ordinary user may not be able to read the dice
        (folder / "stderr.txt").write_text("")
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", f"{as_user.UID}:{as_user.UID}", top], check=True)
        yield folder


def execute(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_every_stored_file_is_tried(intact):
    tried = {path for pattern in FILES for path in intact.glob(f"results/{pattern}")}
    files = (path for path in intact.glob("results/**/*") if path.is_file())
    stored = {path for path in files if path.stat().st_size and not path.name.endswith("-shm")}
    assert stored <= tried


@pytest.mark.parametrize(("patterns", "damage", "expected"), CASES)
def test_damage_is_mended_or_named_and_no_entrant_is_blamed(copy, patterns, damage, expected):
    hand_ins = "SELECT entrant, number, verdict FROM hand_ins"
    before = copy.sql(hand_ins)
    for pattern in patterns:
        files = [path for path in copy.path.glob(f"results/{pattern}") if path.is_file()]
        assert files
        for path in files:
            DAMAGE[damage](path)
    if expected:
        assert re.search(expected, copy.arena("serve", "--port", 0, status=1).stderr)
        return
    server = Served(copy).start()
    try:
        standings = server.wait_for(lambda found: found["complete"], "more")
        assert all(server.visitor().get(page).ok for page in ("/", "/account/sign-in", "/healthz"))
    finally:
        server.stop()
    assert "Traceback" not in server.stderr, server.stderr
    assert [(row["games"], row["forfeits"]) for row in standings["standings"]] == [(2, 0), (2, 0)]
    assert copy.sql(hand_ins) == before
    assert copy.arena("invite", "cyd").stdout.startswith(server.url)


@pytest.mark.parametrize("value", ["x'00'", "'text'", "NULL", f"x'{'ff' * 32}'", f"x'{'47' * 32}'"])
def test_a_damaged_value_of_luck_is_worked_out_again(intact, tmp_path, value):
    folder = Folder(shutil.copytree(intact, tmp_path / "contest"))
    expected = folder.leaderboards("--luck")
    execute(folder / "results/luck.db", f"UPDATE luck SET luck = {value}")
    assert folder.leaderboards("--luck") == expected and "adjusted" in str(expected)
    assert execute(folder / "results/luck.db", f"SELECT 1 FROM luck WHERE luck IS NOT {value}")


def test_an_upload_that_is_damaged_before_its_check_waits_to_be_restored(tmp_path):
    with serving(tmp_path) as server:
        ada = server.script("ada")
        with paused(server, "checker"):
            number = ada.upload(version(1)).json()["id"]
            [file] = tmp_path.glob("results/uploads/*/*")
            file.write_text(version(1)[:100])
        wait_until(lambda: server.folder.sql("SELECT 1 FROM hand_ins WHERE retry_at IS NOT NULL"), pause=0.1)
        assert "not the bot's fault" in ada.get(f"/api/v1/submissions/{number}").json()["detail"]
        assert f"Restore {file.parent} from a backup" in server.stderr
        assert server.script("bob").hand_in(version(2))["status"] == "accepted"
        file.write_text(version(1))
        server.folder.sql("UPDATE hand_ins SET retry_at = received WHERE retry_at IS NOT NULL")  # its pause is over
        assert ada.verdict(number)["status"] == "accepted"


def test_a_token_that_cannot_be_stored_is_an_error_that_names_the_file(intact, tmp_path):
    folder = Folder(shutil.copytree(intact, tmp_path / "contest"))
    failing = "CREATE TRIGGER failing BEFORE INSERT ON server_token BEGIN SELECT zeroblob(2000000000); END"
    execute(folder / "results/server.db", failing)
    assert "Cannot use" in (said := folder.arena("token", "ada", status=1).stderr) and "server.db" in said


def test_a_read_only_contest_is_backed_up_with_the_games_in_its_journal(copy):
    killed = "import os, sqlite3, sys; (c := sqlite3.connect('results/arena.db')).executescript(sys.argv[1])"
    statement = "INSERT INTO pages VALUES ('late', 'in the journal')"
    subprocess.run(["python3", "-c", f"{killed}; os._exit(0)", statement], cwd=copy.path, check=True)
    (copy / "results/arena.db-shm").unlink()
    subprocess.run(["chmod", "-R", "a+rX,a-w", copy.path], check=True)
    copy.arena("backup", "../backup")
    assert Folder(copy / "../backup").sql("SELECT text FROM pages WHERE name = 'late'") == [("in the journal",)]


@pytest.mark.parametrize("pattern", ["server.db", "bots/*/bot.c"])
def test_no_backup_is_made_of_an_emptied_file(intact, tmp_path, pattern):
    folder = Folder(shutil.copytree(intact, tmp_path / "contest"))
    [file] = folder.path.glob(f"results/{pattern}")
    file.write_text("")
    said = folder.arena("backup", "../backup", status=1).stderr
    assert pattern.partition("*")[0] in said and "Restore" in said and os.listdir(tmp_path) == ["contest"]
