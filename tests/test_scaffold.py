import ast
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from arena import scaffold
from arena.errors import UsageError
from arena.model.bot import Bot
from arena.model.settings import Limits, Settings
from arena.practice.check import check
from arena.protocol.lines import hello
from arena.uno import Game, Rules
from tests.harness import need, policy

TOOLCHAINS = {
    "python": "sh",
    "javascript": "node",
    "typescript": "esbuild",
    "java": "javac",
    "kotlin": "kotlinc",
    "csharp": "mcs",
    "c": "cc",
    "cpp": "c++",
    "rust": "rustc",
    "go": "go",
    "shell": "sh",
}


@pytest.mark.parametrize("language", TOOLCHAINS)
@pytest.mark.slow
def test_each_starter_passes_its_check_with_no_warning(executor, tmp_path, language):
    need(TOOLCHAINS[language])
    to_edit = scaffold.new(tmp_path / "bot", language)[0]
    assert "choose(" in to_edit.read_text().lower()
    bot = Bot(language, executor.builder.snapshots.add(tmp_path / "bot"))
    result = check(bot, [Settings(name="short", rules=Rules(rounds=2))], executor)
    assert result.passed and [each.failure for each in result.findings] == [None] * 6, result
    assert result.warnings() == []


@pytest.mark.slow
def test_all_of_them_read_their_parameter_and_make_the_same_choices(folder):
    """The checks above build and run them at the best level, so this takes the other."""
    need(*TOOLCHAINS.values())
    policy("confined")
    for language in TOOLCHAINS:
        scaffold.new(folder / language, language)
        bot_file = (folder / language / "bot.yaml").read_text()
        folder.write(
            f"{language}/bot.yaml", bot_file.replace("# parameters:\n#", "parameters:\n").replace("e: 10", "e: 3")
        )
    languages = list(TOOLCHAINS)
    tables = [
        {"name": name, "bots": bots, "seats": 6, "games": 6}
        for name, bots in (("a", languages[:6]), ("b", languages[5:]))
    ]
    folder.contest(languages, *tables).env["ARENA_SANDBOX"] = "confined"
    folder.run("--strict")
    for table in tables:
        games = folder.games("--tournament", table["name"])
        assert [game["faults"] for game in games] == [[]] * 6
        assert len({(game["decisions"], *game["scores"]) for game in games}) == 1  # one deal, from each seat
    other = json.loads(folder.arena("compare", "c", "c", "--new-args=--wild=10", "--games", 2, "--json").stdout)
    assert other["margin"] != 0


@pytest.mark.parametrize("language", ["python", "c"])
@pytest.mark.slow
def test_each_search_template_passes_its_check_under_plain_and_house_rules(executor, tmp_path, language):
    need(TOOLCHAINS[language])
    to_edit = scaffold.new(tmp_path / "bot", language, "search")[0]
    assert "choose(" in to_edit.read_text()
    bot = Bot(language, executor.builder.snapshots.add(tmp_path / "bot"))
    house = Rules(rounds=1, stacking=True, draw_until_playable=True, must_play=True, wild_draw_four="honest")
    settings = [Settings(name="plain", rules=Rules(rounds=1)), Settings(name="house", rules=house, seats=4)]
    result = check(bot, settings, executor)
    assert result.passed and not any(each.failure for each in result.findings), result


def test_the_python_search_template_needs_only_the_standard_library_of_python_3_9(tmp_path):
    files = scaffold.new(tmp_path, "python", "search")
    for file in files:
        if file.suffix == ".py":
            ast.parse(file.read_text(), feature_version=(3, 9))
    game, lines = Game(rules={"rounds": 1}), [hello(Rules(rounds=1), Limits()).decode()]
    while not game.over:
        lines += [json.dumps(game.view()) + "\n"] * (game.seat == 0)
        game.play(game.moves()[0])
    command = [sys.executable, "-E", "-S", files[0]]
    done = subprocess.run(command, input="".join(lines), capture_output=True, text=True, check=True)
    for line, reply in zip(lines, done.stdout.splitlines(), strict=True):
        assert json.loads(reply) in json.loads(line)["legal"]


def test_a_template_that_does_not_exist_is_refused_with_those_that_do(tmp_path):
    with pytest.raises(UsageError, match="Did you mean 'search'"):
        scaffold.new(tmp_path / "bot", "c", "serch")
    with pytest.raises(UsageError, match="--lang python or --lang c"):
        scaffold.new(tmp_path / "bot", "rust", "search")
    assert not (tmp_path / "bot").exists()


def test_a_new_contest_needs_only_python(tmp_path):
    scaffold.init(tmp_path)
    assert {path.name for path in (tmp_path / "bots").rglob("*.*")} == {"bot.py", "bot.yaml"}


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "bot.py").write_text("mine")
    with pytest.raises(UsageError, match=r"already has bot\.py"):
        scaffold.new(tmp_path, "python")
    scaffold.init(tmp_path)
    with pytest.raises(UsageError, match=r"already has tournaments\.yaml"):
        scaffold.init(tmp_path)
    assert (tmp_path / "bot.py").read_text() == "mine" and not (tmp_path / "bot.yaml").exists()


def test_a_language_may_be_misspelt(tmp_path):
    assert scaffold.new(tmp_path / "a", "C++")[0].name == "bot.cpp"
    with pytest.raises(UsageError, match="Did you mean 'python'"):
        scaffold.new(tmp_path / "b", "pyhton")


@pytest.mark.slow
def test_a_language_that_the_host_lacks_is_refused_by_name(executor, tmp_path, monkeypatch):
    scaffold.new(tmp_path / "bot", "kotlin")
    (tmp_path / "bot/note.md").write_text("No other test has built this.")
    monkeypatch.setattr(executor.sandbox, "policy", replace(executor.sandbox.policy, path=str(tmp_path)))
    bot = Bot("owl", executor.builder.snapshots.add(tmp_path / "bot"))
    assert "It is in Kotlin, and needs `kotlinc`" in executor.startup_check(bot, Rules(), Limits())
