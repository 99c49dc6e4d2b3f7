"""The acts of a contest's jury, for the commands and for the server's page. Each is logged, except revealing.

An act is one short transaction, so it can be made while games are played. Whatever needs bots to be run, as freezing
and rejudging do, is stored as an order, which the scheduler carries out.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from arena import times
from arena.errors import ArenaError, UsageError
from arena.model.jury import JuryAct
from arena.model.match import game_id
from arena.model.record import StoredGame
from arena.model.settings import Qualifiers
from arena.model.status import Event, Status
from arena.model.tournament import FreezeOrder, Tournament
from arena.store import Store
from arena.text import count, join_words, one_line
from arena.tournament.file import Contest
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress

MAX_REASON = 1000

_Game = tuple[str, int]  # its match's id, and its number


@contextmanager
def _ruling(store: Store) -> Iterator[None]:
    with store.transaction():
        yield
        store.facts.rulings.add_one()


def _checked(reason: str, needed: bool = False) -> str:
    if needed and not reason.strip():
        raise UsageError("The jury's log needs a reason, which is shown on the site. Pass --reason TEXT.")
    if len(reason) > MAX_REASON:
        raise UsageError(f"The reason is over {MAX_REASON:,} characters long. Shorten it.")
    return one_line(reason)


# Freezing


def freeze(store: Store, contest: Contest | None, name: str, reason: str = "") -> None:
    """Freeze a tournament as it is, if nothing more is expected of it. Otherwise order it frozen as of now."""
    reason = _checked(reason)
    with _ruling(store):
        if contest and name not in store.files():
            _add_waiting(store, contest, name)
        [tournament] = store.tournaments(name)
        if tournament.status is Status.FINAL:
            return
        if not tournament.is_fixed and _stays_as_it_is(store, tournament):
            if shortfall := format_of(tournament).shortfall():
                raise ArenaError(f"{name} was not frozen, since {shortfall.reason}.")
            _freeze_as_it_is(store, tournament, reason)
            return
        if not tournament.is_fixed:
            _require_qualifier(store, tournament)
        tournament.freeze_order = tournament.freeze_order or FreezeOrder(times.now(), reason)
        store.save_outline(tournament)


def describe_freeze(tournament: Tournament) -> str:
    """A sentence on where freezing has left a tournament."""
    if not tournament.is_fixed:
        return f"{tournament.name} takes no later version. It freezes once the earlier ones have their verdicts."
    state = "closed" if tournament.closed else "frozen"
    return f"{tournament.name} is {state}, with {count(len(tournament.bots), 'bot')}. Later versions do not play in it."


def _add_waiting(store: Store, contest: Contest, name: str) -> None:
    [settings] = contest.chosen(name)
    seed = contest.seeds.get(name) or store.secret_seed(name) or secrets.token_hex(16)
    if name not in contest.seeds:
        store.keep_secret_seed(name, seed)
    store.save(Tournament(settings, seed, "full", status=Status.WAITING), contest.file.name)


def _stays_as_it_is(store: Store, tournament: Tournament) -> bool:
    """A deadline or a server has promised entrants that what they hand in will play, so there it must."""
    if not tournament.in_file:
        return True
    if tournament.settings.deadline or store.facts.files_in_force.get() or store.hand_ins.waiting():
        return False
    return format_of(tournament).is_over(store.is_complete(tournament))


def _require_qualifier(store: Store, tournament: Tournament) -> None:
    if isinstance(field := tournament.settings.bots, Qualifiers):
        source = store.tournament(field.source)
        if not source or not store.is_complete(source):
            raise ArenaError(f"{tournament.name} has no field to freeze, since {field.source} must be finished first.")


def _freeze_as_it_is(store: Store, tournament: Tournament, reason: str) -> None:
    now = times.now()
    tournament.freeze(now, tuple(name for name, end in tournament.settings.extensions.items() if end > now))
    tournament.note_progress(store.is_complete(tournament))
    store.save(tournament, store.files()[tournament.name])
    store.jury.add(JuryAct(now, "freeze", tournament.name, None, reason))


def restore(store: Store, name: str, reason: str = "") -> None:
    """Put a tournament back as it was when it was last finished, before a run changed it, and freeze it."""
    with _ruling(store):
        [stored] = store.tournaments(name)
        if stored.closed:
            raise ArenaError(f"{name} is closed, since its seed has been revealed, so it stays as it is.")
        if not (finished := store.last_finished(name)):
            raise ArenaError(
                f"{name} has not changed since it was finished, or has been pruned since. Leave out --restore."
            )
        kind = format_of(finished)
        finished.schedule_key = kind.schedule_key()
        finished.schedule = store.schedule(finished) if finished.schedule_key else []
        kind.extend(StoredProgress(store, finished))
        _freeze_as_it_is(store, finished, _checked(reason) or "Put back as it was when it was finished.")


def unfreeze(store: Store, name: str, reason: str = "") -> str:
    """Let the next run choose a frozen tournament's field and settings again."""
    with _ruling(store):
        [tournament] = store.tournaments(name)
        if tournament.closed:
            raise ArenaError(f"{name} is closed for good, since its seed is public.")
        if not tournament.frozen and not tournament.freeze_order:
            raise ArenaError(f"{name} is not frozen.")
        if tournament.frozen:
            tournament.move(Event.UNFROZEN)
            tournament.note_field_chosen()
            store.jury.add(JuryAct(times.now(), "unfreeze", name, None, _checked(reason)))
        tournament.frozen = None
        tournament.freeze_order = None
        store.save_outline(tournament)
    return f"{name} is no longer frozen. The next run chooses its field again."


