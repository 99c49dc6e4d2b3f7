"""Taking an entrant out of the standings, and putting it back."""

from collections.abc import Sequence

from arena import times
from arena.errors import ArenaError, UsageError
from arena.model.settings import Qualifiers
from arena.model.tournament import Action, JuryAct, Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.jury.acts import checked_reason, ruling


def disqualify(
    store: Store, bot: str, only: str | None, reason: str, undo: bool = False, archived: bool = False
) -> str:
    """Take an entrant out of the standings, or put it back. No game is deleted.

    The act holds for the `only` tournament, or else for all present and future ones, and for the `archived` if asked.
    Returns a sentence on what was done.
    """
    with ruling(store):
        tournaments = store.tournaments(only, archived=True)
        spared = [] if only or archived else [tournament for tournament in tournaments if tournament.archived]
        affected = [tournament for tournament in tournaments if tournament not in spared]
        changed = {tournament.name for tournament in affected if _would_change(bot, tournament, undo)}
        advice = _advice_on_archived(bot, spared, undo)
        if undo and not changed:
            where = only or ("any tournament that is not archived" if spared else "any tournament")
            raise ArenaError(f"{bot} is not disqualified from {where}, so there is nothing to undo.{advice}")
        if only and not undo and not _is_entered(bot, affected[0]):
            raise UsageError(f"{bot} is not in {only}. Leave out --tournament to disqualify it from all.")
        reason = checked_reason(reason, needed=not undo)
        action: Action = "reinstate" if undo else "disqualify"
        spared_names = tuple(tournament.name for tournament in spared)
        store.jury.add(JuryAct(times.now(), action, only, bot, reason, spared=spared_names))
        _reopen_finals(store, bot, qualifiers=changed)
    outcome = "is back in" if undo else "is disqualified from"
    where = only or ("every tournament that is not archived" if spared else "every tournament")
    return f"{bot} {outcome} {where}.{advice}"


def _would_change(bot: str, tournament: Tournament, undo: bool) -> bool:
    """Whether disqualifying a bot, or undoing that, would make a difference to a tournament."""
    is_disqualified = bot in tournament.disqualified
    return is_disqualified if undo else not is_disqualified


def _is_entered(bot: str, tournament: Tournament) -> bool:
    """Whether a bot is in a tournament's field, or was when the tournament froze."""
    frozen_field = tournament.frozen.field if tournament.frozen else ()
    return any(participant.bot.name == bot for participant in (*tournament.participants, *frozen_field))


def _advice_on_archived(bot: str, archived: Sequence[Tournament], undo: bool) -> str:
    """A sentence to append on the archived tournaments that the act would have changed. It is empty if none would."""
    names = [
        tournament.name
        for tournament in archived
        if _is_entered(bot, tournament) and _would_change(bot, tournament, undo)
    ]
    return f" To change {join_words(names)} too, name each one or pass --archived." if names else ""


def _reopen_finals(store: Store, bot: str, qualifiers: set[str]) -> None:
    """Reopen each frozen final that a bot reached through one of these qualifiers, even if the final is archived."""
    for final in store.outlines():
        field = final.settings.bots
        if isinstance(field, Qualifiers) and field.source in qualifiers and _is_entered(bot, final):
            final.note_progress(is_complete=False)
            store.save_outline(final)
