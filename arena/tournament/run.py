"""One run: choosing each tournament's field, and playing the games that it lacks.

Each tournament waits until its field can be chosen, which may take startup checks or the end of its qualifier. It is
then planned and saved, and its missing games join the queue that all tournaments share.

Throughout, `before` is a tournament as it was stored before this run, or None if the tournament is new.
"""

import logging
import secrets
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, Protocol

from arena.errors import ArenaError
from arena.model.match import seed_hash
from arena.model.settings import Qualifiers, SandboxLevel, Settings
from arena.model.status import Event, Status
from arena.model.tournament import DISQUALIFIED, FreezeOrder, Tournament
from arena.text import join_words
from arena.tournament import frozen, plan
from arena.tournament.batch_queue import BatchQueue
from arena.tournament.field import LATE, RETIRED, FieldChooser
from arena.tournament.finals import has_places_to_fill, leaves_with_qualifier
from arena.tournament.formats import format_of
from arena.tournament.progress import is_over
from arena.tournament.rulings import Rulings
from arena.tournament.startup_checks import UncheckedError
from arena.tournament.time_used import recent_use
from arena.tournament.tournament_run import TournamentRun
from arena.workers.dispatch import Dispatcher

_ARCHIVED = "It is archived with its qualifier."
_ACTS_THAT_MAY_CHANGE_LEADERS = ("extension", "lengthen", "rejudge", "unfreeze")

log = logging.getLogger(__name__)


