"""Keeping ids and e-mail addresses out of what others see. An entrant's name or label may hold one."""

import re
from collections import defaultdict
from collections.abc import Collection

from arena.bots.names import student_in, unused
from arena.model.entrant import Entrant
from arena.store import Store
from arena.tournament.file.roster import folded, letters

_ADDRESS = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_BRACKETS = re.compile(r"(?P<before>.+?) *\((?P<inside>[^()]+)\)")  # as in "Ada Lovelace (s1815)"
_SHORTEST_ID = 4  # in running text, a shorter id cannot be told from any other number


class Masks:
    """The public name and label of each entrant. Both are the entrant's own unless they would identify someone."""

    def __init__(self, store: Store) -> None:
        memberships = store.entrants.memberships()
        self.has_roster = bool(memberships)
        self._keys: defaultdict[str, set[str]] = defaultdict(set)  # the ids and addresses of each entrant's members
        for membership in memberships:
            if " " not in membership.key:  # or else it is a name, from a roster with no ids
                self._keys[membership.entrant].add(membership.key)
        ids = {key for keys in self._keys.values() for key in keys if _is_surely_an_id(key)}
        self._private = re.compile("|".join([_ADDRESS, *map(_whole_word_pattern, sorted(ids))]), re.IGNORECASE)

        self._entrants = {entrant.name: entrant for entrant in store.entrants.oldest_first()}
        self._numbers = {name: number for number, name in enumerate(self._entrants, start=1)}
        self._masked_names: dict[str, str] = {}
        taken = {name.casefold() for name in self._entrants}
        for name, entrant in self._entrants.items():
            if entrant.is_anonymous or self._has_private_name(entrant):
                self._masked_names[name] = unused(f"entrant-{self._numbers[name]}", taken)
        self.has_masked_names = bool(self._masked_names)

    def name(self, name: str) -> str:
        """The name under which an entrant's bot is shown. It stays the same when the label changes."""
        return self._masked_names.get(name, name)

    def label(self, name: str, label: str) -> str:
        """One of an entrant's labels, as it is shown. The entrant's number stands in for an id, and never changes."""
        if name not in self._entrants:
            return label
        shown = self._without_id(self._entrants[name], label)
        return label if shown == label else f"{shown} #{self._numbers[name]}"

    def credit(self, name: str, text: str) -> str:
        """The author or the description of an entrant's bot, as it is shown."""
        if name in self._entrants and self._entrants[name].is_anonymous:
            return ""
        return self.text(text)

    def entrant_shown_as(self, text: str) -> str | None:
        """The entrant that has this masked name or label, if any has."""
        masked = {shown: name for name, shown in self._masked_names.items()}
        masked |= {label: name for name, label in self.labels().items() if label != self._entrants[name].label}
        return masked.get(text.strip())

    def labels(self) -> dict[str, str]:
        """Every entrant's latest label as it is shown, by their real name."""
        return {name: self.label(name, entrant.label) for name, entrant in self._entrants.items()}

    def text(self, text: str) -> str:
        """Any other text, with a mark in place of each id and address."""
        return self._private.sub("…", text)

    def _is_a_person(self, entrant: Entrant) -> bool:
        """Whether, in a contest with a roster, an entrant is one person rather than a team or a listed bot."""
        if not self.has_roster:
            return False
        if entrant.team is None:  # it was never on the roster
            return not entrant.listed
        return entrant.team == ""

    def _without_id(self, entrant: Entrant, label: str) -> str:
        """A label with any id in brackets taken off its end. If it is still private, a plain word replaces it."""
        if entrant.is_anonymous:
            return "Former entrant"
        if self._is_a_person(entrant) and (parts := _BRACKETS.fullmatch(label)):
            inside = parts["inside"]
            if folded(inside) in self._keys[entrant.name] or re.search(r"[\d@]", inside):
                label = parts["before"]
        return "Entrant" if self._private.search(label) else label

    def _has_private_name(self, entrant: Entrant) -> bool:
        """Whether an entrant's name may hold an id or an address that its public label does not show."""
        name = entrant.name
        label = self._without_id(entrant, entrant.label)
        if letters(name) == letters(label):
            return False
        if self._private.search(name):
            return True
        if self._is_a_person(entrant) and ("(" in name or student_in(name)):
            return True
        keys = self._keys[name]
        user_names = {key.partition("@")[0] for key in keys}
        return _holds_any(name, keys | user_names, label)


def _is_surely_an_id(key: str) -> bool:
    return len(key) >= _SHORTEST_ID and "@" not in key and any(map(str.isdigit, key))


def _whole_word_pattern(text: str) -> str:
    """A pattern that matches a text only where no letter or digit touches it."""
    return rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"


def _holds_any(name: str, keys: Collection[str], label: str) -> bool:
    """Whether a name holds one of these keys as a word. A key that the label shows anyway does not count."""
    hidden_keys = (key for key in keys if letters(key) not in letters(label))
    return any(re.search(_whole_word_pattern(key), folded(name)) for key in hidden_keys)
