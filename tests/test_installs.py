"""The package as users get it, in a clean environment outside the checkout. The wheel's user follows the guides."""

import csv
import importlib.metadata
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.bots.packing import write, zipped
from tests.guides import follow
from tests.harness import ROOT, SEED, Folder, need, wait_until
from tests.server.served import Served, serving, text_of

STARTER = (ROOT / "bots/starters/python/bot.py").read_text()


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def install(folder, *arguments):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile", *arguments)
    return folder / "bin"


def packages_of(programs):
    [folder] = programs.parent.glob("lib/*/site-packages")
    return folder


def lend_packages(lender, borrower):
    """Let one environment use another's packages, which saves installing them again. Its own `arena` comes first."""
    (packages_of(borrower) / "lent.pth").write_text(str(packages_of(lender)))


def requirements_in(programs):
    [package] = importlib.metadata.distributions(name="uno-arena", path=[packages_of(programs)])
    return sorted(package.requires)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for name in ("arena", "bots", "protocol"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("pyproject.toml", "README.md", "tournaments.yaml", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
    [wheel] = folder.glob("*.whl")
    return install(folder / "env", wheel)


def test_the_guide_for_authors(from_wheel, tmp_path):
    swaps = {"mybot@HEAD": "mybot@HEAD --rounds 1"}
    swaps |= {"review mybot": "review mybot --games 2 --rounds 1"}
    printed = follow("writing-a-bot.md", tmp_path, from_wheel, **swaps, **{"random\n": "random --max-games 4\n"})
    for expected in ("mybot passed.", "stderr | started", "No difference: mybot and mybot@HEAD", "owl: accepted"):
        assert expected in printed
    assert (tmp_path / "submissions/owl/bot.py").read_text() == (tmp_path / "mybot/bot.py").read_text()


def test_the_guide_for_organisers(from_wheel, tmp_path):
    swaps = {"target: 500": "rounds: 1", "games: 100": f"games: 2\n    seed: {SEED}", "games: 400": "games: 4"}
    printed = follow("running-a-contest.md", tmp_path, from_wheel, **swaps)
    for expected in ("2 of 2 bots passed", "because late joined", "final: 4 games, their deals", "final is closed"):
        assert expected in printed
    with open(tmp_path / "contest/standings.csv") as grades:
        graded = {line["bot"] for line in csv.DictReader(grades)}
    assert graded == {"random", "greedy", "tactician", "owl", "fox", "late"}
    assert "Spring contest" in (tmp_path / "contest/site/index.html").read_text()
    assert "owl" in (tmp_path / "contest/game.html").read_text()


def test_the_guide_to_a_strong_bot(tmp_path):
    """It needs the extra `training`, so it runs where the tests do."""
    swaps = {"--games 400": "--games 2", "--games 200": "--games 2 --rounds 1", "30_000": "1500"}
    swaps |= {"review mybot": "review mybot --games 2 --rounds 1", "--write": "--write --max-games 100 --rounds 1"}
    printed = follow("strong-bots.md", tmp_path, Path(sys.executable).parent, **swaps)
    for expected in ("mybot is stronger than mybot@HEAD", "suspect  10 ->", "learner passed.", "learner is stronger"):
        assert expected in printed
    assert "Warning" not in printed


def test_a_server_offers_its_own_wheel_with_nothing_of_the_organisers(from_wheel, tmp_path):
    with serving(tmp_path / "contest") as server:
        address = re.search(r'pip install "(\S+)"', text_of(server.visitor().get("/downloads/")))[1]
        wheel = zipfile.ZipFile(io.BytesIO(server.visitor().get(address).content))
        programs = install(tmp_path / "env", "--no-deps", address)
    lend_packages(from_wheel, programs)
    assert requirements_in(programs) == requirements_in(from_wheel) != []
    assert wheel.read("arena/_examples/tournaments.yaml") != (ROOT / "tournaments.yaml").read_bytes()
    author = Folder(tmp_path, [programs / "arena"], {"PYTHONPATH": ""})
    author.arena("new", "mybot", "--template", "search")
    assert "In 2 games" in author.arena("compare", "mybot", "tactician", "--games", 2, "--rounds", 1).stdout
    author.arena("init", "own")
    author.arena("run", "own", "--dry-run")


def test_the_bot_in_the_readme(from_wheel, tmp_path):
    [bot] = re.findall("```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert len(bot.splitlines()) == 10
    (tmp_path / "owl.py").write_text(bot)
    assert "owl passed." in Folder(tmp_path, [from_wheel / "arena"]).arena("check", "owl.py").stdout


def test_real_entries_go_from_a_check_to_grades_with_no_extras(from_wheel, tmp_path):
    folder = Folder(tmp_path, [from_wheel / "arena"])
    entries = {
        "ada": {"bot.py": STARTER, "requirements.txt": "numpy\nleft-out>=2\n"},
        "bob": {"bot.py": STARTER, "pyproject.toml": '[project]\ndependencies = ["numpy<1"]\n'},
        "cy": {"bot.py": STARTER, "package.json": '{"dependencies": {"left-pad": "1"}}'},
    }
    for (name, files), lacking in zip(entries.items(), ("left-out", "numpy<1 (it has", "left-pad"), strict=True):
        write(folder / name, files)
        assert lacking in folder.arena("check", name).stdout
    write(tmp_path, {"di.zip": zipped({"di/bot.py": STARTER, "di/requirements.txt": "numpy"})})
    assert "di passed." in folder.arena("check", "di.zip").stdout
    broken = "import left_out\n" + STARTER
    write(folder / "flo", {"bot.py": broken, "requirements.txt": "left-out"})
    assert "left_out" in folder.arena("check", "flo", status=1).stdout

    names = *entries, "di", "ed", "flo"
    folder.write("class.csv", "name,id\n" + "".join(f"{name},{number}\n" for number, name in enumerate(names, 1)))
    week = {"format": "gauntlet", "against": ["greedy"], "games": 2}
    folder.contest({}, week, house=["greedy"], roster="class.csv", submissions="submissions")
    (folder / "submissions").mkdir()
    folder.arena("submit", *entries, "di.zip")
    canvas = {"ed_5_91_bot.py": STARTER, "ed_5_92_requirements.txt": "numpy", "flo_6_93_bot.py": broken}
    write(tmp_path, {"canvas.zip": zipped(canvas)})
    assert "ed: accepted" in folder.arena("submit", "canvas.zip", status=1).stdout

    folder.run()
    grades = {row["name"]: row for row in csv.DictReader(folder.arena("grades").stdout.splitlines())}
    assert [grades[name]["greedy_games"] for name in names[:-1]] == ["2"] * 5
    assert grades["flo"]["refused"] == "yes"
    folder.arena("feedback", "feedback", "--no-review")
    assert {page.stem for page in (folder / "feedback").iterdir()} == set(names)
    assert "left_out" in (folder / "feedback/flo.html").read_text()
    folder.arena("publish", "--grades")
    [published] = json.loads((folder / "site/standings.json").read_text())["tournaments"]
    assert {row["bot"] for row in published["standings"]} == {*names[:-1], "greedy"}


def test_the_wheel_serves_a_contest(from_wheel, tmp_path):
    programs = install(tmp_path / "env", "--no-deps", *from_wheel.parents[1].glob("*.whl"))
    lend_packages(Path(sys.executable).parent, programs)  # for the extra's
    server = Served(Folder(tmp_path, [programs / "arena"])).start()
    try:
        wait_until(server.healthy, pause=0.1)
        pages = "/", "/account/sign-in", "/assets/server.js", "/play/", "/downloads/c.zip", "/protocol/rules.md"
        assert [page for page in pages if not server.visitor().get(page).ok] == []
    finally:
        server.stop()


def test_from_a_git_url(source, from_wheel, tmp_path):
    need("git")
    who = "-c", "user.name=Organiser", "-c", "user.email=organiser@example.org"
    for command in (["init"], ["add", "-A"], [*who, "commit", "-m", "All"]):
        run("git", *command, cwd=source)
    programs = install(tmp_path / "env", "--no-deps", f"git+{source.as_uri()}")
    lend_packages(from_wheel, programs)
    folder = Folder(tmp_path, [programs / "arena"])
    folder.arena("init")
    template = (folder / "tournaments.yaml").read_text()
    folder.write("tournaments.yaml", re.sub(r"games: \d+", "games: 4", template).replace("target: 500", "rounds: 1"))
    for command in ("new mine", "check mine", "submit mine"):
        folder.arena(*command.split())
    folder.run()
    boards = folder.leaderboards()
    assert [len(board["standings"]) for board in boards] == [6, 6, 6]
    assert all(board["complete"] and board["games"] and not board["excluded"] for board in boards)
    assert "Install the `cluster` extra" in folder.run("--scheduler", "tcp://127.0.0.1:1", status=2).stderr
    assert "needs the extra `server`" in folder.arena("serve", status=2).stderr
