"""Getting bots run for a command: by the command itself, or by the server or run that is the scheduler already."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from arena.bots.build import Builder
from arena.intake.checking import check_waiting
from arena.store import Store, open_for_writing
from arena.store.locks import BusyError, is_served
from arena.text import count
from arena.tournament.edits import put_in_force
from arena.tournament.entries import record_entries, register
from arena.tournament.file import Contest
from arena.tournament.reporter import Reporter
from arena.tournament.run_setup import Ending, Load, RunOptions, run_contest

_POLL_SECONDS = 0.2


def check_and_run(load: Load, options: RunOptions, reporter: Reporter) -> Ending:
    """Check the hand-ins that wait, and then play. Raises BusyError if another command is the scheduler."""
    with open_for_writing(options.results.absolute()) as store:
        if store.facts.files_in_force.get() and not options.orders_only:
            # The contest's server has stopped, so an edit of its files takes effect with no confirmation.
            put_in_force(store, load(store))
        if store.hand_ins.waiting():
            contest = load(store)
            register(store, contest)
            if checked := check_waiting(store, contest, options.sandboxed, options.workers, reporter.warn):
                refused = sum(verdict.outcome == "refused" for verdict in checked)
                reporter.say(f"Checked {count(len(checked), 'waiting hand-in')}, and refused {refused}.")
    return run_contest(load, options, reporter)


def carry_out(load: Load, options: RunOptions, reporter: Reporter, is_done: Callable[[Store], bool]) -> None:
    """See that an order of the jury is carried out. If another process is the scheduler, wait for it to do that."""
    has_announced_wait = False
    while not _ask_store(options.results, is_done):
        try:
            if not is_served(options.results):
                check_and_run(load, options, reporter)
                return
        except BusyError:  # another run is the scheduler
            pass
        if not has_announced_wait:
            reporter.say("The order is stored, and the running server or run carries it out even if you stop waiting.")
            has_announced_wait = True
        time.sleep(_POLL_SECONDS)


def play_to_the_end(name: str, load: Load, options: RunOptions, reporter: Reporter) -> None:
    """See that one tournament's missing games are played, as far as they can be."""
    with open_for_writing(options.results, create=False) as store:
        request = _request_play(store)

    def is_done(store: Store) -> bool:
        return store.facts.requests_met.get() >= request or store.is_complete(store.tournaments(name)[0])

    carry_out(load, replace(options, only=name, orders_only=False), reporter, is_done)


def wait_for_server(contest: Contest, options: RunOptions, reporter: Reporter) -> Ending | None:
    """Ask the running server to play what is missing, and wait until it has. None if no server is running."""
    if not is_served(options.results):
        return None
    reporter.say("A server is playing this contest, so this command waits until it has nothing left to play.")
    with open_for_writing(options.results.absolute()) as store:
        if options.received:
            record_entries(store, contest, Builder(store.folder).snapshots, received=options.received)
        if contest.texts != store.facts.files_in_force.get():  # an edit with no cost, which the server has not seen yet
            put_in_force(store, contest)
        request = _request_play(store)
        while store.facts.requests_met.get() < request and not options.should_stop():
            if not is_served(options.results):
                return None
            time.sleep(_POLL_SECONDS)
        finished = store.facts.requests_met.get() >= request
        return Ending(finished, played=0, unplayable=[], postponed={}, unchanged=[])


def _request_play(store: Store) -> int:
    """Ask the scheduler to play what is missing. Return the number that `requests_met` reaches once it has."""
    store.facts.requests.add_one()
    return store.facts.requests.get()


def _ask_store(results: Path, question: Callable[[Store], bool]) -> bool:
    with open_for_writing(results, create=False) as store:  # on a network folder, a reader would copy it each time
        return question(store)