class Reporter(Protocol):
    """Where a run sends its messages and its progress."""

    def say(self, sentence: str) -> None: ...
    def warn(self, sentence: str) -> None: ...
    def progress(self, played: int, total: int) -> None: ...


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
        self.unchanged: list[str] = []  # the tournaments that are frozen or closed, with nothing to play
        self.refused: list[str] = []  # the tournaments for which the file asks for games with a public seed
        self.objections: dict[str, str] = {}  # by closed tournament: why it cannot take its bots as they are now
        self._fields = fields
        self._contest = fields.contest
        self._store = fields.store
        self._stored_before = cache(self._store.tournament)  # cached, since a long schedule is slow to read
        self._rulings = rulings
        self._level = level
        self._reporter = reporter
        self._in_file = {settings.name: settings for settings in self._contest.tournaments}
        self._seeds = {name: self._seed_for(name) for name in self._in_file}
        self._to_play = {settings.name for settings in chosen}  # any other tournament is at most frozen

        # A tournament is first waiting, then has its field, and then has its run.
        self._waiting = {settings.name: settings for settings in chosen}
        self._being_checked: set[str] = set()  # the waiting tournaments whose bots' startup checks are under way
        self._given_field: set[str] = set()
        self._runs: dict[str, TournamentRun] = {}
        self._add_ordered_and_unfinished()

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
        still_waiting = [name for name in self._waiting if name in self._to_play]
        return failed + still_waiting

    def dry_run(self) -> None:
        """Say what would be played, starting no bot. A bot that failed before is taken to fail, unless it changed."""
        for stage in self._stages():
            for tournament, before in stage:
                if len(tournament.bots) > plan.LARGE_FIELD and format_of(tournament).has_exact_plan:
                    self._reporter.say(plan.describe_roughly(tournament))
                else:
                    self._plan(tournament, before)
        self._report_ending()

    def play(self, dispatcher: Dispatcher, strict: bool, should_stop: Callable[[], bool], played_before: int) -> bool:
        """Play to the end, or until `should_stop`. Returns whether the end was reached.

        With `strict`, a bot that cannot play is an error. `played_before` is added to the progress that is reported.
        """
        self._keep_secret_seeds()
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
        self._handle_outdated_finals()
        self._report_ending()
        return True

    def _readiness(self) -> _Readiness:
        fully_played = [name for name, run in self._runs.items() if not run.missing]
        return _Readiness(frozenset(self._being_checked), fully_played)

    def _may_play(self, name: str) -> bool:
        return name in self._to_play and name not in self._fields.postponed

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

    # Which tournaments take part, and with which seeds

    def _seed_for(self, name: str) -> str:
        """A tournament's seed from the file, or else its stored secret seed, or else a new one."""
        return self._contest.seeds.get(name) or self._store.secret_seed(name) or secrets.token_hex(16)

    def _keep_secret_seeds(self) -> None:
        """Store the seed of each waiting tournament that is in the file, but is given no seed there."""
        waiting_in_file = self._waiting.keys() & self._in_file.keys()
        for name in waiting_in_file - self._contest.seeds.keys():
            self._store.keep_secret_seed(name, self._seeds[name])

    def _add_ordered_and_unfinished(self) -> None:
        """Add the tournaments that the jury has ordered frozen, and those that have left the file with games to come.

        The second kind is added only if the run plays anything at all.
        """
        files = self._store.files()
        for stored in self._store.outlines():
            name = stored.name
            if name in self._in_file:
                if stored.freeze_order:
                    self._waiting.setdefault(name, self._in_file[name])
            elif self._to_play and files[name] == self._contest.file.name and self._must_be_finished(stored):
                self._waiting[name] = stored.settings
                self._seeds[name] = stored.seed
                self._to_play.add(name)

    def _must_be_finished(self, stored: Tournament) -> bool:
        """Whether a tournament that is not in the file has games to come: deciding ones, or a final's."""
        if not stored.is_fixed:
            return bool(stored.freeze_order) or leaves_with_qualifier(self._store, stored, self._in_file)
        # The jury can reopen a final by changing who qualified, and a knockout by changing who went through.
        can_reopen = isinstance(stored.settings.bots, Qualifiers) or format_of(stored).eliminates
        return stored.status is Status.DECIDING and bool(stored.deal_set or can_reopen)

    # Choosing fields

    def _stages(self) -> Iterator[list[_Prepared]]:
        """Yield the waiting tournaments whose field can be chosen by now, in groups.

        A final comes in a later group than its qualifier, so plan each group before taking the next.
        """
        while True:
            waiting_before = len(self._waiting)
            stage = self._prepare_waiting()
            if len(self._waiting) == waiting_before:
                return
            yield stage

    def _prepare_waiting(self) -> list[_Prepared]:
        """Choose the field of each waiting tournament that is ready, and return those tournaments.

        A closed tournament stops waiting too, but is not returned. One that needs startup checks waits for them.
        """
        prepared = []
        for name, settings in list(self._waiting.items()):
            if name in self._being_checked or not self._is_ready(settings):
                continue
            before = self._stored_before(name)
            try:
                tournament = self._with_field(settings, before)
            except UncheckedError as unchecked:
                self._being_checked.add(name)
                self._fields.checks.call_when_checked(unchecked, partial(self._being_checked.remove, name))
                continue
            del self._waiting[name]
            if tournament:
                prepared.append(_Prepared(tournament, before))
                self._given_field.add(name)
        return prepared

    def _is_ready(self, settings: Settings) -> bool:
        """Whether a tournament's field can be chosen now. If not, it must wait for its qualifier."""
        if not isinstance(settings.bots, Qualifiers):
            return True
        qualifier_name = settings.bots.source
        if self._keeps_its_finalists(settings.name, qualifier_name):
            return True
        if qualifier_name in self._given_field:
            return self._has_leaders(qualifier_name)
        if qualifier_name in self._waiting:
            return False
        # This run does not play the qualifier, so what is stored decides.
        qualifier = self._store.tournament(qualifier_name)
        if qualifier and qualifier.may_change_field:
            return False
        if settings.name in self._to_play:
            return True  # if the qualifier is unfinished, `_leaders` raises an error that says so
        return bool(qualifier and self._store.is_complete(qualifier))

    def _keeps_its_finalists(self, name: str, qualifier_name: str) -> bool:
        """Whether a final needs nothing from its qualifier: it is closed, or frozen with no place to fill."""
        final = self._store.outline(name)
        if not final or not final.is_fixed:
            return False
        return final.closed or not has_places_to_fill(self._store, final, qualifier_name)

    def _has_leaders(self, name: str) -> bool:
        """Whether a tournament of this run is complete, with a field that no cutoff is still to change."""
        run = self._runs.get(name)
        if not run or not run.is_complete:
            return False
        return not run.tournament.may_change_field and name not in self._fields.postponed

    def _with_field(self, settings: Settings, before: Tournament | None) -> Tournament | None:
        """The tournament as it is to be played, or None if its seed is public. Raises UncheckedError."""
        if before and before.frozen and not before.closed:
            return frozen.with_allowed_changes(before, settings, self._fields)
        tournament = self._without_field(settings, before)
        if (before and before.closed) or self._store.is_revealed(tournament.seed):
            self._note_public_seed(tournament, before)
            return None
        names = settings.bots if isinstance(settings.bots, tuple) else self._leaders(settings.bots)
        self._fields.choose(tournament, names, before)
        return tournament

    def _without_field(self, settings: Settings, before: Tournament | None) -> Tournament:
        """A tournament with no participants or schedule, which keeps its stored status and what the jury has done."""
        tournament = Tournament(settings, self._seeds[settings.name], self._level, status=Status.WAITING)
        tournament.disqualified = self._store.jury.disqualified(settings.name)
        if before:
            tournament.status = before.status
            tournament.unfrozen = before.unfrozen
            tournament.freeze_order = before.freeze_order
        if settings.name not in self._in_file:
            tournament.in_file = False
            if not tournament.freeze_order:  # with an order, the next run takes it up if this one is interrupted
                tournament.freeze_order = FreezeOrder(self._fields.evidence.as_of, _ARCHIVED)
        return tournament

    def _leaders(self, qualifiers: Qualifiers) -> list[str]:
        """The names of the bots that qualify, best first. Raises ArenaError if their tournament is unfinished."""
        from arena.tournament.standings import standings_of  # numpy is slow to import, and would be forked

        run = self._runs.get(qualifiers.source)
        source = run.tournament if run else self._store.tournament(qualifiers.source)
        standings = standings_of(self._store, source) if source else None
        if not standings or not standings.complete:
            raise ArenaError(f"{qualifiers.source} must be finished first. Run it, or leave out --tournament.")
        rows = standings.ranked
        top = qualifiers.top
        is_tied_at_cut = len(rows) > top and rows[top - 1].rank == rows[top].rank
        if is_tied_at_cut:
            tied = join_words(row.bot for row in rows if row.rank == rows[top].rank)
            self._fields.warn(
                f"{tied} are tied for the last place in the top {top} of {qualifiers.source}, so the cut "
                "between them is arbitrary. To settle it by play, raise its `games`; or raise `top`."
            )
        return [row.bot for row in rows[:top]]

    def _note_public_seed(self, wanted: Tournament, before: Tournament | None) -> None:
        """List a tournament whose seed is public as `refused` if the file asks for new games, or else as `unchanged`.

        A bot could know the cards of a public seed, so nothing more is played with one.
        """
        name = wanted.name
        if not before or not before.closed:
            self.refused.append(name)
            self._reporter.warn(
                f"{name} cannot be played with a seed that has been revealed. Change its `seed`, or take it out."
            )
            return
        objection = (
            f"{name} is closed, since its seed has been revealed. Its results stay as they are. "
            "To play again, give it a new `name`, and a new `seed` if it has one."
        )
        is_edited = before.seed != wanted.seed or before.settings.keys_unlike(wanted.settings, ignoring=["bots"])
        if is_edited:
            self.refused.append(name)
            self._reporter.warn(objection)
            return
        self.unchanged.append(name)
        is_unfinished = not self._store.is_complete(before)
        if is_unfinished or (not before.frozen and self._has_other_bots(before, wanted.settings)):
            self.objections[name] = objection

    def _has_other_bots(self, stored: Tournament, wanted: Settings) -> bool:
        """Whether a bot of a stored tournament has a new version, or the file now names other bots for it."""
        versions = self._fields.versions
        has_new_version = any(versions.latest(name) != bot.as_handed_in for name, bot in stored.bots.items())
        return has_new_version or stored.settings.bots != wanted.bots

    # Planning

    def _plan(self, tournament: Tournament, before: Tournament | None) -> TournamentRun:
        """Make the run of a tournament that has its field, and report its plan. Nothing is stored yet."""
        file = self._contest.file.name
        checks = self._fields.checks
        run = TournamentRun(self._store, self._rulings, tournament, before, file, checks, self._reporter.warn)
        name = tournament.name
        self._runs[name] = run
        is_embargoed = self._store.facts.embargoes.get().get(name) is not None
        if is_embargoed:
            self._reporter.say(f"{name} is under embargo, until `arena release --tournament {shlex.quote(name)}`.")
        keeps_frozen_field = before and before.frozen and before.participants == tournament.participants
        if keeps_frozen_field and not run.missing:
            self.unchanged.append(name)
            return run
        self._warn_of_exclusions(tournament)
        if before:
            self._warn_if_results_will_change(before, tournament)
        if name in self._to_play:  # or else it is only being frozen
            self._report_plan(run, before)
        return run

    def _warn_of_exclusions(self, tournament: Tournament) -> None:
        """Warn of each excluded participant, unless it is late, retired or disqualified."""
        for participant in tournament.participants:
            reason = participant.excluded
            if reason and reason not in (LATE, RETIRED, DISQUALIFIED):
                first_line = reason.partition("\n")[0]
                self._reporter.warn(f"{participant.bot.name} is excluded from {tournament.name}. {first_line}")

    def _warn_if_results_will_change(self, before: Tournament, tournament: Tournament) -> None:
        if before.settings.deadline or tournament.deal_set:  # a cutoff settles its results instead
            return
        if changes := self._changes_to_finished(before, tournament):
            name = tournament.name
            restore = " --restore" if self._fields.checks.is_real else ""  # a dry run leaves nothing to restore
            self._reporter.warn(
                f"{name} was finished, and its results will change because {join_words(changes)}. "
                f"To keep them as they were, run `arena freeze --tournament {shlex.quote(name)}{restore}`."
            )

    def _report_plan(self, run: TournamentRun, before: Tournament | None) -> None:
        description = plan.describe(run, before)
        log.info("%s", description)
        self._reporter.say(description)
        in_local_zone = run.tournament.name in self._contest.in_local_zone
        if deadline := plan.describe_deadline(run.tournament, in_local_zone):
            self._reporter.say(deadline)

    def _changes_to_finished(self, before: Tournament, tournament: Tournament) -> list[str]:
        """The changes that will alter a finished result, each as a clause. More games alone only refine a result."""
        if before.is_fixed:
            return []
        changes = plan.describe_changes(before, tournament)
        is_only_longer = len(changes) == 1 and before.settings.games < tournament.settings.games
        if changes and not is_only_longer and is_over(self._store, before):
            return changes
        return []

    # Saving

    def _save(self, runs: Sequence[TournamentRun], stage: Sequence[_Prepared]) -> None:
        """Store the runs of one stage in one transaction, and then report the hashes of their seeds."""
        store = self._store
        with self._rulings.transaction():
            while self._fields.acts:
                store.jury.add(self._fields.acts.pop(0))
            for run, (tournament, before) in zip(runs, stage, strict=True):
                if before and self._changes_to_finished(before, tournament):
                    store.keep_finished(before.name)  # for `arena freeze --restore`
                run.save()
            self._clear_fields_of_waiting_finals()
            # Arranging sets aside whatever has left the file. A refused tournament that is not stored may be a closed
            # one under a new name, and the closed one must stay in the standings.
            are_refused_all_stored = store.files().keys() >= set(self.refused)
            if are_refused_all_stored:
                store.arrange(self._contest.file.name, [settings.name for settings in self._contest.tournaments])
        for run in runs:
            if run.missing and run.tournament.name in self._to_play:
                self._reporter.say(f"Seed hash of {run.tournament.name}: {seed_hash(run.tournament.seed)}")

    def _clear_fields_of_waiting_finals(self) -> None:
        """Store each waiting final whose qualifier is undecided with no field, unless the final is frozen or closed."""
        undecided = {name for name in self._runs if not self._has_leaders(name)}
        for stored in self._store.outlines():
            if stored.may_change_field and stored.name not in self._runs:
                undecided.add(stored.name)
        for name, settings in self._waiting.items():
            if not isinstance(settings.bots, Qualifiers) or settings.bots.source not in undecided:
                continue
            final = self._without_field(settings, self._store.outline(name))
            if not final.is_fixed and not self._store.is_revealed(final.seed):
                undecided.add(name)  # it may be the qualifier of another final
                self._save_as_waiting(final)

    def _save_as_waiting(self, final: Tournament) -> None:
        """Store a final that has lost its field. If it was complete, the jury can still restore it."""
        stored = self._store.tournament(final.name)
        if stored and self._store.is_complete(stored):
            self._store.keep_finished(stored.name)
        final.move(Event.FIELD_LOST)
        self._store.save(final, self._contest.file.name)
        self._stored_before.cache_clear()

    # Ending

    def _handle_outdated_finals(self) -> None:
        """Warn of each final that no longer has its qualifier's leaders, and clear its field unless it is frozen."""
        for name, settings in self._in_file.items():
            qualifiers = settings.bots
            if not isinstance(qualifiers, Qualifiers) or not self._has_leaders(qualifiers.source):
                continue
            final = self._store.outline(name)
            if not final or not self._may_be_outdated(final, qualifiers.source):
                continue
            entered = {participant.bot.name for participant in final.participants}
            if entered == {*self._leaders(qualifiers), *settings.against}:
                continue
            if final.frozen:
                self._reporter.warn(
                    f"{qualifiers.source} has new leaders, and {name} is frozen with the earlier ones. To play it with "
                    f"the new ones, run `arena freeze --undo --tournament {shlex.quote(name)}`."
                )
            else:
                self._reporter.warn(f"{qualifiers.source} has new leaders, so {name} waits to be played again.")
                with self._rulings.transaction():
                    self._save_as_waiting(self._without_field(final.settings, final))

    def _may_be_outdated(self, final: Tournament, qualifier_name: str) -> bool:
        """Whether a final's field is worth comparing with its qualifier's leaders.

        It is if the final is frozen and the jury has changed the qualifier, or if --tournament left the final out.
        """
        if not final.participants or final.closed:
            return False
        if final.frozen:
            return any(act.action in _ACTS_THAT_MAY_CHANGE_LEADERS for act in self._store.jury.acts(qualifier_name))
        return final.name not in self._runs

    def _report_ending(self) -> None:
        """Report the finals that still wait, the tournaments that had nothing to play, and any identical bots."""
        for settings in self._waiting.values():
            qualifiers = settings.bots
            if isinstance(qualifiers, Qualifiers):
                self._reporter.say(
                    f"{settings.name}: the top {qualifiers.top} of {qualifiers.source}, once that is finished."
                )
        if self.unchanged:
            names = join_words(self.unchanged, most=len(self.unchanged))
            self._reporter.say(f"Frozen or closed, with nothing to play: {names}.")
        self._warn_of_identical_bots()

    def _warn_of_identical_bots(self) -> None:
        """Warn of each group of bots that have the same files and commands, unless all are house bots."""
        copies = defaultdict(list)
        for name in self._contest.bots:
            bot = self._fields.versions.latest(name)
            if bot and bot.hash:
                copies[bot.hash, bot.run, bot.build].append(name)
        for (digest, _, _), names in copies.items():
            if len(names) > 1 and not self._contest.house.issuperset(names):
                self._reporter.warn(
                    f"{join_words(names)} are identical: their files have the same hash, {digest[:12]}."
                )
