"""Embargoes: what anyone but the organiser may see of a tournament that is played unseen."""

from collections.abc import Collection
from dataclasses import replace

from arena.model.status import Status
from arena.model.tournament import Tournament
from arena.store import Store
from arena.tournament.finals import qualifier_of
from arena.tournament.formats import format_of


def note_embargoes(store: Store, wanted: Collection[str]) -> None:
    """Store the embargoes that a file asks for. Only a release lifts one, so no slip in an edit shows a result."""
    stored = store.facts.embargoes.get()  # by tournament: how many rounds are released, or None once it is lifted
    # A lifted embargo is forgotten once the file drops it, so that it can be set again.
    kept = {name: rounds for name, rounds in stored.items() if rounds is not None or name in wanted}
    embargoes = dict.fromkeys(wanted, 0) | kept
    if embargoes != stored:
        store.facts.embargoes.set(embargoes)
        store.facts.saves.add_one()


def embargoed_qualifier(store: Store, tournament: Tournament) -> str | None:
    """The name of a qualifier under embargo, however far back, whose results a tournament's field would give away."""
    seen = {tournament.name}
    qualifier = qualifier_of(store, tournament)
    while qualifier and qualifier.name not in seen:
        if qualifier.is_embargoed:
            return qualifier.name
        seen.add(qualifier.name)
        qualifier = qualifier_of(store, qualifier)
    return None


def as_released(store: Store, tournament: Tournament) -> Tournament:
    """A tournament with only what has been released of it. If no embargo bears on it, the same object is returned."""
    if embargoed_qualifier(store, tournament):  # not even its field may be seen
        return Tournament(
            tournament.settings,
            tournament.seed,
            tournament.level,
            status=Status.DECIDING if tournament.archived else Status.WAITING,
            in_file=tournament.in_file,
            released_rounds=0,
        )
    rounds = tournament.released_rounds
    if rounds is None:
        return tournament
    status = Status.DECIDING if tournament.is_fixed else tournament.status
    schedule = [match for match in tournament.schedule if match.pairing_round and match.pairing_round <= rounds]
    shown = replace(tournament, schedule=schedule, byes=tournament.byes[:rounds], status=status, closed=False)
    # The length is worked out again, since the true one would tell how many matches were tied.
    shown_format = format_of(shown)
    if shown_format.shortfall():
        shown.planned_matches = 0
    else:
        extra_matches = [match for match in schedule if match.extra]
        shown.planned_matches = shown_format.count_matches() + len(extra_matches)
    return shown
