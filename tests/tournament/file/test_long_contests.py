"""The keys of a contest that lasts: deadlines, house bots, the ladder and the organiser's page."""

import pytest

from arena.errors import UsageError
from arena.tournament.file import load

HEAD = "submissions: submissions\nnames: {ada: Team Owl, bob: Twin, eve: Twin}\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "tournaments.yaml").write_text(HEAD + text)
        return load(tmp_path)

    for name in ("ada", "bob", "eve", "random"):
        (tmp_path / "submissions" / name).mkdir(parents=True)
    (tmp_path / "about.md").write_bytes("# Zoë's contest".encode("utf-16"))
    (tmp_path / "old.md").write_bytes(b"Hello\nZo\xeb")
    return read


def test_a_whole_file(read):
    contest = read(
        """house: [random, greedy]
about: about.md
tournaments:
  - {name: ladder, format: ladder, games_per_bot: 2000, seats: 4}
  - name: week1
    deadline: 2027-02-05 23:59 +01:00
    extensions: {team owl: 2027-02-07 12:00 Europe/Berlin}
"""
    )
    ladder, week = contest.tournaments
    assert (ladder.games_per_bot, ladder.games, contest.about) == (2000, 52, "# Zoë's contest")
    assert week.deadline.isoformat() == "2027-02-05T23:59:00+01:00" and not contest.in_local_zone
    assert {name: end.isoformat() for name, end in week.extensions.items()} == {"ada": "2027-02-07T12:00:00+01:00"}
    assert contest.house == {"random", "greedy"} and contest.bots["random (2)"].path.parent == contest.submissions


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("deadline: 2027-02-30 23:59", "5: deadline: there is no such time"),
        ("deadline: next friday", "5: deadline: it needs a date"),
        ("extensions: {ada: 2027-02-07 12:00}", "5: extensions: there is no deadline"),
        ("deadline: 2027-02-05 23:59\n    extensions:\n      adda: 2027-02-07 12:00", "7: adda: .* Did you mean 'ada'"),
        ("deadline: 2027-02-05 23:59\n    extensions: {Twin: 2027-02-07 12:00}", "6: Twin: 'Twin' could be bob or eve"),
        ("deadline: 2027-02-05 23:59\n    extensions: {ada: 2027-02-01 12:00}", "6: ada: this is before the deadline"),
        ("deadline: 2027-02-05 23:59\n    extensions: {ada: soon}", "6: ada: it needs a date"),
        ("games_per_bot: 100", "5: games_per_bot: this has no meaning in a round-robin"),
        ("format: ladder\n    swiss_rounds: 3", "6: swiss_rounds: this has no meaning in a ladder"),
        ("\n  - name: Week1", "6: name: an earlier tournament is also named"),
        ("\nhouse: [greddy]", "6: house: there is no bot named 'greddy'"),
        ("\nabout: abuot.md", "6: about: .* Did you mean 'about.md'"),
        ("\nabout: old.md", "6: about: old.md:2: .* save it as UTF-8"),
    ],
)
def test_a_mistake_has_its_line_and_its_fix(read, lines, message):
    with pytest.raises(UsageError, match=message):
        read(f"tournaments:\n  - name: week1\n    {lines}\n")


def test_a_tournament_may_name_an_example_bot_which_then_enters_no_other(read):
    contest = read(
        """tournaments:
  - {name: marks, format: gauntlet, against: [Tactician, greedy]}
  - {name: friendly, bots: [ada, counter]}
  - {name: league}
"""
    )
    marks, friendly, league = contest.tournaments
    assert marks.against == ("tactician", "greedy") and friendly.bots == ("ada", "counter")
    assert marks.bots == league.bots == ("ada", "bob", "eve", "random")
    assert (contest.bots["tactician"].path / "bot.py").is_file()
    assert not any("example" in warning for warning in contest.warnings)


def test_a_submission_with_an_example_bots_name_keeps_it_with_a_warning(read):
    contest = read("tournaments: [{name: marks, format: gauntlet, against: [random]}]")
    assert contest.bots["random"].path.parent == contest.submissions
    assert any("add 'house: [random]'" in warning for warning in contest.warnings)
