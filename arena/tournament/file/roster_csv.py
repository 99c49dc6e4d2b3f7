"""Reading the roster's CSV, as spreadsheets and course sites save it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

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
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20  # the header is looked for in this many rows from the top
_BAD_QUOTE = "\0bad quote"  # stands for the row at which the CSV reader had to stop
_NOT_PEOPLE = {"pointspossible", "studenttest", "total"}  # rows of a gradebook, with the family name first
_NO_GROUP = "Default group"  # in Moodle's grading worksheet
_LARGEST_GROUP = 6  # a larger one is more likely a class than a team
_GROUP_ADVICE = "If this column holds teams, head it 'team' and leave one in each cell. If it does not, remove it."
_ONLY_IN_CANVAS = {"sisuserid", "sisloginid"}  # columns of its gradebook, in which `ID` is Canvas's own number

Mistake = Callable[[int, str], object]
"""A function that reports a mistake, given its line and its message."""


class _Row(NamedTuple):
    line: int
    cells: list[str]


def parse_roster(text: str, mistake: Mistake) -> list[Person]:
    """Return the people in a roster's text. A person has a `bot` only if the column `entrant` gives it."""
    people = []
    first_lines: dict[tuple[str, str], int] = {}
    group_sizes = Counter[str]()
    for line, row in _rows_of_people(text, mistake):
        person = _person_in(row)
        if not person.name:
            mistake(line, "this row has no name, id or email. Fill one in, or remove the row.")
        if group := _group_in(row):
            group_sizes[folded(group)] += 1
            _check_group_is_a_team(group, group_sizes[folded(group)], line, mistake)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id, re.IGNORECASE):
            mistake(
                line, f"a spreadsheet has rounded the id to {person.id}. Format that column as text, and save it again."
            )
        _check_not_repeated(person, line, first_lines, mistake)
        people.append(person)
        if len(people) > MAX_PEOPLE:
            mistake(line, f"there are over {MAX_PEOPLE:,} people. Split the contest.")
            break
    return people


def _check_group_is_a_team(group: str, size_so_far: int, line: int, mistake: Mistake) -> None:
    if "," in group:
        mistake(line, f"'{group}' is several groups, and a person has one team. {_GROUP_ADVICE}")
    elif size_so_far == _LARGEST_GROUP + 1:  # so that each group is reported once
        mistake(line, f"the group '{group}' has over {_LARGEST_GROUP} people to share one bot. {_GROUP_ADVICE}")


def _check_not_repeated(person: Person, line: int, first_lines: dict[tuple[str, str], int], mistake: Mistake) -> None:
    """Report a person whom an earlier row has too. Each new column and value goes into `first_lines`, with its line."""
    must_be_unique = {"id": person.id, "email": person.email}
    if not person.id and not person.email:
        must_be_unique["name"] = person.name
    for column, value in must_be_unique.items():
        if not value:
            continue
        first = first_lines.setdefault((column, folded(value)), line)
        if first != line:
            mistake(line, f"the {column} '{value}' is also on line {first}. Remove one, or give each its own id.")
            return


def _person_in(row: dict[str, str]) -> Person:
    return Person(
        name=_full_name_in(row) or row["id"] or row["email"],
        id=_without_decimal_zero(row["id"]),
        email=row["email"],
        team=row["team"] or _group_in(row),
        github=row["github"],
        canvas=_without_decimal_zero(row["canvas"]),
        bot=row["entrant"],
    )


def _full_name_in(row: dict[str, str]) -> str:
    """Return a row's whole name. Beside a column of family names, the column `name` may hold only the given name."""
    if row["name"] and row["last"] in row["name"]:
        return row["name"]
    given_name = row["first"] or row["name"]
    return " ".join(part for part in (given_name, row["last"]) if part)


def _group_in(row: dict[str, str]) -> str:
    return "" if row["group"] == _NO_GROUP else row["group"]


