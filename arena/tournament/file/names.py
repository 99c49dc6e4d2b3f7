"""Matching typed text to an entrant's name or label."""

import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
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
            elif name and (name in self.labels or not self.complete):  # or else it has handed in nothing yet
                found[name] = None
        return tuple(found)

    def one(self, place: Place, text: str, advice: str = "") -> str | None:
        """Return the entrant that a text names, or report the mistake."""
        labels = {**{name: name for name in self.expected or ()}, **self.labels}
        try:
            return match_entrant(text, labels, self.roster) if self.complete else text
        except ValueError as error:
            if text in self.left_out:
                self.document.mistake(place, f"'{text}' is not on the roster. Add its owner there, or remove it here.")
                return None
            in_brackets = f"there is no bot named '{text}'. Put a list in brackets: [a, b]."
            self.document.mistake(place, in_brackets if "," in text else f"{error}{advice}")
            return None


def match_entrant(typed: str, labels: Mapping[str, str], roster: Roster | None = None) -> str:
    """The entrant with this name, label or roster id, in any letter case. Raises ValueError with the fix."""
    text = unicodedata.normalize("NFC", typed.strip())
    if text in labels:
        return text
    found = [name for name in labels if name.casefold() == text.casefold()]
    found = found or [name for name, label in labels.items() if label.casefold() == text.casefold()]
    if not found and roster:
        with suppress(ValueError):
            return roster.bot_of(text)
    if len(found) > 1:
        raise ValueError(f"'{text}' could be {join_words(found, 'or')}. Use one of those names.")
    if not found:
        raise ValueError(
            f"there is no bot named '{text}'. {suggestion(text, [*labels, *labels.values()]) or 'Add it first.'}"
        )
    return found[0]
