"""Freezing a tournament, restoring it and unfreezing it."""

import secrets
from dataclasses import replace
from datetime import datetime

from arena import times
from arena.errors import ArenaError
from arena.model.settings import Qualifiers
from arena.model.status import Status
from arena.model.tournament import FreezeOrder, JuryAct, Tournament
from arena.store import Store
from arena.text import count, join_words
from arena.tournament.deal_sets import freeze_field, leave_out_disqualified, needs_deciding_games
from arena.tournament.file import Contest
from arena.tournament.formats import format_of
from arena.tournament.jury.acts import checked_reason, ruling
from arena.tournament.progress import StoredProgress, is_over


def freeze(store: Store, contest: Contest | None, name: str, reason: str = "") -> None:
    """Freeze a tournament with the field that it has, if no other is expected. Otherwise order it frozen as of now."""
    reason = checked_reason(reason)
    with ruling(store):
        if contest and name not in store.files():
            _save_as_waiting(store, contest, name)
        [tournament] = store.tournaments(name)
        if tournament.status is Status.FINAL:
            return
        if not tournament.is_fixed and _can_keep_its_field(store, tournament):
            if shortfall := format_of(tournament).shortfall():
                raise ArenaError(f"{name} was not frozen, since {shortfall.reason}.")
            _freeze_with_its_field(store, tournament, reason)
            return
        if not tournament.is_fixed:
            _require_finished_qualifier(store, tournament)
        tournament.freeze_order = tournament.freeze_order or FreezeOrder(times.now(), reason)
        store.save_outline(tournament)


def describe_freeze(tournament: Tournament) -> str:
    """A sentence on where freezing has left a tournament."""
    if not tournament.is_fixed:
        return f"{tournament.name} takes no later version. It freezes once the earlier ones have their verdicts."
    state = "closed" if tournament.closed else "frozen"
    bots = count(len(tournament.bots), "bot")
    counted = " Only its deciding games count, which are on new deals." if tournament.deal_set else ""
    return f"{tournament.name} is {state}, with {bots}. Later versions do not play in it.{counted}"


def _save_as_waiting(store: Store, contest: Contest, name: str) -> None:
    """Store a tournament that no run has seen yet, with no field, so that it can be given a freeze order."""
    [settings] = contest.chosen(name)
    seed = contest.seeds.get(name) or store.secret_seed(name) or secrets.token_hex(16)
    if name not in contest.seeds:
        store.keep_secret_seed(name, seed)
    store.save(Tournament(settings, seed, level="full", status=Status.WAITING), contest.file.name)


def _can_keep_its_field(store: Store, tournament: Tournament) -> bool:
    """Whether a tournament can be frozen with its stored field, without a run choosing the field again.

    A deadline or a server has promised entrants that what they hand in will play, so there a run must choose.
    """
    if not tournament.in_file:
        return True
    if needs_deciding_games(store, tournament) or store.hand_ins.waiting():
        return False
    return is_over(store, tournament)


def _require_finished_qualifier(store: Store, tournament: Tournament) -> None:
    if isinstance(field := tournament.settings.bots, Qualifiers):
        source = store.tournament(field.source)
        if not source or not store.is_complete(source) or source.may_change_field:
            raise ArenaError(f"{tournament.name} has no field to freeze, since {field.source} must be finished first.")


def _freeze_with_its_field(store: Store, tournament: Tournament, reason: str, at: datetime | None = None) -> None:
    """Freeze a tournament as of `at`, or else now, with the field that it has. Store it, and log the act."""
    now = times.now()
    cutoff = at or now
    open_extensions = tuple(name for name, end in tournament.settings.extensions.items() if end > now)
    bots_before = tournament.bots
    needs_new_deals = needs_deciding_games(store, tournament)
    if needs_new_deals:
        leave_out_disqualified(tournament, cutoff)
    freeze_field(tournament, cutoff, open_extensions, needs_new_deals)
    if tournament.bots != bots_before:  # the schedule is for other bots or other deals
        tournament.schedule = []
        tournament.byes = []
        tournament.planned_matches = 0
        tournament.schedule_key = format_of(tournament).schedule_key()
    tournament.note_progress(store.is_complete(tournament))
    store.save(tournament, store.files()[tournament.name])
    store.jury.add(JuryAct(now, "freeze", tournament.name, None, reason))


def restore(store: Store, name: str, reason: str = "") -> None:
    """Put a tournament back as it was when it was last finished, before a run changed it, and freeze it."""
    with ruling(store):
        [stored] = store.tournaments(name)
        if stored.closed:
            raise ArenaError(f"{name} is closed, since its seed has been revealed, so it stays as it is.")
        finished = store.last_finished(name)
        if not finished:
            raise ArenaError(
                f"{name} has not changed since it was finished, or has been pruned since. Leave out --restore."
            )
        # If these very bots were once frozen, that freeze is made again at its own cutoff, so that its games stand.
        earlier_freeze = finished.unfrozen
        cutoff = None
        if earlier_freeze and finished.bots == replace(finished, participants=earlier_freeze.field).bots:
            cutoff = earlier_freeze.at
        else:
            finished.unfrozen = stored.frozen or stored.unfrozen
        _rebuild_schedule(store, finished)
        reason = checked_reason(reason) or "Put back as it was when it was finished."
        _freeze_with_its_field(store, finished, reason, at=cutoff)


def _rebuild_schedule(store: Store, tournament: Tournament) -> None:
    tournament_format = format_of(tournament)
    tournament.schedule_key = tournament_format.schedule_key()
    tournament.schedule = store.schedule(tournament) if tournament.schedule_key else []
    tournament_format.extend(StoredProgress(store, tournament))


def unfreeze(store: Store, name: str, reason: str = "") -> str:
    """Let the next run choose a frozen tournament's field and settings again. Returns a sentence on what was done."""
    with ruling(store):
        [tournament] = store.tournaments(name)
        if tournament.closed:
            raise ArenaError(f"{name} is closed for good, since its seed is public.")
        if not tournament.frozen and not tournament.freeze_order:
            raise ArenaError(f"{name} is not frozen.")
        finals = _finals_frozen_by(store, tournament)
        for affected in (tournament, *finals):
            if affected.frozen:
                affected.unfreeze()
                store.jury.add(JuryAct(times.now(), "unfreeze", affected.name, None, checked_reason(reason)))
            affected.freeze_order = None
            store.save_outline(affected)
    also = f" Nor is {join_words(final.name for final in finals)}, which it froze." if finals else ""
    return f"{name} is no longer frozen.{also} The next run chooses its field again."


def _finals_frozen_by(store: Store, qualifier: Tournament) -> list[Tournament]:
    """The finals that froze at a qualifier's cutoff and are not closed, followed by any that those froze in turn."""
    finals = []
    for stored in store.outlines():
        field = stored.settings.bots
        is_its_final = isinstance(field, Qualifiers) and field.source == qualifier.name
        has_same_cutoff = stored.frozen and stored.frozen.at == qualifier.closes_at
        if is_its_final and has_same_cutoff and not stored.closed:
            finals.append(stored)
    later_finals = []
    for final in finals:
        later_finals += _finals_frozen_by(store, final)
    return finals + later_finals