def _without_decimal_zero(cell: str) -> str:
    """Turn `123.0` into `123`. A column of numbers with gaps in it is often saved in that way."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _rows_of_people(text: str, mistake: Mistake) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each person's line, and their cells by the keys of `_COLUMNS`."""
    rows, header_index = _rows_and_header_index(text)
    header = rows[header_index].cells if rows else []
    indexes = _column_indexes(header)
    if indexes.keys().isdisjoint({"name", "first", "last"}):
        first_line = rows[0].line if rows else 1
        mistake(first_line, "no column is headed 'name'. Start with a row such as: name,id,email,team")
        return
    body = rows[header_index + 1 :]
    if not body:
        mistake(rows[header_index].line, "there is nobody under the header. Add a row for each person.")
    for line, cells in body:
        by_column = _cells_by_column(cells, indexes)
        surplus_cells = cells[len(header) :]
        if cells == [_BAD_QUOTE]:
            mistake(line, "a quote is not closed, or has text after it. Save the file again from a spreadsheet.")
        elif any(cell.strip() for cell in surplus_cells):
            mistake(line, "this row has more cells than the header. Put a name that holds a comma in double quotes.")
        elif cells != header and not _is_gradebook_filler(by_column, header):
            yield line, by_column


def _rows_and_header_index(text: str) -> tuple[list[_Row], int]:
    """Try each delimiter, and each row near the top as the header. Choose the pair that gives most known columns."""
    best: tuple[list[_Row], int] = ([], 0)
    most_columns = -1
    for delimiter in _DELIMITERS:
        rows = _read_rows(text, delimiter)
        for index, row in enumerate(rows[:_TITLE_ROWS]):
            known_columns = len(_column_indexes(row.cells))
            if known_columns > most_columns:
                best = (rows, index)
                most_columns = known_columns
    return best


def _read_rows(text: str, delimiter: str) -> list[_Row]:
    """Return the rows that have a letter or a digit. If a bad quote stops the reader, the last row is `_BAD_QUOTE`."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[_Row] = []
    try:
        for cells in reader:
            rows.append(_Row(reader.line_num, cells))
    except csv.Error:
        last_good_line = rows[-1].line if rows else 0
        rows.append(_Row(last_good_line + 1, [_BAD_QUOTE]))
    return [row for row in rows if any(letters(cell) for cell in row.cells)]


def _column_indexes(header: Sequence[str]) -> dict[str, int]:
    """Return the index of each column of `_COLUMNS` that a header has."""
    titles = [letters(title) for title in header]
    indexes = {}
    for column, spellings in _COLUMNS.items():
        for spelling in spellings:
            if spelling in titles:
                indexes[column] = titles.index(spelling)
                break
    if _is_from_canvas(header) and "id" in titles:
        indexes.setdefault("canvas", titles.index("id"))
    if "team" in indexes:
        indexes.pop("group", None)
    return indexes


def _cells_by_column(cells: Sequence[str], indexes: dict[str, int]) -> dict[str, str]:
    """Return a row's text for every key of `_COLUMNS`. The text is empty where the row has no such cell."""
    by_column = dict.fromkeys(_COLUMNS, "")
    for column, index in indexes.items():
        if index < len(cells):
            by_column[column] = one_line(unicodedata.normalize("NFC", cells[index]))
    return by_column


def _is_gradebook_filler(row: dict[str, str], header: Sequence[str]) -> bool:
    """Whether a row is no person, but something that a gradebook adds, such as "Points Possible"."""
    if not any(row.values()):
        return _is_from_canvas(header)  # Canvas's row "Manual Posting" has cells only under assignments
    name = row["name"] or (row["last"] + row["first"])
    return letters(name) in _NOT_PEOPLE


def _is_from_canvas(header: Sequence[str]) -> bool:
    return any(letters(title) in _ONLY_IN_CANVAS for title in header)
