import pytest

from arena import scaffold
from arena.errors import UsageError
from arena.model.bot import Bot
from arena.model.settings import Settings
from arena.practice.check import check
from arena.uno import Rules
from tests.harness import need, policy

TOOLCHAINS = {
    "python": "sh",
    "javascript": "node",
    "java": "javac",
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
    assert "choose(" in to_edit.read_text()
    bot = Bot(language, executor.builder.snapshots.add(tmp_path / "bot"))
    result = check(bot, [Settings(name="short", rules=Rules(rounds=2))], executor)
    assert result.passed and [each.failure for each in result.findings] == [None] * 6, result
    assert result.warnings() == []


@pytest.mark.slow
def test_all_eight_play_one_tournament_and_make_the_same_choices(folder):
    """The checks above build and run them at the best level, so this takes the other."""
    need(*TOOLCHAINS.values())
    policy("confined")
    for language in TOOLCHAINS:
        scaffold.new(folder / language, language)
    folder.contest(list(TOOLCHAINS), {"seats": 8, "games": 8}).env["ARENA_SANDBOX"] = "confined"
    folder.run("--strict")
    games = folder.games()
    assert [game["faults"] for game in games] == [[]] * 8
    assert len({(game["decisions"], *game["scores"]) for game in games}) == 1  # one deal, from each seat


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
