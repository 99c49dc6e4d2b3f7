"""Taking an entrant out of the standings, and putting it back."""

from collections.abc import Sequence

from arena import times
from arena.errors import ArenaError, UsageError
from arena.model.settings import Qualifiers
from arena.model.tournament import JuryAct, Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.jury.acts import checked_reason, ruling


def disqualify(
    store: Store, bot: str, only: str | None, reason: str, undo: bool = False, archived: bool = False
) -> str:
    """Take an entrant out of the standings, or put it back. No game is deleted.

    It holds for the `only` tournament, or else for all present and future ones, and for the `archived` if asked.
    """
    with ruling(store):
        tournaments = store.tournaments(only, archived=True)
        spared = [each for each in tournaments if each.archived and not (only or archived)]
        affected = [each for each in tournaments if each not in spared]
        advice = _advice_on_archived(bot, spared, undo)
        if undo and not any(bot in each.disqualified for each in affected):
            where = only or ("any tournament that is not archived" if spared else "any tournament")
            raise ArenaError(f"{bot} is not disqualified from {where}, so there is nothing to undo.{advice}")
        if only and not undo and not _is_entered(bot, affected[0]):
            raise UsageError(f"{bot} is not in {only}. Leave out --tournament to disqualify it from all.")
        reason = checked_reason(reason, needed=not undo)
        names = tuple(each.name for each in spared)
        store.jury.add(JuryAct(times.now(), "reinstate" if undo else "disqualify", only, bot, reason, spared=names))
        _reopen_finals(store, bot, {each.name for each in affected if (bot in each.disqualified) == undo})
    where = only or ("every tournament that is not archived" if spared else "every tournament")
    return f"{bot} {'is back in' if undo else 'is disqualified from'} {where}.{advice}"


def _is_entered(bot: str, tournament: Tournament) -> bool:
    field = (*tournament.participants, *(tournament.frozen.field if tournament.frozen else ()))
    return any(each.bot.name == bot for each in field)


def _advice_on_archived(bot: str, archived: Sequence[Tournament], undo: bool) -> str:
    names = [each.name for each in archived if _is_entered(bot, each) and (bot in each.disqualified) == undo]
    return f" To change {join_words(names)} too, name each one or pass --archived." if names else ""


def _reopen_finals(store: Store, bot: str, qualifiers: set[str]) -> None:
    """A frozen final that the entrant qualified for needs another field, even if it is archived."""
    for final in store.outlines():
        field = final.settings.bots
        if isinstance(field, Qualifiers) and field.source in qualifiers and _is_entered(bot, final):
            final.note_progress(is_complete=False)
            store.save_outline(final)
