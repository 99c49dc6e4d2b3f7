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
    stored = store.facts.embargoes.get()
    # One that was lifted is forgotten once the file drops it, so that it can be set again.
    kept = {name: rounds for name, rounds in stored.items() if rounds is not None or name in wanted}
    if (embargoes := dict.fromkeys(wanted, 0) | kept) != stored:
        store.facts.embargoes.set(embargoes)
        store.facts.saves.add_one()


def embargoed_qualifier(store: Store, tournament: Tournament) -> str | None:
    """The tournament under embargo whose results this one's field would give away, if there is one."""
    seen = {tournament.name}
    while (source := qualifier_of(store, tournament)) and source.name not in seen:
        if source.is_embargoed:
            return source.name
        seen.add(source.name)
        tournament = source
    return None


def as_released(store: Store, tournament: Tournament) -> Tournament:
    """A tournament with only what has been released of it. One that no embargo bears on is returned itself."""
    status = Status.DECIDING if tournament.is_fixed else tournament.status
    if embargoed_qualifier(store, tournament):
        status = Status.DECIDING if tournament.archived else Status.WAITING
        settings = tournament.settings
        seed = tournament.seed
        level = tournament.level
        return Tournament(settings, seed, level, status=status, in_file=tournament.in_file, released_rounds=0)
    if (rounds := tournament.released_rounds) is None:
        return tournament
    schedule = [match for match in tournament.schedule if match.pairing_round and match.pairing_round <= rounds]
    shown = replace(tournament, schedule=schedule, byes=tournament.byes[:rounds], status=status, closed=False)
    kind = format_of(shown)
    # The true length would tell how many matches were tied.
    shown.planned_matches = 0 if kind.shortfall() else kind.count_matches() + sum(match.extra for match in schedule)
    return shown
