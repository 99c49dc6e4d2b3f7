import json
import os
import re
import sys
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from arena.errors import UsageError
from arena.model.bot import BotSource
from arena.model.settings import Limits, Qualifiers, Settings
from arena.tournament.file import json_schema, load
from arena.uno.rules import Rules

DOCS = Path(__file__).parents[3] / "docs"
BOTS = "bots: {a: bots/a, b: bots/b, c: bots/c}\n"
LEAGUE = "tournaments: [{name: league}]\n"


@pytest.fixture
def contest(tmp_path):
    for folder in ("bots/a", "bots/b", "bots/c", "handed in"):
        (tmp_path / folder).mkdir(parents=True)

    def contest(text, *files, **options):
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch(0o755)
        (tmp_path / "tournaments.yaml").write_text(text, encoding="utf-8")
        return load(tmp_path / "tournaments.yaml", **options)

    return contest


def test_the_manuals_example(contest, tmp_path):
    text = re.search(r"```yaml\n(.*?)```", (DOCS / "tournament-file.md").read_text("utf-8"), re.DOTALL)[1]
    found = contest(
        text, "bots/random/bot.py", "bots/mine/main.py", "submissions/ada.zip", "models/a", "env/bin/python"
    )
    assert found.bots == {
        "random": BotSource("random", tmp_path / "bots/random"),
        "deep": BotSource("deep", tmp_path / "bots/mine", ("python3", "main.py", "--depth", "3"), ("make",)),
        "ada": BotSource("ada", tmp_path / "submissions/ada.zip"),
    }
    shared = {"rules": Rules(stacking=True), "limits": Limits(move_ms=20)}
    assert found.tournaments == (
        Settings(name="open", format="swiss", bots=("random", "deep", "ada"), swiss_rounds=5, **shared),
        Settings(
            name="final",
            bots=Qualifiers(source="open", top=3),
            seats=3,
            games=1002,
            **shared | {"rules": Rules(stacking=True, target=200)},
        ),
        Settings(name="grading", format="gauntlet", bots=("deep", "ada"), against=("random",), seats=4, **shared),
    )
    assert (found.python, found.read) == (tmp_path / "env/bin/python", (tmp_path / "models",))
    assert (found.labels, found.seeds, found.warnings) == ({"deep": "Team Owl"}, {}, ())
    jsonschema.validate(YAML(typ="safe").load(text), json_schema())


def test_the_published_schema_is_current():
    assert json.loads((DOCS / "tournaments.schema.json").read_text("utf-8")) == json_schema()


def test_the_schema_rejects_a_misspelt_key():
    with pytest.raises(jsonschema.ValidationError, match="seets"):
        jsonschema.validate({"tournaments": [{"name": 2026, "seets": 2}]}, json_schema())


def test_names_that_look_like_other_things(contest):
    found = contest(
        "bots: {007: bots/a, 1.10: bots/b, no: bots/c, Zoe\u0301 & co/2: bots/a}\n"
        "tournaments: [{name: 2026, bots: [007, 1.10, no, Zoé & co/2], seed: 007}]"
    )
    assert found.tournaments[0].bots == ("007", "1.10", "no", "Zoé & co/2")
    assert found.seeds == {"2026": "007"}


def test_a_quoted_path_and_seed_keep_their_spaces(contest, tmp_path):
    text = 'bots: {a: "山田\u3000太郎", b: bots/b}\ntournaments: [{name: x, seed: "\xa0a\tb\u3000"}]'
    found = contest(text, "山田\u3000太郎/bot.py")
    assert (found.bots["a"].path, found.seeds) == (tmp_path / "山田\u3000太郎", {"x": "\xa0a\tb\u3000"})


def test_the_files_spellings_stay_out_of_the_public_models(contest):
    (found,) = contest(BOTS + LEAGUE + "rules: {Stacking: on}\nlimits:\n  Move-MS: 1,000").tournaments
    assert (found.rules, found.limits) == (Rules(stacking=True), Limits(move_ms=1000))
    with pytest.raises(ValueError, match="move_ms"):
        Limits(move_ms="1,000")


