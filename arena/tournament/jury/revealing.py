"""Revealing a seed, which closes its tournaments permanently."""

from arena import times
from arena.errors import ArenaError
from arena.model.status import Status
from arena.model.tournament import Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.jury.acts import ruling


def reveal(store: Store, only: str | None, force: bool = False) -> list[Tournament]:
    """Make seeds public. Returns every tournament that is closed by it, since one seed may serve several."""
    with ruling(store):
        chosen = store.tournaments(only)
        if not chosen:
            raise ArenaError(f"No tournament has begun in {store.folder}, so there is no seed to reveal.")
        seeds = {tournament.seed for tournament in chosen}
        tournaments = [*chosen, *store.tournaments(archived=True)]
        closing = {tournament.name: tournament for tournament in tournaments if tournament.seed in seeds}
        for tournament in closing.values():
            if tournament.status is not Status.FINAL:
                _require_verdicts(store, tournament)
                if not force:
                    _require_end(store, tournament, is_chosen=tournament in chosen)
        for seed in seeds:
            store.reveal(seed)
    return list(closing.values())


def _require_verdicts(store: Store, tournament: Tournament) -> None:
    """Raise ArenaError if a hand-in that came in time for a tournament has no verdict yet."""
    in_time = (hand_in for hand_in in store.hand_ins.waiting() if hand_in.came_by(tournament.cutoff_for(hand_in.name)))
    names = sorted({hand_in.name for hand_in in in_time})
    if names:
        raise ArenaError(
            f"What {join_words(names)} handed in for {tournament.name} came in time, and has no verdict yet. "
            "Revealing the seed would leave it out for good. Let the server or `arena run` check it first."
        )


def _require_end(store: Store, tournament: Tournament, is_chosen: bool) -> None:
    """Raise ArenaError if a tournament that is not final has games to come, or may have versions to come."""
    name = tournament.name
    if not store.is_complete(tournament):
        shared = "" if is_chosen else " has the same seed, and"
        raise ArenaError(
            f"{name}{shared} is unfinished. Revealing the seed would close it for good. "
            "Finish it with `arena run`, or pass --force."
        )
    cutoffs = tournament.cutoffs
    if cutoffs and max(cutoffs) > times.now():
        raise ArenaError(
            f"{name} takes new versions until {times.show_time(max(cutoffs))}. Revealing the seed would "
            "close it for good. Wait until then, or run `arena reveal --force`."
        )
    if not cutoffs and store.has_server():
        raise ArenaError(
            f"{name} has had no deciding games, and revealing the seed would make its practice final. "
            "Freeze it first, or run `arena reveal --force`."
        )
    later_hand_ins = store.hand_ins.after(tournament.last_hand_in)
    has_later_version = any(hand_in.may_play and hand_in.via not in ("listed", "placed") for hand_in in later_hand_ins)
    if cutoffs or has_later_version:  # any cutoffs have passed, but no run has made it final since
        raise ArenaError(
            f"{name} may lack versions that came in time. Revealing the seed would leave them out for good. "
            "Let the server or `arena run` play it first, or run `arena reveal --force`."
        )
