"""Reading the roster's CSV, as spreadsheets and course sites save it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from arena.text import one_line
from arena.tournament.file.roster import Person, folded, letters

MAX_PEOPLE = 5000

# What spreadsheets and course sites call each column, without case, spaces or punctuation. The first found is used.
_COLUMNS = {
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname"),
    "last": ("lastname", "surname", "familyname"),
    "id": ("id", "studentid", "idnumber", "sid", "studentnumber", "identifier"),
    "email": ("email", "emailaddress"),
    "team": ("team", "teamname", "groupname"),
    "group": ("groups", "group"),  # Moodle's, which may be teams or whole classes
    "github": ("github", "githubusername"),
    "canvas": ("canvas", "canvasid", "canvasuserid"),
    "entrant": ("entrant",),
}
_TITLE_ROWS = 20
_BAD_QUOTE = "\0bad quote"  # stands for the row at which a reading had to stop
_NOT_PEOPLE = {"pointspossible", "studenttest", "total"}  # rows of a gradebook, with the family name first
_NO_GROUP = "Default group"  # in Moodle's grading worksheet
_LARGEST_GROUP = 6  # a larger one is more likely a class than a team
_GROUP_ADVICE = "If this column holds teams, head it 'team' and leave one in each cell. If it does not, remove it."
_ONLY_IN_CANVAS = {"sisuserid", "sisloginid"}  # columns of its gradebook, in which `ID` is Canvas's own number

Mistake = Callable[[int, str], object]


def parse_roster(text: str, mistake: Mistake) -> list[Person]:
    """The people in a roster's text. Only the column `entrant` gives one a `bot`. Each mistake has its line."""
    people = []
    first_lines: dict[tuple[str, str], int] = {}
    group_sizes = Counter[str]()
    for line, row in _rows(text, mistake):
        person = _person_in(row)
        if not person.name:
            mistake(line, "this row has no name, id or email. Fill one in, or remove the row.")
        if group := _group_in(row):
            group_sizes[folded(group)] += 1
            if "," in group:
                mistake(line, f"'{group}' is several groups, and a person has one team. {_GROUP_ADVICE}")
            elif group_sizes[folded(group)] == _LARGEST_GROUP + 1:
                mistake(line, f"the group '{group}' has over {_LARGEST_GROUP} people to share one bot. {_GROUP_ADVICE}")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id, re.IGNORECASE):
            mistake(
                line, f"a spreadsheet has rounded the id to {person.id}. Format that column as text, and save it again."
            )
        unique = {"id": person.id, "email": person.email, "name": "" if person.id or person.email else person.name}
        for column, value in unique.items():
            if value and (first := first_lines.setdefault((column, folded(value)), line)) != line:
                mistake(line, f"the {column} '{value}' is also on line {first}. Remove one, or give each its own id.")
                break
        people.append(person)
        if len(people) > MAX_PEOPLE:
            mistake(line, f"there are over {MAX_PEOPLE:,} people. Split the contest.")
            break
    return people


def _person_in(row: dict[str, str]) -> Person:
    name = row["name"] if row["last"] in row["name"] else ""
    name = name or " ".join(filter(None, [row["first"] or row["name"], row["last"]]))
    return Person(
        name=name or row["id"] or row["email"],
        id=_whole_number(row["id"]),
        email=row["email"],
        team=row["team"] or _group_in(row),
        github=row["github"],
        canvas=_whole_number(row["canvas"]),
        bot=row["entrant"],
    )


def _group_in(row: dict[str, str]) -> str:
    return "" if row["group"] == _NO_GROUP else row["group"]


def _whole_number(cell: str) -> str:
    """A column of numbers with gaps in it is often saved with `.0` after each."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _rows(text: str, mistake: Mistake) -> Iterator[tuple[int, dict[str, str]]]:
    """Each person's line and cells. The header is the row near the top that has the most known columns."""
    readings = {}
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)
        rows: list[tuple[int, list[str]]] = []
        try:
            for row in reader:
                rows.append((reader.line_num, row))
        except csv.Error:
            rows.append((rows[-1][0] + 1 if rows else 1, [_BAD_QUOTE]))
        readings[delimiter] = [(line, row) for line, row in rows if _has_content(row)]
    headers = [(_places(row), rows, at) for rows in readings.values() for at, (_, row) in enumerate(rows[:_TITLE_ROWS])]
    places, rows, at = max(headers, key=lambda header: len(header[0]), default=({}, [], 0))
    if not places.keys() & {"name", "first", "last"}:
        mistake(rows[0][0] if rows else 1, "no column is headed 'name'. Start with a row such as: name,id,email,team")
        return
    header = rows[at][1]
    if not rows[at + 1 :]:
        mistake(rows[at][0], "there is nobody under the header. Add a row for each person.")
    for line, row in rows[at + 1 :]:
        cells = {column: row[places[column]] if places.get(column, len(row)) < len(row) else "" for column in _COLUMNS}
        cells = {column: one_line(unicodedata.normalize("NFC", cell)) for column, cell in cells.items()}
        if row == [_BAD_QUOTE]:
            mistake(line, "a quote is not closed, or has text after it. Save the file again from a spreadsheet.")
        elif any(map(str.strip, row[len(header) :])):
            mistake(line, "this row has more cells than the header. Put a name that holds a comma in double quotes.")
        elif row != header and not _is_gradebook_filler(cells, header):
            yield line, cells


def _is_gradebook_filler(cells: dict[str, str], header: Sequence[str]) -> bool:
    """Whether a row is one that a gradebook adds. Canvas's for "Manual Posting" has only assignments' cells."""
    if not any(cells.values()):
        return _is_from_canvas(header)
    return letters(cells["name"] or cells["last"] + cells["first"]) in _NOT_PEOPLE


def _is_from_canvas(header: Sequence[str]) -> bool:
    return not _ONLY_IN_CANVAS.isdisjoint(map(letters, header))


def _has_content(row: Sequence[str]) -> bool:
    return any(map(letters, row))


def _places(header: Sequence[str]) -> dict[str, int]:
    titles = [letters(title) for title in header]
    found = {column: [titles.index(name) for name in names if name in titles] for column, names in _COLUMNS.items()}
    if _is_from_canvas(header) and "id" in titles:
        found["canvas"].append(titles.index("id"))
    if found["team"]:
        del found["group"]
    return {column: places[0] for column, places in found.items() if places}
