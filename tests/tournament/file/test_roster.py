import pytest

from arena.errors import UsageError
from arena.tournament.file import load

CLEAN = """name,id,email,team
Ada Lovelace,007,ada@example.org,
Zoë O'Neil,1002,zoe@example.org,Owls
Kim Lee,1003,kim.a@example.org,owls
Kim Lee,1004,kim.b@example.org,
Kim Lee,1005,kim.c@example.org,
"""


@pytest.fixture
def read(tmp_path):
    def read(data, *submissions, tournament="{name: cup, format: ladder}"):
        (tmp_path / "class.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        for name in ("", *submissions):
            (tmp_path / "submissions" / name).mkdir(exist_ok=True)
        text = f"submissions: submissions\nroster: class.csv\nhouse: [random]\ntournaments: [{tournament}]\n"
        (tmp_path / "tournaments.yaml").write_text(text)
        return load(tmp_path)

    return read


def test_each_person_has_an_entrant(read):
    people = read(CLEAN).roster.people
    assert [person.bot for person in people] == ["Ada Lovelace", "Owls", "Owls", "Kim Lee (1004)", "Kim Lee (1005)"]
    assert (people[0].id, people[1].name) == ("007", "Zoë O'Neil")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        "```csv\n" + CLEAN.replace("1004", "1004.0") + "```\n",
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("name,id,email,team", " Name , Student ID,E-mail,TEAM"),
        "Class list, spring\n\n" + CLEAN.replace("\nKim", "\n,,,\n\nKim"),
        CLEAN.replace("\n", ",,\r"),
        CLEAN.replace("name,", "First name,Last name,").replace(" L", ",L").replace(" O", ",O"),
        CLEAN.replace("ë", "e\u0308").replace("\nAda", "\n    Points Possible,,,\nAda"),
        CLEAN.replace("team", "Groups"),
        CLEAN.replace("team", "Group").replace(",\n", ",Default group\n"),
        CLEAN.replace("\n", ",Lab A\n").replace("team,Lab A", "team,Groups"),
        CLEAN + "Total,,,\n",
    ],
    ids=[
        "BOM",
        "pasted",
        "Excel's Unicode text",
        "semicolons",
        "other headers",
        "title and empty rows",
        "CR",
        "Moodle",
        "Canvas",
        "Moodle's groups",
        "Moodle's worksheet",
        "teams beside groups",
        "a total",
    ],
)
def test_a_roster_as_it_is_really_saved_reads_like_a_clean_one(read, saved):
    assert read(saved).roster.people == read(CLEAN).roster.people


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\nSam,1002,,\n", "class.csv:8: the id '1002' is also on line 3"),
        (CLEAN + "Sam,1,ADA@example.org,\n", "class.csv:7: the email .* is also on line 2"),
        ("name\nSam\nsam\n", "class.csv:3: the name 'sam' is also on line 2"),
        (CLEAN + "Lee, Sam,1,sam@example.org,Foxes\n", "class.csv:7: this row has more cells"),
        (CLEAN + '"Sam,1,,\nTom,2,,\n', "class.csv:7: a quote is not closed"),
        (CLEAN + "Sam,1.23E+11,,\n", "class.csv:7: a spreadsheet has rounded"),
        (CLEAN.partition("\n")[0], "class.csv:1: there is nobody"),
        (CLEAN.partition("\n")[2], "class.csv:1: no column is headed 'name'"),
        ('name,Groups\nSam,"Lab A, Owls"\n', "class.csv:2: 'Lab A, Owls' is several groups"),
        ("name,Groups\n" + "".join(f"{name},Lab\n" for name in "ABCDEFG"), "class.csv:8: the group 'Lab' has over 6"),
        ("name,id,notes\n,,absent\n", "class.csv:2: this row has no name"),
        (CLEAN.encode("cp1252"), "class.csv:3: .*save it as UTF-8"),
    ],
)
def test_a_mistake_has_its_line(read, text, message):
    with pytest.raises(UsageError, match=f"tournaments.yaml:2: roster: {message}"):
        read(text)


def test_submissions_keep_their_names_and_strangers_are_left_out(read):
    week = "{name: cup, deadline: 2027-02-05 12:00, extensions: {007: 2027-02-06 12:00, 1005: 2027-02-06 12:00}}"
    contest = read(CLEAN, "ada", "O'Neil, Zoe", "1004", "Kim Lee", "eve", tournament=week)
    labels = {"random": "random", "ada": "Ada Lovelace", "O'Neil, Zoe": "Owls", "1004": "Kim Lee (1004)"}
    assert contest.all_labels == labels
    assert contest.tournaments[0].extensions.keys() == {"ada", "Kim Lee (1005)"}
    assert "'eve' is not on the roster" in contest.warnings[1] and "could be Kim Lee (1003)" in contest.warnings[0]


@pytest.mark.parametrize(
    ("names", "gap", "ada", "tester"),
    [
        ("Student", "", '"Lovelace, Ada"', '"Student, Test"'),
        ("LastName,FirstName", ",", "Lovelace,Ada", "Student,Test"),
    ],
    ids=["whole names", "split names"],
)
def test_only_the_students_of_a_canvas_gradebook_are_people(read, names, gap, ada, tester):
    gradebook = (
        f"{names},ID,SIS User ID,SIS Login ID,Section,Week 1 (77),Current Score\n"
        f"{gap},,,,,Manual Posting,\n"
        f"    Points Possible{gap},,,,,10.00,(read only)\n"
        f"{ada},501,1001,ada,A,,\n"
        f"{tester},599,,5f3a,A,,\n"
    )
    [person] = read(gradebook).roster.people
    assert person.canvas == "501" and person.name in ("Lovelace, Ada", "Ada Lovelace")
