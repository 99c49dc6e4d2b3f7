"""An author on Windows' own Python, under Wine. `.ci/run` sets that up with windows_python.sh, in $WINDOWS_PYTHON."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.harness import ROOT, Folder, wait_until
from tests.processes import descendants
from tests.server.play.visitor import Visitor
from tests.server.served import STARTER, serving

pytestmark = pytest.mark.timeout(600)

SHORT = "--rounds", 1
# Each of these ends by itself within a minute, whatever the harness does.
CRASHES = STARTER.replace("def choose(turn):", "def choose(turn):\n    raise SystemExit('Zoë lost her cards')")
THINKS = STARTER.replace(
    "def choose(turn):",
    "def choose(turn):\n    import time\n    end = time.time() + 60\n    while time.time() < end: pass",
)
HAS_A_CHILD = f"""import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)", "a child of the bot"], stdout=subprocess.DEVNULL)
{STARTER}"""


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """The command that starts Python, and its environment."""
    if not (place := os.environ.get("WINDOWS_PYTHON")):
        pytest.skip("WINDOWS_PYTHON is not set")
    own = tmp_path_factory.mktemp("wine")
    environment = {
        "WINEPREFIX": f"{place}/wine",
        "WINEDEBUG": "-all",
        "LANG": "C.UTF-8",
        "PYTHONPATH": f"Z:{ROOT}",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": f"Z:{own}",  # platformdirs' own way to move a user's folders
    }
    subprocess.run(["wineserver", "--persistent"], env=os.environ | environment, check=True)
    # Wine's own services must not hold the pipes of the first command.
    subprocess.run(["wine", "cmd", "/c", "exit"], env=os.environ | environment, stderr=subprocess.DEVNULL, check=True)
    yield ("wine", f"{place}/python/python.exe"), environment
    subprocess.run(["wineserver", "--kill"], env=os.environ | environment, check=True)


@pytest.fixture(scope="module")
def home(wine, tmp_path_factory):
    """A folder with a new bot, whose author has given consent."""
    python, environment = wine
    home = Folder(tmp_path_factory.mktemp("home") / "Zoë Müller's bots", (*python, "-m", "arena"), environment)
    home.path.mkdir()
    home.arena("new", "my bôt")
    home.arena("trust", "--undo")
    assert "run `arena trust`" in home.arena("check", "my bôt", status=1).stderr
    home.arena("trust")
    home.write("quick.yaml", "rules: {rounds: 1}\nlimits: {bank_ms: 3000}\ntournaments: [{name: quick}]\n")
    return home


def bots_running(home):
    """Wine's processes are not the children of whoever started them, so they are found by their folder."""
    cache = home.env["WIN_PD_OVERRIDE_LOCAL_APPDATA"].removeprefix("Z:")
    found = []
    for pid, command in descendants(1).items():
        try:
            found += [command] if Path(f"/proc/{pid}/cwd").readlink().is_relative_to(cache) else []
        except OSError:
            continue
    return found


def test_check_passes_the_starter_and_explains_a_crash_and_a_timeout(home):
    assert "my bôt passed." in home.arena("check", "my bôt", "--contest", "quick.yaml").stdout
    home.write("crashes/random.py", CRASHES)  # a name that its build must change
    said = home.arena("check", "crashes", "--contest", "quick.yaml", status=1).stdout
    assert "It exited with status 1" in said and "Zoë lost her cards" in said and "| python random_bot.py" in said
    home.write("thinks/bot.py", THINKS)
    assert "bank_ms" in home.arena("check", "thinks", "--contest", "quick.yaml", status=1).stdout
    assert bots_running(home) == []


