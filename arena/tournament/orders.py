"""Playing the games that the jury has ordered to be played again, with the same versions and the same cards."""

from collections.abc import Iterator, Mapping
from functools import partial

from arena.model.match import MatchFactory
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from arena.tournament.startup_checks import StartupChecks
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report


def play_ordered_games(store: Store, checks: StartupChecks, dispatcher: Dispatcher) -> None:
    """Carry out every order to rejudge games. An old record stays until its new one is ready, and is then kept too."""
    for act, name, game_numbers_by_match in store.jury.rejudging():
        if tournament := store.tournament(name):
            matches = [match for match in tournament.schedule if match.id in game_numbers_by_match]
            ordered = {match: game_numbers_by_match[match.id] for match in matches}
            _play_again(store, act, tournament, ordered, checks, dispatcher)
        with store.transaction():
            _reopen_knockout_if_outdated(store, name)
            store.jury.end_rejudging(act)


def _play_again(
    store: Store,
    act: int,
    tournament: Tournament,
    ordered: Mapping[ScheduledMatch, set[int]],
    checks: StartupChecks,
    dispatcher: Dispatcher,
) -> None:
    """Play the games that one act has ordered. If any of their bots cannot start, warn and play none."""
    bots = {bot for match in ordered for bot in match.bots}
    if failures := checks.await_failures(bots, tournament.settings, dispatcher):
        names = join_words(bot.name for bot in failures)
        reasons = "".join(f"\n{bot.name}: {reason}" for bot, reason in failures.items())
        dispatcher.warn(f"The games of {tournament.name} were not played again, since {names} cannot start.{reasons}")
        return
    tasks = _tasks(store, act, tournament, ordered)
    while dispatcher.step(lambda: next(tasks, None)):
        pass


def _reopen_knockout_if_outdated(store: Store, name: str) -> None:
    """Reopen a knockout if a new result sends another bot through, whose matches are then still to be played."""
    tournament = store.tournament(name)
    if not tournament:
        return
    tournament_format = format_of(tournament)
    if tournament_format.eliminates and any(tournament_format.schedule_problems(StoredProgress(store, tournament))):
        tournament.note_progress(is_complete=False)
        store.save_outline(tournament)


def _tasks(
    store: Store, act: int, tournament: Tournament, ordered: Mapping[ScheduledMatch, set[int]]
) -> Iterator[Task]:
    """Yield a task for each batch of the ordered games. Each task replaces the records of its games."""
    settings = tournament.settings
    factory = MatchFactory(settings, tournament.seed)

    def replace_records(match_id: str, report: Report) -> None:
        with store.transaction():
            store.games.replace(match_id, report.records)
            store.jury.note_rejudged(act, match_id, (record.number for record in report.records))

    for scheduled, numbers in ordered.items():
        match = factory.match(scheduled.bots, scheduled.meeting)
        for block in blocks(scheduled.games, settings.seats):
            for rotation in rotations(block, settings.seats):
                if wanted := sorted(numbers.intersection(rotation)):
                    yield Task(batch_of(match, settings, wanted), partial(replace_records, match.id))
