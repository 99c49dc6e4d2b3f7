"""Tournaments whose seed is public. A bot could know the cards, so what is stored stays as it is."""

from dataclasses import replace

from arena.model.tournament import Tournament
from arena.store import Store
from arena.tournament.file import Contest


def is_closed(store: Store, wanted: Tournament) -> bool:
    """Whether its seed is public, or that of the results which it would replace."""
    return store.is_revealed(wanted.seed) or store.is_closed(wanted.name)


def objection(store: Store, wanted: Tournament) -> str | None:
    """Why a closed tournament cannot be as the file asks. None if it already is."""
    stored = store.tournament(wanted.name)
    if stored is None or not store.is_revealed(stored.seed):
        return f"{wanted.name} cannot be played with a seed that has been revealed. Change its `seed`, or take it out."
    if _terms(stored) == _terms(wanted) and store.is_complete(stored):
        return None
    return (
        f"{wanted.name} is closed, since its seed has been revealed. Its results stay as they are. "
        "To play again, give it a new `name`, and a new `seed` if it has one."
    )


def relabel(store: Store, name: str, contest: Contest) -> None:
    """Labels are no part of the results, so they can still be mended."""
    if stored := store.tournament(name):
        labels = {bot: contest.labels.get(bot, bot) for bot in contest.bots}
        stored.participants = tuple(
            replace(each, label=labels.get(each.bot.name, each.label)) for each in stored.participants
        )
        store.save(stored, contest.file.name, known_matches=len(stored.schedule))


def _terms(tournament: Tournament) -> object:
    return tournament.seed, tournament.settings, [participant.bot for participant in tournament.participants]
