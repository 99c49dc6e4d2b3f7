"""One run: choosing each tournament's field, and playing the games that it lacks."""

import logging
import secrets
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Protocol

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

log = logging.getLogger(__name__)


class Reporter(Protocol):
    """Where a run sends its messages and its progress."""

    def say(self, sentence: str) -> None: ...
    def warn(self, sentence: str) -> None: ...
    def progress(self, played: int, total: int) -> None: ...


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
        self.unchanged: list[str] = []  # frozen or closed, with nothing to play
        self.refused: list[str] = []  # the file asks for games with a seed that is public
        self.objections: dict[str, str] = {}  # why each closed tournament cannot take its bots as they are now
        self._fields = fields
        self._contest = fields.contest
        self._store = fields.store
        self._stored = cache(self._store.tournament)  # as it was before this run; a long schedule is slow to read
        self._rulings = rulings
        self._level = level
        self._reporter = reporter
        self._runs: dict[str, TournamentRun] = {}
        self._to_play = {settings.name for settings in chosen}
        self._waiting = {settings.name: settings for settings in chosen}  # for their fields
        self._being_checked: set[str] = set()  # those of them that wait for the startup checks of their bots
        self._in_progress: set[str] = set()  # those whose results this run is to bring about
        self._in_file = {settings.name: settings for settings in self._contest.tournaments}
        self._seeds = {name: self._seed(name) for name in self._in_file}
        self._take_up_orders()

    @property
    def played(self) -> int:
        """The games that this run has added."""
        return sum(run.played for run in self._runs.values())

    @property
    def unplayable(self) -> list[str]:
        """After the run, the tournaments that too few working bots have kept from their end, and their finals."""
        runs = [run for name, run in self._runs.items() if name in self._to_play and name not in self._fields.postponed]
        failed = [run.tournament.name for run in runs if run.has_failed]
        return [*failed, *(name for name in self._waiting if name in self._to_play)] if failed else []

    def dry_run(self) -> None:
        """Say what would be played, starting no bot. A bot that failed before is taken to fail, unless it changed."""
        for stage in self._stages():
            for tournament, before in stage:
                if len(tournament.bots) > plan.LARGE_FIELD and format_of(tournament).has_exact_plan:
                    self._reporter.say(plan.describe_roughly(tournament))
                else:
                    self._plan(tournament, before)
        self._say_what_waits()
        self._sum_up()

    def play(self, dispatcher: Dispatcher, strict: bool, should_stop: Callable[[], bool], played_before: int) -> bool:
        """Play to the end, or until `should_stop`. Says whether it reached the end."""
        for name in (self._waiting.keys() & self._in_file.keys()) - self._contest.seeds.keys():
            self._store.keep_secret_seed(name, self._seeds[name])
        queue = BatchQueue(self._fields.checks, recent_use(self._store))
        playing: list[TournamentRun] = []
        seen = None
        while True:
            if seen != self._what_fields_wait_for():
                playing += self._begin_tournaments(strict)
                seen = self._what_fields_wait_for()
            may_play = not (strict and self._being_checked)  # --strict fails before any game
            for run in playing if may_play else ():
                run.advance()
                queue.add(run)
            is_busy = dispatcher.step(queue.next_task)
            self._rulings.require_unchanged()
            may_begin_more = seen != self._what_fields_wait_for()
            if not (is_busy or may_begin_more or any(run.can_advance for run in playing)):
                break
            played = played_before + self.played
            if missing := sum(run.missing for run in playing):
                self._reporter.progress(played, played + missing)
                if not (self._being_checked or may_begin_more) and should_stop():
                    return False
        if queue.errors:
            raise queue.errors[0]
        self._check_other_finals()
        self._say_what_waits()
        self._sum_up()
        return True

    def _what_fields_wait_for(self) -> object:
        """A value that changes whenever another tournament's field may have become known."""
        return frozenset(self._being_checked), [name for name, run in self._runs.items() if not run.missing]

    def _begin_tournaments(self, strict: bool) -> list[TournamentRun]:
        """Plan and store every tournament whose field has become known. Returns those that are to be played."""
        begun = []
        for stage in self._stages():
            if strict and (failures := self._fields.failures):
                reasons = "".join(f"\n{name}: {reason}" for name, reason in failures.items())
                raise ArenaError(f"{join_words(failures)} cannot play, and --strict makes that a failure.{reasons}")
            runs = [self._plan(tournament, before) for tournament, before in stage]
            self._save(runs, [before for _, before in stage])
            begun += runs
        may_play = self._to_play - self._fields.postponed.keys()
        return [run for run in begun if run.tournament.name in may_play]

    # Choosing fields

    def _seed(self, name: str) -> str:
        return self._contest.seeds.get(name) or self._store.secret_seed(name) or secrets.token_hex(16)

    def _take_up_orders(self) -> None:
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
        if stored.is_fixed:
            can_reopen = isinstance(stored.settings.bots, Qualifiers) or format_of(stored).eliminates
            return stored.status is Status.DECIDING and bool(stored.deal_set or can_reopen)
        return bool(stored.freeze_order) or leaves_with_qualifier(self._store, stored, self._in_file)

    def _stages(self) -> Iterator[list[tuple[Tournament, Tournament | None]]]:
        """The tournaments whose field is known by now, as they are to be played and as they were stored.

        A final comes in a later stage than its qualifier, which must have been planned by then.
        """
        while True:
            stage = []
            waiting_before = len(self._waiting)
            for name, settings in list(self._waiting.items()):
                if name in self._being_checked or not self._is_ready(settings):
                    continue
                before = self._stored(name)
                try:
                    tournament = self._with_field(settings, before)
                except UncheckedError as unchecked:
                    self._being_checked.add(name)
                    self._fields.checks.after(unchecked, partial(self._being_checked.remove, name))
                    continue
                del self._waiting[name]
                if tournament:
                    stage.append((tournament, before))
                    self._in_progress.add(name)
            if len(self._waiting) == waiting_before:
                return
            yield stage

    def _is_ready(self, settings: Settings) -> bool:
        """Whether a tournament's field can be chosen now, or must wait for its qualifier."""
        if not isinstance(settings.bots, Qualifiers):
            return True
        source = settings.bots.source
        before = self._store.outline(settings.name)
        if before and before.is_fixed and (before.closed or not has_places_to_fill(self._store, before, source)):
            return True
        if source in self._in_progress:
            return self._has_leaders(source)
        if source in self._waiting:
            return False
        stored = self._store.tournament(source)
        if stored and stored.may_change_field:
            return False
        return settings.name in self._to_play or bool(stored and self._store.is_complete(stored))

    def _has_leaders(self, name: str) -> bool:
        """Whether this run has brought a tournament to its end."""
        run = self._runs.get(name)
        has_ended = run and run.is_complete and not run.tournament.may_change_field
        return bool(has_ended) and name not in self._fields.postponed

    def _with_field(self, settings: Settings, before: Tournament | None) -> Tournament | None:
        """The tournament as it is to be played, or None if it is closed."""
        if before and before.frozen and not before.closed:
            return frozen.kept(before, settings, self._fields)
        tournament = self._without_field(settings, before)
        if (before and before.closed) or self._store.is_revealed(tournament.seed):
            self._leave_closed(tournament, before)
            return None
        names = settings.bots if isinstance(settings.bots, tuple) else self._leaders(settings.bots)
        self._fields.choose(tournament, names, before)
        return tournament

    def _without_field(self, settings: Settings, before: Tournament | None) -> Tournament:
        tournament = Tournament(settings, self._seeds[settings.name], self._level, status=Status.WAITING)
        tournament.disqualified = self._store.jury.disqualified(settings.name)
        if before:
            tournament.status = before.status
            tournament.unfrozen = before.unfrozen
            tournament.freeze_order = before.freeze_order
        if settings.name not in self._in_file:  # the order keeps it in view if this run is interrupted
            tournament.in_file = False
            tournament.freeze_order = tournament.freeze_order or FreezeOrder(self._fields.evidence.as_of, _ARCHIVED)
        return tournament

    def _leaders(self, qualifiers: Qualifiers) -> list[str]:
        from arena.tournament.standings import standings_of  # numpy is slow to import, and would be forked

        run = self._runs.get(qualifiers.source)
        source = run.tournament if run else self._store.tournament(qualifiers.source)
        standings = standings_of(self._store, source) if source else None
        if not standings or not standings.complete:
            raise ArenaError(f"{qualifiers.source} must be finished first. Run it, or leave out --tournament.")
        rows = standings.ranked
        top = qualifiers.top
        if len(rows) > top and rows[top - 1].rank == rows[top].rank:
            tied = join_words(row.bot for row in rows if row.rank == rows[top].rank)
            self._fields.warn(
                f"{tied} are tied for the last place in the top {top} of {qualifiers.source}, so the cut "
                "between them is arbitrary. To settle it by play, raise its `games`; or raise `top`."
            )
        return [row.bot for row in rows[:top]]

    def _leave_closed(self, wanted: Tournament, before: Tournament | None) -> None:
        """A bot could know the cards of a public seed, so nothing more is played with one."""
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
        if before.seed != wanted.seed or before.settings.keys_unlike(wanted.settings, ignoring=["bots"]):
            self.refused.append(name)
            self._reporter.warn(objection)
            return
        self.unchanged.append(name)
        if not self._store.is_complete(before) or (not before.frozen and self._has_other_bots(before, wanted.settings)):
            self.objections[name] = objection

    def _has_other_bots(self, stored: Tournament, wanted: Settings) -> bool:
        has_new_version = any(
            self._fields.versions.latest(name) != bot.as_handed_in for name, bot in stored.bots.items()
        )
        return has_new_version or stored.settings.bots != wanted.bots

    # Planning

    def _plan(self, tournament: Tournament, before: Tournament | None) -> TournamentRun:
        name = tournament.name
        file = self._contest.file.name
        checks = self._fields.checks
        run = TournamentRun(self._store, self._rulings, tournament, before, file, checks, self._reporter.warn)
        self._runs[name] = run
        if self._store.facts.embargoes.get().get(name) is not None:
            self._reporter.say(f"{name} is under embargo, until `arena release --tournament {shlex.quote(name)}`.")
        if before and before.frozen and not run.missing and before.participants == tournament.participants:
            self.unchanged.append(name)
            return run
        for each in tournament.participants:
            if each.excluded and each.excluded not in (LATE, RETIRED, DISQUALIFIED):
                self._reporter.warn(f"{each.bot.name} is excluded from {name}. " + each.excluded.partition("\n")[0])
        if (
            before
            and not (before.settings.deadline or tournament.deal_set)
            and (changes := self._changes_to_finished(before, tournament))
        ):
            restore = " --restore" if self._fields.checks.is_real else ""
            self._reporter.warn(
                f"{name} was finished, and its results will change because {join_words(changes)}. "
                f"To keep them as they were, run `arena freeze --tournament {shlex.quote(name)}{restore}`."
            )
        if name not in self._to_play:  # it is only being frozen
            return run
        description = plan.describe(run, before)
        log.info("%s", description)
        self._reporter.say(description)
        if deadline := plan.describe_deadline(tournament, name in self._contest.in_local_zone):
            self._reporter.say(deadline)
        return run

    def _changes_to_finished(self, before: Tournament, tournament: Tournament) -> list[str]:
        """The changes that will alter a finished result, each as a clause. More games alone only refine it."""
        changes = [] if before.is_fixed else plan.changes(before, tournament)
        is_only_longer = len(changes) == 1 and before.settings.games < tournament.settings.games
        if changes and not is_only_longer and is_over(self._store, before):
            return changes
        return []

    def _save(self, runs: Sequence[TournamentRun], stored: Sequence[Tournament | None]) -> None:
        store = self._store
        with self._rulings.transaction():
            while self._fields.acts:
                store.jury.add(self._fields.acts.pop(0))
            for run, before in zip(runs, stored, strict=True):
                if before and self._changes_to_finished(before, run.tournament):
                    store.keep_finished(before.name)
                run.save()
            self._take_undecided_fields_away()
            # A refused tournament may be a closed one under a new name, which must stay in the standings.
            if store.files().keys() >= set(self.refused):
                store.arrange(self._contest.file.name, [settings.name for settings in self._contest.tournaments])
        for run in runs:
            if run.missing and run.tournament.name in self._to_play:
                self._reporter.say(f"Seed hash of {run.tournament.name}: {seed_hash(run.tournament.seed)}")

    def _take_undecided_fields_away(self) -> None:
        """A tournament whose qualifier is not decided yet has no field, whatever it had before."""
        undecided = {name for name in self._runs if not self._has_leaders(name)}
        undecided |= {each.name for each in self._store.outlines() if each.may_change_field} - self._runs.keys()
        for name, settings in self._waiting.items():
            if isinstance(field := settings.bots, Qualifiers) and field.source in undecided:
                waiting = self._without_field(settings, self._store.outline(name))
                if not waiting.is_fixed and not self._store.is_revealed(waiting.seed):
                    undecided.add(name)
                    self._take_field_away(waiting)

    def _take_field_away(self, tournament: Tournament) -> None:
        before = self._store.tournament(tournament.name)
        if before and self._store.is_complete(before):
            self._store.keep_finished(before.name)
        tournament.move(Event.FIELD_LOST)
        self._store.save(tournament, self._contest.file.name)
        self._stored.cache_clear()

    def _check_other_finals(self) -> None:
        """A final that is frozen, or that --tournament left out, may no longer have its qualifier's leaders."""
        for name, settings in self._in_file.items():
            field = settings.bots
            if not isinstance(field, Qualifiers) or not self._has_leaders(field.source):
                continue
            stored = self._store.outline(name)
            if not stored or not stored.participants or stored.closed:
                continue
            entered = {each.bot.name for each in stored.participants}
            is_news = self._has_jury_changed(field.source) if stored.frozen else name not in self._runs
            if not is_news or {*self._leaders(field), *settings.against} == entered:
                continue
            if stored.frozen:
                self._reporter.warn(
                    f"{field.source} has new leaders, and {name} is frozen with the earlier ones. To play it with the "
                    f"new ones, run `arena freeze --undo --tournament {shlex.quote(name)}`."
                )
                continue
            self._reporter.warn(f"{field.source} has new leaders, so {name} waits to be played again.")
            with self._rulings.transaction():
                self._take_field_away(self._without_field(stored.settings, stored))

    def _has_jury_changed(self, name: str) -> bool:
        acts = self._store.jury.acts(name)
        return any(act.action in ("extension", "lengthen", "rejudge", "unfreeze") for act in acts)

    def _say_what_waits(self) -> None:
        for settings in self._waiting.values():
            if isinstance(field := settings.bots, Qualifiers):
                self._reporter.say(f"{settings.name}: the top {field.top} of {field.source}, once that is finished.")

    def _sum_up(self) -> None:
        if self.unchanged:
            names = join_words(self.unchanged, most=len(self.unchanged))
            self._reporter.say(f"Frozen or closed, with nothing to play: {names}.")
        copies = defaultdict(list)
        for name in self._contest.bots:
            if bot := self._fields.versions.latest(name):
                copies[bot.hash, bot.run, bot.build].append(name)
        for (digest, _, _), same in copies.items():
            if digest and len(same) > 1 and not self._contest.house.issuperset(same):
                self._reporter.warn(f"{join_words(same)} are identical: their files have the same hash, {digest[:12]}.")