def test_a_list_of_paths_from_another_folder(contest, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "bots"))
    listed = "bots:\n- bots\\a\\\n- ~/b\n- bots/Zoé 2.tar.gz\n- {path: bots/../bots/c, name: see, run: [./x, 1]}\n"
    contest(listed + LEAGUE, "bots/Zoe\u0301 2.tar.gz")
    monkeypatch.chdir(tmp_path / "bots/a")
    found = load(Path("../.."))
    assert found.file == tmp_path / "tournaments.yaml"
    assert list(found.bots.values()) == [
        BotSource("a", tmp_path / "bots/a"),
        BotSource("b", tmp_path / "bots/b"),
        BotSource("Zoé 2", tmp_path / "bots/Zoe\u0301 2.tar.gz"),
        BotSource("see", tmp_path / "bots/c", ("./x", "1")),
    ]


def test_a_virtual_environments_interpreter_is_not_resolved(contest, tmp_path):
    (tmp_path / "python").symlink_to(sys.executable)
    assert contest(BOTS + LEAGUE + "sandbox: {python: ./python}").python == tmp_path / "python"


def test_a_tournament_can_undo_a_shared_rule(contest):
    found = contest(BOTS + "rules: {rounds: 3}\ntournaments: [{name: x}, {name: y, bots: all, rules: {rounds: ~}}]")
    assert [(each.rules.rounds, len(each.bots)) for each in found.tournaments] == [(3, 3), (None, 3)]


def test_a_bot_may_be_named_all(contest):
    text = (
        "bots: {all: bots/a, b: bots/b, c: bots/c}\ntournaments: [{name: x, format: gauntlet, bots: all, against: b}]"
    )
    assert contest(text).tournaments[0].bots == ("all",)


def test_a_gauntlets_opponents_can_qualify(contest):
    text = "tournaments: [{name: x, format: gauntlet, against: a}, {name: y, bots: {from: x, top: 3}, seats: 3}]"
    assert contest(BOTS + text).warnings == ()


def test_all_mistakes_come_at_once_and_none_echoes(contest, tmp_path):
    with pytest.raises(UsageError) as caught:
        contest(
            "bots:\n  a: bots/a\n  b: bot/b\n  c: {path: bots/c, run: make && ./c}\n"
            "tournaments:\n- name: x\n  format: swis\n  swiss_rounds: 3\n  seats: 11\n  bots: [a, b, cc]\n"
            "- name: y\n  bots: {from: x, top: many}\n"
        )
    assert str(caught.value).replace(str(tmp_path), "").replace("/tournaments.yaml:", "").split("\n") == [
        "3: b: there is no 'bot' in . Did you mean 'bots'?",
        "4: run: '&&' needs a shell, and commands run without one. Write: sh -c 'make && ./c'",
        "7: format: 'swis' is not known. Did you mean 'swiss'?",
        "9: seats: it must be at most 10. Lower it.",
        "10: bots: there is no bot named 'cc'. Did you mean 'c'?",
        "12: top: 'many' is not a whole number. Write digits alone, with no unit.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOTS, "tournaments: this is missing"),
        (BOTS + "tournaments: []", "tournaments: it is empty"),
        (BOTS + "tournaments: [league]", "found 'league'. Write lines of 'key: value'"),
        (LEAGUE, "0 bots cannot fill 2 seats"),
        ("bots: {a: , b: bots/b}\n" + LEAGUE, "a: it is empty"),
        ("bots: {a: {run: x}, b: bots/b}\n" + LEAGUE, "path: this is missing"),
        ("bots: [bots/a, bots/b, {path: bots/c, name: A}]\n" + LEAGUE, "already named 'a'"),
        ('bots: {a: "bots\\random", b: bots/b}\n' + LEAGUE, "control character"),
        ('bots: {"\\e[2J": bots/a, b: bots/b, c: bots/c}\n' + LEAGUE, r"'\\x1b\[2J' holds"),
        (f"bots: {{a: bots/{'a' * 500}, b: bots/b}}\n" + LEAGUE, "there is no 'aaa"),
        (f"bots: {{a: {'a/' * 501}, b: bots/b}}\n" + LEAGUE, "over 1,000 characters"),
        ("bots: {a: {path: bots/a, run: [x, {y: z}]}, b: bots/b}\n" + LEAGUE, "run: found keys"),
        ('bots: {a: "bots\\tom", b: bots/b}\n' + LEAGUE, "is a tab. Write paths with '/'"),
        ("submissions: gone\n" + LEAGUE, "there is no 'gone'"),
        ("submissions: .\n" + LEAGUE, "their own folder"),
        ("submissions: tournaments.yaml\n" + LEAGUE, "Not a directory"),
        (BOTS + LEAGUE + "sandbox: {python: bots}", "is not a program"),
        (BOTS + LEAGUE + "sandbox: {read: models}", "there is no 'models'"),
        (BOTS + LEAGUE + "rules: {target: 100001}", "at most 100,000"),
        (BOTS + LEAGUE + "seed: 1", "belongs under 'tournaments'"),
        *(
            (f"{BOTS}tournaments: [{{name: first}}, {{{keys}}}]", message)
            for keys, message in [
                ("name: First", "also named"),
                (f"name: {'x' * 101}", "at most 100 characters"),
                ("name: x, seats: 4", "3 bots cannot fill 4 seats"),
                ("name: x, games: 1e9", "at most 100,000,000"),
                ("name: x, bots: []", "the list is empty"),
                ("name: x, bots: [a, b, a]", "listed twice"),
                ("name: x, bots: 'a, b'", "in brackets"),
                ("name: x, bots: {from: x, top: 2}", "no earlier tournament is named 'x'"),
                ("name: x, bots: {from: first, top: 1}", "1 bot cannot fill"),
                ("name: x, bots: {from: first, top: 8}, seats: 4", "3 bots cannot fill"),
                ("name: x, swiss_rounds: 3", "write 'format: swiss'"),
                ("name: x, rank_by: points", "write 'format: swiss'"),
                ("name: x, against: a", "write 'format: gauntlet'"),
                ("name: x, format: gauntlet", "needs opponents"),
                ("name: x, format: gauntlet, against: [a, b, c]", "no other bot is left"),
                ("name: x, target: 100", "belongs under 'rules'"),
            ]
        ),
    ],
    ids=lambda value: value[-40:],
)
def test_each_mistake_is_reported_once(contest, text, message):
    with pytest.raises(UsageError, match=rf"tournaments.yaml:\d+: .*{message}") as caught:
        contest(text)
    assert "\n" not in str(caught.value)


