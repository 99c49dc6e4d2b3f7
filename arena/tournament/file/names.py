"""Matching typed text to an entrant's name or label."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from arena.text import join_words, suggestion
from arena.tournament.file.roster import Roster
from arena.yamlfile import Document, Place


@dataclass(frozen=True, slots=True)
class NameableBots:
    """The bots that a tournament file may name."""

    document: Document
    labels: Mapping[str, str]  # of every entrant that has a bot
    roster: Roster | None
    knows_all_names: bool  # if not, an unknown name is no mistake
    default_field: tuple[str, ...]  # all but the example bots that only a tournament names
    expected: tuple[str, ...] | None  # on a server: its entrants, who may have handed in nothing yet
    left_out: Collection[str] = ()  # the submissions of people who are not on the roster

    @property
    def is_served(self) -> bool:
        return self.expected is not None

    def resolve(self, place: Place, text: str, advice: str = "") -> str | None:
        """Return the entrant that a text names, or else report the mistake and return None."""
        labels = {name: name for name in self.expected or ()}
        labels.update(self.labels)
        try:
            return match_entrant(text, labels, self.roster)
        except ValueError as error:
            if not self.knows_all_names:
                return text
            if text in self.left_out:
                message = f"'{text}' is not on the roster. Add its owner there, or remove it here."
            elif "," in text:
                message = f"there is no bot named '{text}'. Put a list in brackets: [a, b]."
            else:
                message = f"{error}{advice}"
            self.document.mistake(place, message)
            return None

    def resolve_list(self, place: Place, typed: list[str]) -> tuple[str, ...]:
        """Return the entrants in a typed list, each of which may be given by its name, its label or a roster id."""
        names: dict[str, None] = {}  # a set that keeps its order
        for index, text in enumerate(typed):
            if not text:  # its mistake has been reported
                continue
            item_place = (*place, index)
            name = self.resolve(item_place, text)
            if name in names:
                self.document.mistake(item_place, f"'{text}' is listed twice. Remove one, or enter it under two names.")
            elif name:
                names[name] = None
        return tuple(names)

    def having_bots(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return these entrants without those that have handed in nothing yet."""
        if not self.knows_all_names and not self.is_served:
            return tuple(names)  # the bots' files may just be elsewhere, as on an author's machine
        return tuple(name for name in names if name in self.labels)


def match_entrant(typed: str, labels: Mapping[str, str], roster: Roster | None = None) -> str:
    """Return the entrant with this name, label or roster id, in any letter case. Raises ValueError with the fix."""
    text = unicodedata.normalize("NFC", typed.strip())
    matches = _entrants_by_name_or_label(text, labels)
    if roster:
        on_roster = {person.bot for person in roster.people_named(text)}
        if on_roster and not matches:
            return roster.bot_of(text)
        roster_disagrees = len(on_roster) == 1 and on_roster != set(matches)
        if roster_disagrees and matches[0] in roster.labels:
            raise ValueError(
                f"'{text}' is one entrant's name, and names another on the roster. Use an id in its place."
            )
    if len(matches) > 1:
        raise ValueError(f"'{text}' could be {join_words(matches, 'or')}. Use one of those names.")
    if not matches:
        advice = suggestion(text, [*labels, *labels.values()]) or "Add it first."
        raise ValueError(f"there is no bot named '{text}'. {advice}")
    return matches[0]


def _entrants_by_name_or_label(text: str, labels: Mapping[str, str]) -> list[str]:
    """Return the entrant with exactly this name, or else those with this name in any case, or else with this label."""
    if text in labels:
        return [text]
    by_name = [name for name in labels if name.casefold() == text.casefold()]
    if by_name:
        return by_name
    return [name for name, label in labels.items() if label.casefold() == text.casefold()]