# Revealing


def reveal(store: Store, only: str | None, force: bool = False) -> list[Tournament]:
    """Make seeds public. Returns every tournament that is closed by it, since one seed may serve several."""
    with _ruling(store):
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
    unplayed = store.hand_ins.after(tournament.last_hand_in)
    if ends or any(each.may_play and each.via not in ("listed", "placed") for each in unplayed):
        raise ArenaError(
            f"{name} may lack versions that came in time. Revealing the seed would leave them out for good. "
            "Let the server or `arena run` play it first, or run `arena reveal --force`."
        )


# Disqualifying


def disqualify(
    store: Store, bot: str, only: str | None, reason: str, undo: bool = False, archived: bool = False
) -> str:
    """Take an entrant out of the standings, or put it back. No game is deleted.

    It holds for the `only` tournament, or else for all present and future ones, and for the `archived` if asked.
    """
    with _ruling(store):
        tournaments = store.tournaments(only, archived=True)
        spared = [each for each in tournaments if each.archived and not (only or archived)]
        affected = [each for each in tournaments if each not in spared]
        advice = _advice_on_archived(bot, spared, undo)
        if undo and not any(bot in each.disqualified for each in affected):
            where = only or ("any tournament that is not archived" if spared else "any tournament")
            raise ArenaError(f"{bot} is not disqualified from {where}, so there is nothing to undo.{advice}")
        if only and not undo and not _is_entered(bot, affected[0]):
            raise UsageError(f"{bot} is not in {only}. Leave out --tournament to disqualify it from all.")
        reason = _checked(reason, needed=not undo)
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


# Rejudging


def rejudge(
    store: Store,
    only: str | None,
    reason: str,
    games: Sequence[str] = (),
    forfeits_of: str | None = None,
    damaged: bool = False,
) -> dict[str, int]:
    """Order games to be played again. Returns the id of the act for each tournament that has any.

    A bot's forfeits in an archived tournament are taken only if that is the `only` one.
    """
    reason = _checked(reason, needed=True)
    named = [store.games.find(game) for game in games]
    chosen = {
        each.name: set(_chosen_games(store, each, named, forfeits_of if only or not each.archived else None, damaged))
        for each in store.tournaments(only, archived=True)
    }
    counting = {game_id(*game) for own in chosen.values() for game in own}
    if stale := [game.id for game in named if game.id not in counting]:
        raise UsageError(
            f"Nothing was rejudged, since {join_words(stale)} does not count in {only or 'any tournament'}."
        )
    with _ruling(store):
        acts = {}
        for act, name, numbers in store.jury.rejudging():  # asking again for what is ordered already adds nothing
            if ordered := chosen.get(name, set()) & {(match, number) for match in numbers for number in numbers[match]}:
                chosen[name] -= ordered
                acts[name] = act
        for name, own in chosen.items():
            if own:
                acts[name] = store.jury.order_rejudging(JuryAct(times.now(), "rejudge", name, forfeits_of, reason), own)
    return acts


def _chosen_games(
    store: Store, tournament: Tournament, named: Sequence[StoredGame], bot: str | None, damaged: bool
) -> Iterator[_Game]:
    for match in tournament.schedule if damaged else ():
        intact = {number: bool(record and is_intact) for number, record, is_intact in store.games.checked(match)}
        # A run plays the missing games of an open tournament, but not those of a closed one.
        lost = range(match.games) if tournament.closed and match.stopped_after is None else ()
        yield from ((match.id, number) for number in {*intact, *lost} if not intact.get(number))
    matches = {match.id: match for match in tournament.schedule}
    for game in named:
        if game.match_id in matches and game.record.number < matches[game.match_id].games:
            yield game.match_id, game.record.number
    for match, game in store.games.scheduled(tournament, only_faults=True, bot=bot) if bot else ():
        if any(fault.forfeit and game.bots[fault.seat] == bot for fault in game.record.faults):
            yield match.id, game.record.number