def test_a_missing_file(tmp_path):
    (tmp_path / "tournaments.yml").touch()
    with pytest.raises(UsageError, match=r"Did you mean 'tournaments\.yml'"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("tournaments: [{name: x, seed: 42}]", "could guess a seed"),
        (LEAGUE + "names: {aa: Owl}", "no bot named 'aa'. Did you mean 'a'"),
        ("tournaments: [{name: x, rules: {rounds: 2, target: 9}}]", "'target' has no effect"),
        ("tournaments: [{name: x}, {name: y, bots: {from: x, top: 8}}]", "only 3 bots"),
    ],
)
def test_warnings(contest, text, warning):
    (found,) = contest(BOTS + text).warnings
    assert warning in found


def test_odd_submissions_do_not_stop_the_contest(contest, tmp_path):
    (tmp_path / "handed in/spy").symlink_to(tmp_path / "bots/a")
    names = ["a.py", "d.py", "Eve.zip", "eve.zip", "eve.tar.gz", "red\x1b\n.py", os.fsdecode(b"Zo\xe9.c"), "notes.txt"]
    found = contest(
        "bots: {a: bots/a, d: {path: handed in/d.py, run: python3 d.py -x}}\nsubmissions: handed in\n" + LEAGUE,
        *(f"handed in/{name}" for name in names),
    )
    assert set(found.bots) == {"a", "a (2)", "d", "Eve.zip", "eve.zip (2)", "eve.tar.gz", "red\\x1b", "Zoé"}
    assert found.bots["d"].run == ("python3", "d.py", "-x")
    assert len(found.warnings) == 5


def test_an_author_needs_none_of_the_bots(contest):
    text = "bots: {a: gone}\nsubmissions: later\nsandbox: {python: env/python, read: [x]}\nlimits: {move_ms: 7}\n"
    found = contest(text + "tournaments: [{name: x, format: gauntlet, against: [ref]}]", need_bots=False)
    assert (found.tournaments[0].limits.move_ms, found.python, found.read, len(found.warnings)) == (7, None, (), 2)


def test_the_limit_on_bots_is_above_real_use(contest):
    def text(size):
        return "tournaments: [{name: x, games: 10000000}]\nbots:\n" + "".join(f"  b{n}: bots/a\n" for n in range(size))

    (found,) = contest(text(1000)).tournaments
    assert (len(found.bots), found.games) == (1000, 10_000_000)
    with pytest.raises(UsageError, match="2,001 bots, over the limit of 2,000"):
        contest(text(2001))


def test_a_choice_that_may_be_left_out_is_read_in_any_spelling(contest):
    assert contest(BOTS + LEAGUE + "server: {visibility: MEMBERS}").is_for_members
