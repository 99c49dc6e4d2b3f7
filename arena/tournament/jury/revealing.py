"""Revealing a seed, which closes its tournaments for good."""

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
        if not (chosen := store.tournaments(only)):
            raise ArenaError(f"No tournament has begun in {store.folder}, so there is no seed to reveal.")
        seeds = {tournament.seed for tournament in chosen}
        shown = {each.name: each for each in (*chosen, *store.tournaments(archived=True)) if each.seed in seeds}
        for tournament in shown.values():
            if tournament.status is not Status.FINAL:
                _require_verdicts(store, tournament)
                if not force:
                    _require_end(store, tournament, is_chosen=tournament in chosen)
        for seed in seeds:
            store.reveal(seed)
    return list(shown.values())


def _require_verdicts(store: Store, tournament: Tournament) -> None:
    if names := sorted(
        {each.name for each in store.hand_ins.waiting() if each.came_by(tournament.cutoff_for(each.name))}
    ):
        raise ArenaError(
            f"What {join_words(names)} handed in for {tournament.name} came in time, and has no verdict yet. "
            "Revealing the seed would leave it out for good. Let the server or `arena run` check it first."
        )


def _require_end(store: Store, tournament: Tournament, is_chosen: bool) -> None:
    name = tournament.name
    if not store.is_complete(tournament):
        shared = "" if is_chosen else " has the same seed, and"
        raise ArenaError(
            f"{name}{shared} is unfinished. Revealing the seed would close it for good. "
            "Finish it with `arena run`, or pass --force."
        )
    ends = tournament.cutoffs
    if ends and max(ends) > times.now():
        raise ArenaError(
            f"{name} takes new versions until {times.show_time(max(ends))}. Revealing the seed would "
            "close it for good. Wait until then, or run `arena reveal --force`."
        )
    if not ends and store.has_server():
        raise ArenaError(
            f"{name} has had no deciding games, and revealing the seed would make its practice final. "
            "Freeze it first, or run `arena reveal --force`."
        )
    unplayed = store.hand_ins.after(tournament.last_hand_in)
    if ends or any(each.may_play and each.via not in ("listed", "placed") for each in unplayed):
        raise ArenaError(
            f"{name} may lack versions that came in time. Revealing the seed would leave them out for good. "
            "Let the server or `arena run` play it first, or run `arena reveal --force`."
        )
