"""The people who may enter, and finding the entrant that a name, an id or an address means."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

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
        return [folded(text) for text in (self.id, self.email) if text] or [folded(self.name)]

    @property
    def all_keys(self) -> list[str]:
        """The `keys`, and then the name, by which an earlier roster with no ids knew the person."""
        return list(dict.fromkeys([*self.keys, folded(self.name)]))


def folded(text: str) -> str:
    """A text without regard to letter case, spacing or the way that its accents are composed."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def letters(text: str) -> str:
    """The letters and digits of a text, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _as_in_a_file_name(text: str) -> str:
    """A text without the punctuation that course sites drop. `C++` is still not `C`, and `1.1` is not `11`."""
    parts = re.split(r"(?<=\d)[\W_]+(?=\d)", unicodedata.normalize("NFKD", text).casefold())
    return ".".join("".join(char for char in part if char.isalnum() or char in "+#") for part in parts)


def _name_in_any_order(person: Person) -> list[str]:
    """Course sites put the family name first or last, and Canvas runs the words together."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", person.name))
    return [" ".join(words[turn:] + words[:turn]) for turn in range(len(words))]


def canvas_hint(number: str) -> str:
    """The hint that names a person by Canvas's number for them, and matches no other kind of id."""
    return f"canvas/{number}"


# Each way to name someone, from the surest to the least sure: a person's texts, and how they are compared.
_WAYS_TO_NAME: tuple[tuple[Callable[[Person], Iterable[str]], Callable[[str], str]], ...] = (
    (lambda person: (person.id, person.email, person.github, canvas_hint(person.canvas)), folded),
    (lambda person: (person.name, person.team), folded),
    (lambda person: (person.bot,), folded),
    (lambda person: (*_name_in_any_order(person), person.name, person.team), _as_in_a_file_name),
    (lambda person: (f"{person.team}-{person.name}",), _as_in_a_file_name),  # an older Moodle's folder for a group
    (lambda person: (person.email.partition("@")[0],), folded),
)


class Roster:
    """The people who may enter."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = tuple(people)
        self._indexes: list[defaultdict[str, list[Person]]] = [defaultdict(list) for _ in _WAYS_TO_NAME]
        for index, (texts_of, form) in zip(self._indexes, _WAYS_TO_NAME, strict=True):
            for person in people:
                for key in set(map(form, texts_of(person))) - {""}:
                    index[key].append(person)

    @property
    def labels(self) -> dict[str, str]:
        """Each entrant's label: the team's name, or else the person's. Namesakes have their ids in brackets."""
        first_members = {person.bot: person for person in reversed(self.people)}
        uses = Counter(person.team or person.name for person in first_members.values())
        return {
            bot: person.team or (person.name if uses[person.name] == 1 else with_id(person))
            for bot, person in first_members.items()
        }

    def people_named(self, *hints: str) -> list[Person]:
        """The people that the first known hint names. Later hints choose between namesakes."""
        people: list[Person] = []
        for hint in hints:
            lookups = (index.get(form(hint)) for index, (_, form) in zip(self._indexes, _WAYS_TO_NAME, strict=True))
            found = next(filter(None, lookups), [])
            people = [person for person in people if person in found] or people or found
        return people

    def bot_of(self, *hints: str) -> str:
        """The entrant of the people that some hints name. Raises ValueError with the fix."""
        people = self.people_named(*hints)
        if len({person.bot for person in people}) > 1:
            namesakes = join_words(map(with_id, people), "or")
            raise ValueError(f"'{hints[0]}' could be {namesakes} on the roster. Use the id in place of the name.")
        if not people:
            advice = suggestion(hints[0], (person.name for person in self.people))
            raise ValueError(
                f"'{hints[0]}' is not on the roster. {advice if advice.startswith('Did') else 'Add them to it.'}"
            )
        return people[0].bot


def with_id(person: Person) -> str:
    """A person's name, with what tells them from a namesake."""
    return f"{person.name} ({person.id or person.email})" if person.id or person.email else person.name
