"""Tournaments whose seed has been revealed. A bot could know their cards, so a run plays no more of them."""

from collections.abc import Callable

from arena.model.settings import Settings
from arena.model.tournament import Tournament
from arena.tournament.field import FieldChooser


class PublicSeeds:
    """The tournaments that a run leaves out because their seeds are public."""

    def __init__(self, fields: FieldChooser, warn: Callable[[str], None]) -> None:
        self.unchanged: list[str] = []  # the closed tournaments for which the file asks nothing new
        self.refused: list[str] = []  # the tournaments for which the file asks for games with a public seed
        self.objections: dict[str, str] = {}  # by closed tournament: why it cannot take its bots as they are now
        self._store = fields.store
        self._versions = fields.versions
        self._warn = warn

    def add(self, wanted: Tournament, before: Tournament | None) -> None:
        """List a tournament as `refused` if the file asks for new games, or else as `unchanged`."""
        name = wanted.name
        if not before or not before.closed:
            self.refused.append(name)
            self._warn(
                f"{name} cannot be played with a seed that has been revealed. Change its `seed`, or take it out."
            )
            return
        objection = (
            f"{name} is closed, since its seed has been revealed. Its results stay as they are. "
            "To play again, give it a new `name`, and a new `seed` if it has one."
        )
        is_edited = before.seed != wanted.seed or before.settings.keys_unlike(wanted.settings, ignoring=["bots"])
        if is_edited:
            self.refused.append(name)
            self._warn(objection)
            return
        self.unchanged.append(name)
        is_unfinished = not self._store.is_complete(before)
        if is_unfinished or (not before.frozen and self._has_other_bots(before, wanted.settings)):
            self.objections[name] = objection

    def _has_other_bots(self, stored: Tournament, wanted: Settings) -> bool:
        """Whether a bot of a stored tournament has a new version, or the file now names other bots for it."""
        has_new_version = any(self._versions.latest(name) != bot.as_handed_in for name, bot in stored.bots.items())
        return has_new_version or stored.settings.bots != wanted.bots
