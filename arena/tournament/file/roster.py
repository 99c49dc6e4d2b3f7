"""The people who may enter, and finding the entrant that a name, an id or an address means."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.text import join_words, suggestion


@dataclass(frozen=True, slots=True)
class Person:
    """One row of the roster. The members of a team have the same `bot`, which is the name of their entrant."""

    name: str
    id: str = ""
    email: str = ""
    team: str = ""
    github: str = ""
    canvas: str = ""  # Canvas's own number for the person, which is not the school's id
    bot: str = ""

    @property
    def keys(self) -> list[str]:
        """What the person is known by from one roster to the next: the id and the address, or else the name."""
        identifiers = [folded(text) for text in (self.id, self.email) if text]
        return identifiers or [folded(self.name)]

    @property
    def all_keys(self) -> list[str]:
        """The `keys`, and then the name, by which an earlier roster with no ids knew the person."""
        return list(dict.fromkeys([*self.keys, folded(self.name)]))


def folded(text: str) -> str:
    """Return a text in the form for comparing it: case-folded, with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def letters(text: str) -> str:
    """Return the letters and digits of a text, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _as_in_a_file_name(text: str) -> str:
    """Return a text without the punctuation that course sites drop. `C++` is still not `C`, and `1.1` is not `11`."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    parts = re.split(r"(?<=\d)[\W_]+(?=\d)", decomposed)  # at punctuation between two digits
    bare_parts = []
    for part in parts:
        bare_parts.append("".join(char for char in part if char.isalnum() or char in "+#"))
    return ".".join(bare_parts)


def _name_rotations(person: Person) -> list[str]:
    """Return a person's name starting from each of its words, since course sites put the family name first or last."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", person.name))
    return [" ".join(words[start:] + words[:start]) for start in range(len(words))]


def canvas_hint(number: str) -> str:
    """Return the hint that names a person by Canvas's number for them, and matches no other kind of id."""
    return f"canvas/{number}"


class _WayToName(NamedTuple):
    """The texts that may name a person, and the form in which a hint is compared with them."""

    texts_of: Callable[[Person], Iterable[str]]
    normalise: Callable[[str], str]


# From the surest way to the least sure.
_WAYS_TO_NAME = (
    _WayToName(lambda person: (person.id, person.email, person.github, canvas_hint(person.canvas)), folded),
    _WayToName(lambda person: (person.name, person.team), folded),
    _WayToName(lambda person: (person.bot,), folded),
    _WayToName(lambda person: (*_name_rotations(person), person.name, person.team), _as_in_a_file_name),
    # An older Moodle's folder for a group.
    _WayToName(lambda person: (f"{person.team}-{person.name}",), _as_in_a_file_name),
    _WayToName(lambda person: (person.email.partition("@")[0],), folded),
)


def _index_people(people: Sequence[Person], way: _WayToName) -> dict[str, list[Person]]:
    """Return the people by each normalised text that names them in this way."""
    index: defaultdict[str, list[Person]] = defaultdict(list)
    for person in people:
        keys = {way.normalise(text) for text in way.texts_of(person)}
        for key in keys - {""}:
            index[key].append(person)
    return index


class Roster:
    """The people who may enter. They are looked up by hints: names, ids, addresses or the names of files."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = tuple(people)
        self._indexes = [_index_people(people, way) for way in _WAYS_TO_NAME]

    @property
    def labels(self) -> dict[str, str]:
        """Each entrant's label: the team's name, or else the person's. Namesakes have their ids in brackets."""
        first_members = {person.bot: person for person in reversed(self.people)}
        uses = Counter(person.team or person.name for person in first_members.values())
        labels = {}
        for bot, person in first_members.items():
            if person.team:
                labels[bot] = person.team
            elif uses[person.name] == 1:
                labels[bot] = person.name
            else:
                labels[bot] = name_with_id(person)
        return labels

    def people_named(self, *hints: str) -> list[Person]:
        """Return the people that the first known hint names. Later hints choose between namesakes."""
        people: list[Person] = []
        for hint in hints:
            named = self._look_up(hint)
            if not people:
                people = named
            elif named_by_both := [person for person in people if person in named]:
                people = named_by_both
        return people

    def _look_up(self, hint: str) -> list[Person]:
        """Return the people that a hint names, in the surest way by which it names anyone."""
        for way, index in zip(_WAYS_TO_NAME, self._indexes, strict=True):
            if people := index.get(way.normalise(hint)):
                return people
        return []

    def bot_of(self, *hints: str) -> str:
        """Return the entrant of the people that some hints name. Raises ValueError with the fix."""
        people = self.people_named(*hints)
        if len({person.bot for person in people}) > 1:
            namesakes = join_words(map(name_with_id, people), "or")
            raise ValueError(f"'{hints[0]}' could be {namesakes} on the roster. Use the id in place of the name.")
        if not people:
            advice = suggestion(hints[0], (person.name for person in self.people))
            if not advice.startswith("Did"):  # no name is close, so the advice would only list the roster
                advice = "Add them to it."
            raise ValueError(f"'{hints[0]}' is not on the roster. {advice}")
        return people[0].bot


def name_with_id(person: Person) -> str:
    """Return a person's name, with their id or address in brackets to tell them from a namesake."""
    identifier = person.id or person.email
    return f"{person.name} ({identifier})" if identifier else person.name
