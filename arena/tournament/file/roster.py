"""The roster: a CSV of the people who may enter, and finding the person that a name, an id or an address means."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from arena.bots.names import MAX_NAME, student_in, unused
from arena.text import clip, join_words, one_line, suggestion

MAX_PEOPLE = 5000

# What spreadsheets and course sites call each column, without case, spaces or punctuation. The first found is used.
_COLUMNS = {
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname"),
    "last": ("lastname", "surname", "familyname"),
    "id": ("id", "studentid", "idnumber", "sid", "studentnumber", "identifier"),
    "email": ("email", "emailaddress"),
    "team": ("team", "teamname", "groupname"),
    "github": ("github", "githubusername"),
}
_TITLE_ROWS = 20
_BAD_QUOTE = "\0bad quote"  # stands for the row at which a reading had to stop
_NOT_PEOPLE = {"pointspossible", "studenttest"}  # rows of a Canvas gradebook

Mistake = Callable[[int, str], object]


@dataclass(frozen=True, slots=True)
class Person:
    """One row of the roster. The members of a team have the same `bot`, which is the name of their entrant."""

    name: str
    id: str = ""
    email: str = ""
    team: str = ""
    github: str = ""
    bot: str = ""


class Roster:
    """The people who may enter."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = tuple(people)
        # From the surest way to name someone to the least sure.
        self._indexes: list[defaultdict[str, list[Person]]] = [defaultdict(list) for _ in range(3)]
        for person in people:
            exact = {_folded(text) for text in (person.id, person.email, person.github, person.bot)}
            words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", person.name))
            # Course sites put the family name first or last, and Canvas runs the words together.
            names = {_letters("".join(words[turn:] + words[:turn])) for turn in range(len(words))} | {
                _letters(person.team)
            }
            for index, keys in zip(
                self._indexes, (exact, names, {_folded(person.email.partition("@")[0])}), strict=True
            ):
                for key in keys - {""}:
                    index[key].append(person)

    @property
    def labels(self) -> dict[str, str]:
        """Each entrant's label: the team's name, or else the person's. Namesakes are shown under their bots' names."""
        labels = {person.bot: person.team or person.name for person in reversed(self.people)}
        uses = Counter(labels.values())
        return {bot: label if uses[label] == 1 else bot for bot, label in labels.items()}

    def bot_of(self, *hints: str) -> str:
        """The entrant that the first known hint names. Later hints choose between namesakes. Raises ValueError."""
        people: list[Person] = []
        for hint in hints:
            keys = _folded(hint), _letters(hint), _folded(hint)
            found = next((index[key] for index, key in zip(self._indexes, keys, strict=True) if key in index), [])
            people = [person for person in people if person in found] or people or found
        if len({person.bot for person in people}) > 1:
            namesakes = join_words((f"{person.name} ({person.id or person.email})" for person in people), "or")
            raise ValueError(f"'{hints[0]}' could be {namesakes} on the roster. Use the id in place of the name.")
        if not people:
            advice = suggestion(hints[0], (person.name for person in self.people))
            raise ValueError(
                f"'{hints[0]}' is not on the roster. {advice if advice.startswith('Did') else 'Add them to it.'}"
            )
        return people[0].bot

    def with_bots(
        self, names: Iterable[str], listed: Collection[str], warn: Callable[[str], object]
    ) -> tuple["Roster", list[str]]:
        """The roster with its entrants named after these bots, and those that are neither anyone's nor `listed`."""
        found: dict[str, str] = {}
        strangers = []
        for name in names:
            try:
                entrant = self.bot_of(student_in(name) or name)
            except ValueError as error:
                if name not in listed:
                    strangers.append(name)
                    warn(f"a submission is left out: {error}")
                continue
            if entrant in found:
                warn(f"'{found[entrant]}' and '{name}' are both {entrant}'s. Remove one of them.")
            found[entrant] = name
        return Roster([replace(person, bot=found.get(person.bot, person.bot)) for person in self.people]), strangers


def parse_roster(text: str, taken: Collection[str], mistake: Mistake) -> Roster:
    """Read a roster's text, reporting each mistake with its line. No entrant gets one of the `taken` names."""
    people, first_lines = [], dict[tuple[str, str], int]()
    for line, row in _rows(text, mistake):
        name = row["name"] if row["last"] in row["name"] else ""
        name = name or " ".join(filter(None, [row["first"] or row["name"], row["last"]]))
        student_id = re.sub(r"^(\d+)\.0$", r"\1", row["id"])  # as a column of numbers with gaps is often saved
        person = Person(name or row["id"] or row["email"], student_id, row["email"], row["team"], row["github"])
        if not person.name:
            mistake(line, "this row has no name, id or email. Fill one in, or remove the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id, re.IGNORECASE):
            mistake(
                line, f"a spreadsheet has rounded the id to {person.id}. Format that column as text, and save it again."
            )
        unique = {"id": person.id, "email": person.email, "name": "" if person.id or person.email else person.name}
        for column, value in unique.items():
            if value and (first := first_lines.setdefault((column, _folded(value)), line)) != line:
                mistake(line, f"the {column} '{value}' is also on line {first}. Remove one, or give each its own id.")
                break
        people.append(person)
        if len(people) > MAX_PEOPLE:
            mistake(line, f"there are over {MAX_PEOPLE:,} people. Split the contest.")
            break
    return Roster(list(_with_default_bots(people, {name.casefold() for name in taken})))


def _with_default_bots(people: Sequence[Person], taken: set[str]) -> Iterator[Person]:
    """An entrant is named after the team or the person. Namesakes are told apart by their ids, not by their order."""
    uses = Counter(_letters(person.name) for person in people if not person.team)
    bots: dict[str | Person, str] = {}
    for person in people:
        if (entrant := _letters(person.team) or person.team or person) not in bots:
            is_shared = not person.team and uses[_letters(person.name)] > 1
            name = f"{person.name} ({person.id or person.email})" if is_shared else person.team or person.name
            bots[entrant] = unused(clip(name.replace("/", "-").strip(".~# "), MAX_NAME) or "unnamed", taken)
            taken.add(bots[entrant].casefold())
        yield replace(person, bot=bots[entrant])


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
        elif row != header and _letters(cells["name"]) not in _NOT_PEOPLE:
            yield line, cells


def _has_content(row: Sequence[str]) -> bool:
    return any(map(_letters, row))


def _places(header: Sequence[str]) -> dict[str, int]:
    titles = [_letters(title) for title in header]
    found = {column: [titles.index(name) for name in names if name in titles] for column, names in _COLUMNS.items()}
    return {column: places[0] for column, places in found.items() if places}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()


def _letters(text: str) -> str:
    """The letters and digits of a text, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
