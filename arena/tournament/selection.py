"""Which tournaments take part in a run, and with which seeds."""

import secrets
from collections.abc import Sequence
from functools import cache

from arena.model.settings import Qualifiers, SandboxLevel, Settings
from arena.model.status import Status
from arena.model.tournament import FreezeOrder, Tournament
from arena.tournament.field import FieldChooser
from arena.tournament.finals import leaves_with_qualifier
from arena.tournament.formats import format_of

_ARCHIVED = "It is archived with its qualifier."


class Selection:
    """The tournaments of one run: the `chosen` ones, and any that must be frozen or finished whatever was chosen."""

    def __init__(self, chosen: Sequence[Settings], fields: FieldChooser, level: SandboxLevel) -> None:
        self._contest = fields.contest
        self._store = fields.store
        self._as_of = fields.evidence.as_of
        self._level = level
        self.in_file = {settings.name: settings for settings in self._contest.tournaments}
        self.to_play = {settings.name for settings in chosen}  # any other tournament is at most frozen
        self.waiting = {settings.name: settings for settings in chosen}  # those that have no field yet
        self.given_field: set[str] = set()
        self.stored = cache(self._store.tournament)  # cached, since a long schedule is slow to read
        self._seeds = {name: self._seed_for(name) for name in self.in_file}
        self._add_ordered_and_unfinished()

    def without_field(self, settings: Settings, before: Tournament | None) -> Tournament:
        """A tournament with no participants or schedule, which keeps its stored status and what the jury has done."""
        tournament = Tournament(settings, self._seeds[settings.name], self._level, status=Status.WAITING)
        tournament.disqualified = self._store.jury.disqualified(settings.name)
        if before:
            tournament.status = before.status
            tournament.unfrozen = before.unfrozen
            tournament.freeze_order = before.freeze_order
        if settings.name not in self.in_file:
            tournament.in_file = False
            if not tournament.freeze_order:  # with an order, the next run takes it up if this one is interrupted
                tournament.freeze_order = FreezeOrder(self._as_of, _ARCHIVED)
        return tournament

    def keep_secret_seeds(self) -> None:
        """Store the seed of each waiting tournament that is in the file, but is given no seed there."""
        waiting_in_file = self.waiting.keys() & self.in_file.keys()
        for name in waiting_in_file - self._contest.seeds.keys():
            self._store.keep_secret_seed(name, self._seeds[name])

    def _seed_for(self, name: str) -> str:
        """A tournament's seed from the file, or else its stored secret seed, or else a new one."""
        return self._contest.seeds.get(name) or self._store.secret_seed(name) or secrets.token_hex(16)

    def _add_ordered_and_unfinished(self) -> None:
        """Add the tournaments that the jury has ordered frozen, and those that have left the file with games to come.

        The second kind is added only if the run plays anything at all.
        """
        files = self._store.files()
        for stored in self._store.outlines():
            name = stored.name
            if name in self.in_file:
                if stored.freeze_order:
                    self.waiting.setdefault(name, self.in_file[name])
            elif self.to_play and files[name] == self._contest.file.name and self._must_be_finished(stored):
                self.waiting[name] = stored.settings
                self._seeds[name] = stored.seed
                self.to_play.add(name)

    def _must_be_finished(self, stored: Tournament) -> bool:
        """Whether a tournament that is not in the file has games to come: deciding ones, or a final's."""
        if not stored.is_fixed:
            return bool(stored.freeze_order) or leaves_with_qualifier(self._store, stored, self.in_file)
        # The jury can reopen a final by changing who qualified, and a knockout by changing who went through.
        can_reopen = isinstance(stored.settings.bots, Qualifiers) or format_of(stored).eliminates
        return stored.status is Status.DECIDING and bool(stored.deal_set or can_reopen)
