"""The acts of a contest's jury: freezing, revealing, disqualifying and rejudging. Each is logged, except revealing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from arena import times
from arena.errors import ArenaError, UsageError
from arena.model.jury import JuryAct
from arena.model.match import MatchFactory, game_id
from arena.model.record import StoredGame
from arena.model.tournament import Freeze, ScheduledMatch, Tournament
from arena.store import Store, open_for_reading, open_for_writing
from arena.text import join_words, one_line
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.file import Contest
from arena.tournament.formats import format_of
from arena.tournament.lookup import entrant_named
from arena.tournament.run import Reporter
from arena.tournament.start import RunOptions, run_contest, session
from arena.tournament.tournament_run import TournamentRun
from arena.workers.dispatch import Task
from arena.workers.pool import Report

MAX_REASON = 1000

Selection = dict[ScheduledMatch, set[int]]
"""Some games of one tournament: their numbers, by match."""


def freeze(
    name: str, load: Callable[[], Contest], options: RunOptions, reporter: Reporter, reason: str = ""
) -> Tournament:
    """Freeze a tournament. A finished one stays as it is, and any other takes the versions handed in so far."""
    reason = _checked(reason)
    with open_for_reading(options.results, missing_ok=True) as store:
        stored = store.tournament(name)
        is_finished = bool(stored and store.is_complete(stored) and not format_of(stored).is_open_ended)
    if stored and stored.is_fixed:
        return stored
    if not is_finished and (not stored or stored.in_file):
        run_contest(load(), replace(options, only=name), reporter, freeze=True)
    with open_for_writing(options.results, create=False) as store:
        [tournament] = store.tournaments(name)
        if why := format_of(tournament).shortfall():
            raise ArenaError(f"{name} was not frozen, since {why}.")
        return _save_frozen(store, tournament, tournament.schedule, reason)


def restore(results: Path, name: str, reason: str = "") -> Tournament:
    """Put a tournament back as it was when it was last finished, before a run changed it, and freeze it."""
    with open_for_writing(results, create=False) as store:
        [stored] = store.tournaments(name)
        if stored.closed:
            raise ArenaError(f"{name} is closed, since its seed has been revealed, so it stays as it is.")
        if not (finished := store.last_finished(name)):
            raise ArenaError(
                f"{name} has not changed since it was finished, or has been pruned since. Leave out --restore."
            )
        TournamentRun(store, finished, None, "", lambda _: {})  # which schedules it again from its stored games
        return _save_frozen(store, finished, (), _checked(reason) or "Put back as it was when it was finished.")


def _save_frozen(store: Store, tournament: Tournament, saved: Sequence[ScheduledMatch], reason: str) -> Tournament:
    now = times.now()
    extensions = tuple(name for name, end in tournament.settings.extensions.items() if end > now)
    tournament.frozen = tournament.frozen or Freeze(now, tournament.participants, extensions)
    store.save(tournament, store.files()[tournament.name], saved)
    store.jury.add(JuryAct(now, "freeze", tournament.name, None, reason))
    store.commit()
    return tournament


def unfreeze(results: Path, name: str, reason: str = "") -> Tournament:
    """Let the next run choose a frozen tournament's field and settings again."""
    with open_for_writing(results, create=False) as store:
        [tournament] = store.tournaments(name)
        if tournament.closed or not tournament.frozen:
            raise ArenaError(
                f"{name} is {'closed for good, since its seed is public' if tournament.closed else 'not frozen'}."
            )
        store.save(replace(tournament, frozen=None), store.files()[name], tournament.schedule)
        store.jury.add(JuryAct(times.now(), "unfreeze", name, None, _checked(reason)))
        store.commit()
        return tournament


def reveal(results: Path, only: str | None, force: bool) -> list[Tournament]:
    """Make seeds public. Returns every tournament that is closed by it, since one seed may serve several."""
    with open_for_writing(results, create=False) as store:
        if not (chosen := store.tournaments(only)):
            raise ArenaError(f"No tournament has begun in {results}, so there is no seed to reveal.")
        seeds, now = {tournament.seed for tournament in chosen}, times.now()
        closed = {
            each.name: each for each in (*chosen, *store.tournaments(archived=True)) if each.seed in seeds
        }.values()
        for tournament in closed:
            if not force and not tournament.closed and not store.is_complete(tournament):
                shared = "" if tournament in chosen else " has the same seed, and"
                raise ArenaError(
                    f"{tournament.name}{shared} is unfinished. Revealing the seed would close it for good. "
                    "Finish it with `arena run`, or pass --force."
                )
            ends = filter(None, [tournament.settings.deadline, *tournament.settings.extensions.values()])
            is_open = not tournament.frozen or tournament.frozen.open_extensions
            if not force and not tournament.closed and is_open and (end := max(ends, default=now)) > now:
                raise ArenaError(
                    f"{tournament.name} takes new versions until {times.show_time(end)}. Revealing the seed would "
                    "close it for good. Wait until then, or run `arena reveal --force`."
                )
        for seed in seeds:
            store.reveal(seed)
        store.commit()
        return list(closed)