def test_a_contest_has_the_same_games_and_hashes_as_on_linux(home, folder):
    for each in (home, folder):
        each.write("mine/bôt.py", STARTER)
        each.write("mine/dätä/notes.txt", "one\r\ntwo\x1a\n")
        each.contest(["mine"], {"games": 4, "rules": {"rounds": 2}}, house=["random", "tactician"]).run()
    assert home.games() == folder.games() != []
    ours, theirs = (
        [(row["bot"], row["hash"]) for row in each.leaderboards()[0]["standings"]] for each in (home, folder)
    )
    assert ours == theirs
    home.arena("publish")
    assert "tactician" in (home / "site/index.html").read_text()
    game = home.games("--bot", "mine")[0]["id"]
    assert (
        home.arena("ask", "mine", game, "--move", 3, "--json").stdout
        == folder.arena("ask", "mine", game, "--move", 3, "--json").stdout
    )
    home.arena("dataset", "moves.npz")

    home.write("submissions/stranger/bot.py", STARTER)
    home.contest(["mine"], submissions="submissions")
    assert "pass --no-sandbox" in home.run(status=1).stderr


def test_watch_review_compare_tune_and_play(home):
    assert "stderr | started" in home.arena("watch", "my bôt", *SHORT).stdout
    assert (
        json.loads(home.arena("review", "my bôt", "--games", 2, "--workers", 2, *SHORT, "--json").stdout)["rounds"] == 2
    )
    assert "In 4 games" in home.arena("compare", "my bôt", "random", "--games", 4, *SHORT).stdout
    home.write("tuned/bot.py", STARTER)
    home.write("tuned/bot.yaml", "parameters:\r\n  wild: {value: 10, min: 1, max: 20}\r\n")
    assert "wild" in json.loads(home.arena("tune", "tuned", "--max-games", 100, *SHORT, "--json").stdout)["parameters"]
    assert "Result" in home.arena("play", "my bôt", *SHORT, typed="1 r\n" * 2000).stdout


def test_a_table_in_the_browser(home):
    with home.start("play", "--web", "my bôt", "--port", 0) as server:
        try:
            visitor = Visitor(re.search(r"http://\S+", server.stdout.readline())[0])
            visitor.open(bots=["Your bots/my bôt"], pace="Quick")
            assert visitor.answer(visitor.question()).status == 200
            assert bots_running(home)
            visitor.leave()
            wait_until(lambda: not bots_running(home))
        finally:
            server.kill()


def test_the_training_kit(home, wine):
    script = """
from arena.training import gym_env
env = gym_env(opponents=["my bôt"], rules={"rounds": 1})
seen, _ = env.reset(seed=1)
over = False
while not over:
    seen, reward, over, _, _ = env.step(int(seen["action_mask"].argmax()))
env.close()
print("reward", reward)
"""
    home.write("train.py", script)
    assert "reward" in Folder(home.path, wine[0], home.env).arena("train.py").stdout


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_no_bot_outlives_ctrl_c_or_a_kill(home, ending, status):
    home.write("parent/bot.py", HAS_A_CHILD)
    with home.start("compare", "parent", "greedy", "--games", 100_000, "--seed", ending) as command:
        try:
            assert "games" in command.stderr.readline()
            wait_until(lambda: any("a child of the bot" in each for each in bots_running(home)))
            command.send_signal(ending)
            assert "Traceback" not in command.communicate(timeout=40)[1]
        finally:
            command.kill()
    assert command.returncode == status
    wait_until(lambda: not bots_running(home), seconds=20)


def test_submit_challenge_and_pull(home, tmp_path):
    with serving(tmp_path) as server:
        author = Folder(home.path, home.command, home.env)
        author.env["ARENA_TOKEN"] = server.folder.arena("token", "zoe").stdout.strip()
        assert "Version 1 plays in ladder" in author.arena("submit", "my bôt", "--server", server.url).stdout
        assert (
            "In 2 games" in author.arena("challenge", "my bôt", "greedy", "--games", 2, "--server", server.url).stdout
        )
        server.rated("zoe")
        author.arena("pull", "--server", server.url, "--results", "pulled")
        assert len(author.games("--results", "pulled")) == len(server.folder.games("--bot", "zoe")) + 2
