"""The finals of a run: when their qualifiers have leaders, who those are, and what happens when they change."""

import shlex
from collections.abc import Callable, Mapping

from arena.errors import ArenaError
from arena.model.settings import Qualifiers, Settings
from arena.model.status import Event
from arena.model.tournament import Tournament
from arena.text import join_words
from arena.tournament.field import FieldChooser
from arena.tournament.finals import has_places_to_fill
from arena.tournament.rulings import Rulings
from arena.tournament.selection import Selection
from arena.tournament.tournament_run import TournamentRun

_ACTS_THAT_MAY_CHANGE_LEADERS = ("extension", "lengthen", "rejudge", "unfreeze")


class Qualifying:
    """Follows the qualifiers of a run's finals. The run adds to `runs` each tournament that it plans."""

    def __init__(
        self,
        selection: Selection,
        runs: Mapping[str, TournamentRun],
        fields: FieldChooser,
        rulings: Rulings,
        warn: Callable[[str], None],
    ) -> None:
        self._selection = selection
        self._runs = runs
        self._fields = fields
        self._store = fields.store
        self._rulings = rulings
        self._warn = warn

    def is_ready(self, settings: Settings) -> bool:
        """Whether a tournament's field can be chosen now. If not, it must wait for its qualifier."""
        if not isinstance(settings.bots, Qualifiers):
            return True
        qualifier_name = settings.bots.source
        if self._keeps_its_finalists(settings.name, qualifier_name):
            return True
        if qualifier_name in self._selection.given_field:
            return self._has_leaders(qualifier_name)
        if qualifier_name in self._selection.waiting:
            return False
        # This run does not play the qualifier, so what is stored decides.
        qualifier = self._store.tournament(qualifier_name)
        if qualifier and qualifier.may_change_field:
            return False
        if settings.name in self._selection.to_play:
            return True  # if the qualifier is unfinished, `leaders` raises an error that says so
        return bool(qualifier and self._store.is_complete(qualifier))

    def _keeps_its_finalists(self, name: str, qualifier_name: str) -> bool:
        """Whether a final needs nothing from its qualifier: it is closed, or frozen with no place to fill."""
        final = self._store.outline(name)
        if not final or not final.is_fixed:
            return False
        return final.closed or not has_places_to_fill(self._store, final, qualifier_name)

    def _has_leaders(self, name: str) -> bool:
        """Whether a tournament of this run is complete, with a field that no cutoff is still to change."""
        run = self._runs.get(name)
        if not run or not run.is_complete:
            return False
        return not run.tournament.may_change_field and name not in self._fields.postponed

    def leaders(self, qualifiers: Qualifiers) -> list[str]:
        """The names of the bots that qualify, best first. Raises ArenaError if their tournament is unfinished."""
        from arena.tournament.standings import standings_of  # numpy is slow to import, and would be forked

        run = self._runs.get(qualifiers.source)
        source = run.tournament if run else self._store.tournament(qualifiers.source)
        standings = standings_of(self._store, source) if source else None
        if not standings or not standings.complete:
            raise ArenaError(f"{qualifiers.source} must be finished first. Run it, or leave out --tournament.")
        rows = standings.ranked
        top = qualifiers.top
        is_tied_at_cut = len(rows) > top and rows[top - 1].rank == rows[top].rank
        if is_tied_at_cut:
            tied = join_words(row.bot for row in rows if row.rank == rows[top].rank)
            self._fields.warn(
                f"{tied} are tied for the last place in the top {top} of {qualifiers.source}, so the cut "
                "between them is arbitrary. To settle it by play, raise its `games`; or raise `top`."
            )
        return [row.bot for row in rows[:top]]

    def clear_fields_of_waiting_finals(self) -> None:
        """Store each waiting final whose qualifier is undecided with no field, unless the final is frozen or closed."""
        undecided = {name for name in self._runs if not self._has_leaders(name)}
        for stored in self._store.outlines():
            if stored.may_change_field and stored.name not in self._runs:
                undecided.add(stored.name)
        for name, settings in self._selection.waiting.items():
            if not isinstance(settings.bots, Qualifiers) or settings.bots.source not in undecided:
                continue
            final = self._selection.without_field(settings, self._store.outline(name))
            if not final.is_fixed and not self._store.is_revealed(final.seed):
                undecided.add(name)  # it may be the qualifier of another final
                self._save_as_waiting(final)

    def _save_as_waiting(self, final: Tournament) -> None:
        """Store a final that has lost its field. If it was complete, the jury can still restore it."""
        stored = self._store.tournament(final.name)
        if stored and self._store.is_complete(stored):
            self._store.keep_finished(stored.name)
        final.move(Event.FIELD_LOST)
        self._store.save(final, self._fields.contest.file.name)
        self._selection.stored.cache_clear()

    def handle_outdated_finals(self) -> None:
        """Warn of each final that no longer has its qualifier's leaders, and clear its field unless it is frozen."""
        for name, settings in self._selection.in_file.items():
            qualifiers = settings.bots
            if not isinstance(qualifiers, Qualifiers) or not self._has_leaders(qualifiers.source):
                continue
            final = self._store.outline(name)
            if not final or not self._may_be_outdated(final, qualifiers.source):
                continue
            entered = {participant.bot.name for participant in final.participants}
            if entered == {*self.leaders(qualifiers), *settings.against}:
                continue
            if final.frozen:
                self._warn(
                    f"{qualifiers.source} has new leaders, and {name} is frozen with the earlier ones. To play it with "
                    f"the new ones, run `arena freeze --undo --tournament {shlex.quote(name)}`."
                )
            else:
                self._warn(f"{qualifiers.source} has new leaders, so {name} waits to be played again.")
                with self._rulings.transaction():
                    self._save_as_waiting(self._selection.without_field(final.settings, final))

    def _may_be_outdated(self, final: Tournament, qualifier_name: str) -> bool:
        """Whether a final's field is worth comparing with its qualifier's leaders.

        It is if the final is frozen and the jury has changed the qualifier, or if --tournament left the final out.
        """
        if not final.participants or final.closed:
            return False
        if final.frozen:
            return any(act.action in _ACTS_THAT_MAY_CHANGE_LEADERS for act in self._store.jury.acts(qualifier_name))
        return final.name not in self._runs
