"""Releasing a tournament from its embargo."""

from arena import times
from arena.errors import ArenaError, UsageError
from arena.model.tournament import JuryAct, Tournament
from arena.store import Store
from arena.text import count
from arena.tournament.embargo import embargoed_qualifier
from arena.tournament.formats import format_of
from arena.tournament.jury.acts import checked_reason, ruling


def release(store: Store, name: str, rounds: int | None = None, reason: str = "") -> str:
    """Lift a tournament's embargo, or release only its first `rounds`. Returns a sentence on what was done."""
    with ruling(store):
        [tournament] = store.tournaments(name)
        if qualifier := embargoed_qualifier(store, tournament):
            raise ArenaError(f"The field of {name} would give away the results of {qualifier}. Release that first.")
        if tournament.released_rounds is None:
            raise ArenaError(f"{name} is under no embargo, so all of it can be seen already.")
        if rounds:
            rounds = _checked_round(tournament, rounds)
        if rounds and rounds <= tournament.released_rounds:
            return f"{name} is released as far as round {tournament.released_rounds} already."
        store.facts.embargoes.set(store.facts.embargoes.get() | {name: rounds})
        extent = f"As far as round {rounds}." if rounds else ""
        logged_reason = f"{extent} {checked_reason(reason)}".strip()
        store.jury.add(JuryAct(times.now(), "release", name, None, logged_reason))
    return f"{name} is released as far as round {rounds}." if rounds else f"{name} is released."


def _checked_round(tournament: Tournament, number: int) -> int | None:
    """Check that a tournament has this round. Returns its number, or None for the last round, which releases all."""
    name = tournament.name
    if not tournament.participants:
        raise ArenaError(f"{name} has no field yet, and so no rounds. Wait until its qualifier is finished.")
    last = format_of(tournament).count_rounds()
    if not last:
        raise UsageError(f"Only a knockout or a Swiss is released round by round. Release all of {name} at once.")
    if number > last:
        raise UsageError(f"{name} has only {count(last, 'round')}.")
    return None if number == last else number
