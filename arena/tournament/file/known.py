"""What the store already knows of a contest. A tournament file is read in the light of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from arena.bots.names import unused
from arena.model.entrant import Entrant, Membership
from arena.model.settings import Settings

if TYPE_CHECKING:  # `arena init` works on Windows, where the store cannot be imported
    from arena.store import Store


@dataclass(frozen=True)
class Known:
    """The stored entrants, their members, and the stored settings of each tournament. A new contest has none."""

    entrants: Mapping[str, Entrant] = field(default_factory=dict)
    memberships: Sequence[Membership] = ()
    settings: Mapping[str, Settings] = field(default_factory=dict)

    @classmethod
    def of(cls, store: "Store") -> "Known":
        """Read a store's entrants, memberships and settings."""
        return cls(store.entrants.all(), store.entrants.memberships(), store.settings())

    @cached_property
    def by_folded_name(self) -> dict[str, Entrant]:
        """The entrants by their names, without regard to letter case."""
        return {name.casefold(): entrant for name, entrant in self.entrants.items()}

    @property
    def has_submissions(self) -> bool:
        """Whether the submissions folder has ever held an entrant's bot."""
        return bool(self._by_folder)

    def owner_of(self, folder: str, listed: Collection[str]) -> str:
        """Return the name of the entrant whose bot has this name in the submissions folder. The entrant may be new.

        `listed` has the names of the organiser's bots in lower case. No submission plays under one of them.
        """
        namesake = self.entrants.get(folder) or self.by_folded_name.get(folder.casefold())
        is_listed = folder.casefold() in listed
        if namesake and not namesake.listed and not is_listed:
            return namesake.name
        earlier_owner = self._by_folder.get(folder.casefold())
        if earlier_owner and earlier_owner.name.casefold() not in listed:
            return earlier_owner.name
        if is_listed:
            return unused(folder, {*listed, *self._names_in_use()})
        if namesake:
            return namesake.name  # the organiser has moved a listed bot into the folder
        return folder

    def _names_in_use(self) -> set[str]:
        """Return the case-folded names of the entrants that a run has seen, or that have a number on a server.

        An entrant that no run has seen since the store was upgraded may be the very submission that needs a name.
        """
        return {name for name, entrant in self.by_folded_name.items() if entrant.listed is not None or entrant.number}

    @cached_property
    def _by_folder(self) -> dict[str, Entrant]:
        return {entrant.folder.casefold(): entrant for entrant in self.entrants.values() if entrant.folder}