def disqualify(results: Path, typed: str, only: str | None, reason: str, undo: bool = False) -> JuryAct:
    """Take an entrant out of the standings of one tournament or of all, or put it back. No game is deleted."""
    with open_for_writing(results, create=False) as store:
        bot, tournaments = entrant_named(store, typed), store.tournaments(only, archived=True)
        where = only or "any tournament"
        if undo and not any(bot in each.disqualified for each in tournaments):
            raise ArenaError(f"{bot} is not disqualified from {where}, so there is nothing to undo.")
        if only and not any(each.bot.name == bot for each in tournaments[0].participants) and not undo:
            raise UsageError(f"{bot} is not in {only}. Leave out --tournament to disqualify it from all.")
        act = JuryAct(times.now(), "reinstate" if undo else "disqualify", only, bot, _checked(reason, needed=not undo))
        store.jury.add(act)
        store.commit()
        return act


def rejudge(
    contest: Contest,
    options: RunOptions,
    reporter: Reporter,
    reason: str,
    games: Sequence[str] = (),
    forfeits_of: str | None = None,
    damaged: bool = False,
) -> dict[str, int]:
    """Play chosen games again, with the same versions and the same cards. Returns how many, by tournament.

    Each old record stays in place until its new one is ready, and is then kept beside it.
    """
    reason, played = _checked(reason, needed=True), {}
    with session(contest, options, reporter) as (store, _, _, checks, dispatcher):
        bot = entrant_named(store, forfeits_of) if forfeits_of else None
        named = [store.games.find(game) for game in games]
        work = []
        for tournament in store.tournaments(options.only, archived=True):
            chosen: Selection = defaultdict(set)
            for match, number in _chosen_games(store, tournament, named, bot, damaged):
                chosen[match].add(number)
            if failures := checks.failures({bot for match in chosen for bot in match.bots}, tournament.settings):
                reasons = "".join(f"\n{bot.name}: {why}" for bot, why in failures.items())
                raise ArenaError(
                    f"Nothing was rejudged, since {join_words(bot.name for bot in failures)} cannot start.{reasons}"
                )
            work += [(tournament, chosen)] if chosen else []
        counting = {game_id(match.id, number) for _, chosen in work for match in chosen for number in chosen[match]}
        if stale := [game.id for game in named if game.id not in counting]:
            raise UsageError(
                f"Nothing was rejudged, since {join_words(stale)} does not count in {options.only or 'any tournament'}."
            )
        for tournament, chosen in work:
            played[tournament.name] = sum(map(len, chosen.values()))
            store.jury.add(JuryAct(times.now(), "rejudge", tournament.name, bot, reason, played[tournament.name]))
            tasks = _tasks(store, tournament, chosen)
            while dispatcher.step(partial(next, tasks, None)):
                store.commit()
    return played


def _chosen_games(
    store: Store, tournament: Tournament, named: Sequence[StoredGame], bot: str | None, damaged: bool
) -> Iterator[tuple[ScheduledMatch, int]]:
    for match in tournament.schedule if damaged else ():
        intact = {number: bool(record and is_intact) for number, record, is_intact in store.games.checked(match)}
        # A run plays the missing games of an open tournament, but not those of a closed one.
        lost = range(match.games) if tournament.closed and match.stopped_after is None else ()
        yield from ((match, number) for number in {*intact, *lost} if not intact.get(number))
    matches = {match.id: match for match in tournament.schedule}
    for game in named:
        if game.match_id in matches and game.record.number < matches[game.match_id].games:
            yield matches[game.match_id], game.record.number
    for match, game in store.games.scheduled(tournament, only_faults=True, bot=bot) if bot else ():
        if any(fault.forfeit and game.bots[fault.seat] == bot for fault in game.record.faults):
            yield match, game.record.number


def _tasks(store: Store, tournament: Tournament, chosen: Selection) -> Iterator[Task]:
    settings, factory = tournament.settings, MatchFactory(tournament.settings, tournament.seed)

    def replace_records(match_id: str, report: Report) -> None:
        store.games.replace(match_id, report.records)

    for scheduled, numbers in chosen.items():
        match = factory.match(scheduled.bots, scheduled.meeting)
        for block in blocks(scheduled.games, settings.seats):
            for rotation in rotations(block, settings.seats):
                if wanted := sorted(numbers.intersection(rotation)):
                    yield Task(batch_of(match, settings, wanted), partial(replace_records, match.id))


def _checked(reason: str, needed: bool = False) -> str:
    if needed and not reason.strip():
        raise UsageError("The jury's log needs a reason, which is shown on the site. Pass --reason TEXT.")
    if len(reason) > MAX_REASON:
        raise UsageError(f"The reason is over {MAX_REASON:,} characters long. Shorten it.")
    return one_line(reason)
