"""One run: choosing each tournament's field, and playing the games that it lacks.

Each tournament waits until its field can be chosen, which may take startup checks or the end of its qualifier. It is
then planned and saved, and its missing games join the queue that all tournaments share.

Throughout, `before` is a tournament as it was stored before this run, or None if the tournament is new.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from arena.errors import ArenaError
from arena.model.settings import SandboxLevel, Settings
from arena.model.tournament import Tournament
from arena.text import join_words
from arena.tournament import frozen, plan
from arena.tournament.batch_queue import BatchQueue
from arena.tournament.field import FieldChooser
from arena.tournament.formats import format_of
from arena.tournament.public_seeds import PublicSeeds
from arena.tournament.qualifying import Qualifying
from arena.tournament.reporter import Reporter
from arena.tournament.rulings import Rulings
from arena.tournament.run_report import RunReport
from arena.tournament.selection import Selection
from arena.tournament.startup_checks import UncheckedError
from arena.tournament.time_used import recent_use
from arena.tournament.tournament_run import TournamentRun
from arena.workers.dispatch import Dispatcher


class _Prepared(NamedTuple):
    """A tournament whose field has been chosen, beside its stored state."""

    tournament: Tournament
    before: Tournament | None


class _Readiness(NamedTuple):
    """What waiting tournaments depend on. Whenever this changes, another field may have become known."""

    being_checked: frozenset[str]  # the tournaments that wait for startup checks
    fully_played: list[str]  # the tournaments that lack no games


class Run:
    """Plays a contest's `chosen` tournaments, each from the moment that its field is known.

    It also freezes each tournament that the jury has ordered frozen, and finishes a season that has left the file
    before its end. Any method may raise OverruledError.
    """

    def __init__(
        self,
        chosen: Sequence[Settings],
        fields: FieldChooser,
        rulings: Rulings,
        level: SandboxLevel,
        reporter: Reporter,
    ) -> None:
        self.public_seeds = PublicSeeds(fields, reporter.warn)
        self._fields = fields
        self._contest = fields.contest
        self._store = fields.store
        self._rulings = rulings
        self._reporter = reporter
        self._report = RunReport(fields, reporter)
        self._selection = Selection(chosen, fields, level)
        self._being_checked: set[str] = set()  # the waiting tournaments whose bots' startup checks are under way
        self._runs: dict[str, TournamentRun] = {}
        self._finished_frozen: list[str] = []
        self._qualifying = Qualifying(self._selection, self._runs, fields, rulings, reporter.warn)

    @property
    def unchanged(self) -> list[str]:
        """The tournaments that are frozen or closed, with nothing to play."""
        return self.public_seeds.unchanged + self._finished_frozen

    @property
    def played(self) -> int:
        """How many games this run has added."""
        return sum(run.played for run in self._runs.values())

    @property
    def unplayable(self) -> list[str]:
        """After the run, the tournaments that too few working bots have kept from their end, and their finals."""
        failed = [name for name, run in self._runs.items() if self._may_play(name) and run.has_failed]
        if not failed:
            return []
        still_waiting = [name for name in self._selection.waiting if name in self._selection.to_play]
        return failed + still_waiting

    def dry_run(self) -> None:
        """Say what would be played, starting no bot. A bot that failed before is taken to fail, unless it changed."""
        for stage in self._stages():
            for tournament, before in stage:
                if len(tournament.bots) > plan.LARGE_FIELD and format_of(tournament).has_exact_plan:
                    self._reporter.say(plan.describe_roughly(tournament))
                else:
                    self._plan(tournament, before)
        self._report.say_ending(self._selection.waiting.values(), self.unchanged)

    def play(self, dispatcher: Dispatcher, strict: bool, should_stop: Callable[[], bool], played_before: int) -> bool:
        """Play to the end, or until `should_stop`. Returns whether the end was reached.

        With `strict`, a bot that cannot play is an error. `played_before` is added to the progress that is reported.
        """
        self._selection.keep_secret_seeds()
        queue = BatchQueue(self._fields.checks, recent_use(self._store))
        playing: list[TournamentRun] = []
        last_readiness: _Readiness | None = None
        while True:
            if self._readiness() != last_readiness:
                playing += self._begin_tournaments(strict)
                last_readiness = self._readiness()
            must_await_checks = strict and self._being_checked  # --strict fails before any game
            if not must_await_checks:
                for run in playing:
                    run.advance()
                    queue.add(run)
            is_busy = dispatcher.step(queue.next_task)
            self._rulings.require_unchanged()

            may_begin_more = self._readiness() != last_readiness
            has_work = is_busy or may_begin_more or any(run.can_advance for run in playing)
            if not has_work:
                break
            missing = sum(run.missing for run in playing)
            if missing:
                played = played_before + self.played
                self._reporter.progress(played, played + missing)
                is_choosing_fields = self._being_checked or may_begin_more
                if not is_choosing_fields and should_stop():
                    return False
        if queue.errors:
            raise queue.errors[0]
        self._qualifying.handle_outdated_finals()
        self._report.say_ending(self._selection.waiting.values(), self.unchanged)
        return True

    def _readiness(self) -> _Readiness:
        fully_played = [name for name, run in self._runs.items() if not run.missing]
        return _Readiness(frozenset(self._being_checked), fully_played)

    def _may_play(self, name: str) -> bool:
        return name in self._selection.to_play and name not in self._fields.postponed

    def _begin_tournaments(self, strict: bool) -> list[TournamentRun]:
        """Plan and store every tournament whose field has become known. Returns those that are to be played."""
        begun = []
        for stage in self._stages():
            if strict:
                self._require_no_failures()
            runs = [self._plan(tournament, before) for tournament, before in stage]
            self._save(runs, stage)
            begun += runs
        return [run for run in begun if self._may_play(run.tournament.name)]

    def _require_no_failures(self) -> None:
        if failures := self._fields.failures:
            reasons = "".join(f"\n{name}: {reason}" for name, reason in failures.items())
            raise ArenaError(f"{join_words(failures)} cannot play, and --strict makes that a failure.{reasons}")

    # Choosing fields

    def _stages(self) -> Iterator[list[_Prepared]]:
        """Yield the waiting tournaments whose field can be chosen by now, in groups.

        A final comes in a later group than its qualifier, so plan each group before taking the next.
        """
        while True:
            waiting_before = len(self._selection.waiting)
            stage = self._prepare_waiting()
            if len(self._selection.waiting) == waiting_before:
                return
            yield stage

    def _prepare_waiting(self) -> list[_Prepared]:
        """Choose the field of each waiting tournament that is ready, and return those tournaments.

        A closed tournament stops waiting too, but is not returned. One that needs startup checks waits for them.
        """
        prepared = []
        for name, settings in list(self._selection.waiting.items()):
            if name in self._being_checked or not self._qualifying.is_ready(settings):
                continue
            before = self._selection.stored(name)
            try:
                tournament = self._with_field(settings, before)
            except UncheckedError as unchecked:
                self._being_checked.add(name)
                self._fields.checks.call_when_checked(unchecked, partial(self._being_checked.remove, name))
                continue
            del self._selection.waiting[name]
            if tournament:
                prepared.append(_Prepared(tournament, before))
                self._selection.given_field.add(name)
        return prepared

    def _with_field(self, settings: Settings, before: Tournament | None) -> Tournament | None:
        """The tournament as it is to be played, or None if its seed is public. Raises UncheckedError."""
        if before and before.frozen and not before.closed:
            return frozen.with_allowed_changes(before, settings, self._fields)
        tournament = self._selection.without_field(settings, before)
        if (before and before.closed) or self._store.is_revealed(tournament.seed):
            self.public_seeds.add(tournament, before)
            return None
        names = settings.bots if isinstance(settings.bots, tuple) else self._qualifying.leaders(settings.bots)
        self._fields.choose(tournament, names, before)
        return tournament

    # Planning and saving

    def _plan(self, tournament: Tournament, before: Tournament | None) -> TournamentRun:
        """Make the run of a tournament that has its field, and report its plan. Nothing is stored yet."""
        file = self._contest.file.name
        checks = self._fields.checks
        run = TournamentRun(self._store, self._rulings, tournament, before, file, checks, self._reporter.warn)
        name = tournament.name
        self._runs[name] = run
        self._report.say_if_embargoed(name)
        keeps_frozen_field = before and before.frozen and before.participants == tournament.participants
        if keeps_frozen_field and not run.missing:
            self._finished_frozen.append(name)
            return run
        self._report.warn_of_exclusions(tournament)
        if before:
            self._report.warn_if_results_will_change(before, tournament)
        if name in self._selection.to_play:  # or else it is only being frozen
            self._report.say_plan(run, before)
        return run

    def _save(self, runs: Sequence[TournamentRun], stage: Sequence[_Prepared]) -> None:
        """Store the runs of one stage in one transaction, and then report the hashes of their seeds."""
        store = self._store
        with self._rulings.transaction():
            while self._fields.acts:
                store.jury.add(self._fields.acts.pop(0))
            for run, (tournament, before) in zip(runs, stage, strict=True):
                if before and plan.changes_to_finished(store, before, tournament):
                    store.keep_finished(before.name)  # for `arena freeze --restore`
                run.save()
            self._qualifying.clear_fields_of_waiting_finals()
            # Arranging sets aside whatever has left the file. A refused tournament that is not stored may be a closed
            # one under a new name, and the closed one must stay in the standings.
            are_refused_all_stored = store.files().keys() >= set(self.public_seeds.refused)
            if are_refused_all_stored:
                store.arrange(self._contest.file.name, [settings.name for settings in self._contest.tournaments])
        for run in runs:
            if run.missing and run.tournament.name in self._selection.to_play:
                self._report.say_seed_hash(run.tournament)
