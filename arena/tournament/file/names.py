"""Matching typed text to an entrant's name or label."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from arena.text import join_words, suggestion
from arena.tournament.file.roster import Roster
from arena.yamlfile import Document, Place


@dataclass(frozen=True, slots=True)
class KnownBots:
    """The bots that a tournament file may name. Names are checked only if their list is `complete`."""

    document: Document
    labels: Mapping[str, str]
    roster: Roster | None
    complete: bool
    default_field: tuple[str, ...]  # all but the example bots that only a tournament names
    expected: tuple[str, ...] | None  # on a server: its entrants, who may have handed in nothing yet
    left_out: Collection[str] = ()  # the submissions of people who are not on the roster

    def several(self, place: Place, typed: list[str]) -> tuple[str, ...]:
        """Return the bots in a typed list, each of which may be given by its name, its label or a roster id."""
        found: dict[str, None] = {}
        for index, text in enumerate(typed):
            name = text and self.one((*place, index), text)
            if name in found:
                self.document.mistake(
                    (*place, index), f"'{text}' is listed twice. Remove one, or enter it under two names."
                )
            elif name:
                found[name] = None
        return tuple(found)

    def present(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return those of some entrants that have a bot. The others have handed in nothing yet."""
        may_lack_files = not self.complete and self.expected is None  # as on an author's machine
        return tuple(name for name in names if name in self.labels or may_lack_files)

    def one(self, place: Place, text: str, advice: str = "") -> str | None:
        """Return the entrant that a text names, or report the mistake."""
        labels = {**{name: name for name in self.expected or ()}, **self.labels}
        try:
            return match_entrant(text, labels, self.roster)
        except ValueError as error:
            if not self.complete:
                return text
            if text in self.left_out:
                self.document.mistake(place, f"'{text}' is not on the roster. Add its owner there, or remove it here.")
                return None
            in_brackets = f"there is no bot named '{text}'. Put a list in brackets: [a, b]."
            self.document.mistake(place, in_brackets if "," in text else f"{error}{advice}")
            return None


def match_entrant(typed: str, labels: Mapping[str, str], roster: Roster | None = None) -> str:
    """The entrant with this name, label or roster id, in any letter case. Raises ValueError with the fix."""
    text = unicodedata.normalize("NFC", typed.strip())
    found = [text] if text in labels else [name for name in labels if name.casefold() == text.casefold()]
    found = found or [name for name, label in labels.items() if label.casefold() == text.casefold()]
    on_roster = {person.bot for person in roster.people_named(text)} if roster else set()
    if len(on_roster) == 1 and roster and found and found[0] in roster.labels and on_roster != {*found}:
        raise ValueError(f"'{text}' is one entrant's name, and names another on the roster. Use an id in its place.")
    if not found and roster and on_roster:
        return roster.bot_of(text)
    if len(found) > 1:
        raise ValueError(f"'{text}' could be {join_words(found, 'or')}. Use one of those names.")
    if not found:
        raise ValueError(
            f"there is no bot named '{text}'. {suggestion(text, [*labels, *labels.values()]) or 'Add it first.'}"
        )
    return found[0]
