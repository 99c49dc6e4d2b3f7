"""`arena run`: play what has not been played yet."""

import logging
import secrets
import shlex
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from typing import Protocol

from arena.errors import ArenaError
from arena.model.bot import Bot
from arena.model.match import seed_hash
from arena.model.sandbox_level import SandboxLevel
from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import Tournament
from arena.text import join_words
from arena.tournament import plan
from arena.tournament.field import DISQUALIFIED, LATE, FieldChooser, changed_keys
from arena.tournament.formats import format_of
from arena.tournament.tournament_run import TournamentRun
from arena.workers.dispatch import Dispatcher, Task

_COMMIT_S = 0.25

log = logging.getLogger(__name__)


class Reporter(Protocol):
    """Where a run sends its messages and its progress."""

    def say(self, sentence: str) -> None: ...
    def warn(self, sentence: str) -> None: ...
    def progress(self, played: int, total: int) -> None: ...


class State(Enum):
    """Where a tournament stands in a run."""

    WAITING = auto()  # for its field
    PLAYING = auto()
    FINISHED = auto()
    UNCHANGED = auto()  # it is frozen or closed, and has nothing to play
    IDLE = auto()  # it is a ladder that has too few bots so far
    UNPLAYABLE = auto()  # too few of its bots work
    REFUSED = auto()  # it is closed, and the file asks for more


class Run:
    """Plays a contest's tournaments in stages. A stage is all the tournaments whose field is known.

    The tournament named `freeze` is frozen once its field is chosen.
    """

    def __init__(
        self,
        chosen: Sequence[Settings],
        fields: FieldChooser,
        level: SandboxLevel,
        reporter: Reporter,
        freeze: str = "",
    ) -> None:
        self.states = {settings.name: State.WAITING for settings in chosen}
        self.objections: dict[str, str] = {}  # why each closed tournament cannot be as the file asks
        self._chosen = chosen
        self._fields = fields
        self._contest, self._store = fields.contest, fields.store
        self._level = level
        self._reporter = reporter
        self._freeze = freeze
        self._runs: dict[str, TournamentRun] = {}
        self._seeds = {
            name: self._contest.seeds.get(name) or self._store.secret_seed(name) or secrets.token_hex(16)
            for name in self.states
        }

    @property
    def played(self) -> int:
        """The games that this run has added."""
        return sum(run.played for run in self._runs.values())

    def named(self, *states: State) -> list[str]:
        """The tournaments that are in one of these states."""
        return [name for name, state in self.states.items() if state in states]

    def dry_run(self) -> None:
        """Say what would be played, starting no bot. A bot that failed before is taken to fail, unless it changed."""
        for stage in self._stages():
            for tournament, before in stage:
                if len(tournament.bots) > plan.LARGE_FIELD and not format_of(tournament).is_open_ended:
                    self.states[tournament.name] = State.PLAYING
                    self._reporter.say(plan.describe_roughly(tournament))
                else:
                    self._plan(tournament, before)
        for settings in self._waiting():
            if isinstance(field := settings.bots, Qualifiers):
                self._reporter.say(f"{settings.name}: the top {field.top} of {field.source}, once that is finished.")
        self._sum_up()

    def play(self, games: Dispatcher, strict: bool, should_stop: Callable[[], bool]) -> bool:
        """Play to the end, or until `should_stop`. Says whether it reached the end."""
        for name in self._seeds.keys() - self._contest.seeds.keys():
            self._store.keep_secret_seed(name, self._seeds[name])
        for stage in self._stages():
            if strict and (failures := self._fields.failures):
                reasons = "".join(f"\n{name}: {reason}" for name, reason in failures.items())
                raise ArenaError(f"{join_words(failures)} cannot play, and --strict makes that a failure.{reasons}")
            runs = [self._plan(tournament, before) for tournament, before in stage]
            self._save(runs)
            if not self._play_stage(games, runs, should_stop):
                return False
        self._clear_stale_fields()
        self._store.commit()
        self._sum_up()
        return True

    # Choosing fields

    def _stages(self) -> Iterator[list[tuple[Tournament, Tournament | None]]]:
        """Each stage's tournaments, as they are to be played and as they were stored."""
        while True:
            waiting, stage = self._waiting(), []
            for settings in waiting:
                before = self._store.tournament(settings.name)
                if self._is_ready(settings, before) and (tournament := self._with_field(settings, before)):
                    stage.append((tournament, before))
            if not stage and waiting == self._waiting():
                return
            yield stage

    def _waiting(self) -> list[Settings]:
        return [settings for settings in self._chosen if self.states[settings.name] == State.WAITING]

    def _is_ready(self, settings: Settings, before: Tournament | None) -> bool:
        """Whether a tournament's field can be chosen now, or must wait for its qualifier."""
        if not isinstance(settings.bots, Qualifiers) or (before and before.is_fixed):
            return True
        return self.states.get(settings.bots.source, State.FINISHED) in (State.FINISHED, State.UNCHANGED, State.REFUSED)

    def _with_field(self, settings: Settings, before: Tournament | None) -> Tournament | None:
        """The tournament as it is to be played, or None if it is closed."""
        if before and before.frozen and not before.closed:
            return self._fields.keep(before, settings, partial(self._next_in_line, before))
        tournament = self._without_field(settings)
        if (before and before.closed) or self._store.is_revealed(tournament.seed):
            self._leave_closed(tournament, before)
            return None
        names = settings.bots if isinstance(settings.bots, tuple) else self._leaders(settings.bots)
        self._fields.choose(tournament, names, before, freeze=settings.name == self._freeze)
        if format_of(tournament).shortfall():
            tournament.frozen = None  # there is nothing to keep, and the cause may be the host's
        return tournament

    def _without_field(self, settings: Settings) -> Tournament:
        disqualified = self._store.jury.disqualified(settings.name)
        return Tournament(settings, self._seeds[settings.name], self._level, disqualified=disqualified)

    def _leaders(self, qualifiers: Qualifiers) -> list[str]:
        from arena.tournament.standings import standings_of  # numpy is slow to import, and would be forked

        run = self._runs.get(qualifiers.source)
        source = run.tournament if run else self._store.tournament(qualifiers.source)
        standings = standings_of(self._store, source) if source else None
        if not standings or not standings.complete:
            raise ArenaError(f"{qualifiers.source} must be finished first. Run it, or leave out --tournament.")
        rows, top = standings.ranked, qualifiers.top
        if len(rows) > top and rows[top - 1].rank == rows[top].rank:
            tied = join_words(row.bot for row in rows if row.rank == rows[top].rank)
            self._reporter.warn(
                f"{tied} are tied for the last place in the top {top} of {qualifiers.source}, so the cut "
                "between them is arbitrary. To settle it by play, raise its `games`; or raise `top`."
            )
        return [row.bot for row in rows[:top]]

    def _next_in_line(self, tournament: Tournament) -> list[str]:
        """All the ranked bots of a tournament's qualifier, best first."""
        from arena.tournament.standings import standings_of

        field = tournament.settings.bots
        source = self._store.tournament(field.source) if isinstance(field, Qualifiers) else None
        return [row.bot for row in standings_of(self._store, source).ranked] if source else []

    def _leave_closed(self, wanted: Tournament, before: Tournament | None) -> None:
        """A bot could know the cards of a public seed, so nothing more is played with one."""
        name = wanted.name
        if not before or not before.closed:
            self.states[name] = State.REFUSED
            self._reporter.warn(
                f"{name} cannot be played with a seed that has been revealed. Change its `seed`, or take it out."
            )
            return
        objection = (
            f"{name} is closed, since its seed has been revealed. Its results stay as they are. "
            "To play again, give it a new `name`, and a new `seed` if it has one."
        )
        self.states[name] = State.UNCHANGED
        if before.seed != wanted.seed or changed_keys(before.settings, wanted.settings, ignoring=["bots"]):
            self.states[name] = State.REFUSED
            self._reporter.warn(objection)
        elif not self._store.is_complete(before) or (
            not before.frozen and self._has_other_bots(before, wanted.settings)
        ):
            self.objections[name] = objection

    def _has_other_bots(self, stored: Tournament, wanted: Settings) -> bool:
        latest = (self._fields.entrants.candidates(name, None)[:1] for name in stored.bots)
        return stored.settings.bots != wanted.bots or [each.bot for one in latest for each in one] != [
            *stored.bots.values()
        ]

    # Planning

    def _plan(self, tournament: Tournament, before: Tournament | None) -> TournamentRun:
        name, reporter = tournament.name, self._reporter
        failures = partial(self._startup_failures, tournament)
        run = self._runs[name] = TournamentRun(self._store, tournament, before, self._contest.file.name, failures)
        if before and before.frozen and not run.missing and before.participants == tournament.participants:
            self.states[name] = State.UNCHANGED
            return run
        if run.format.shortfall():
            self.states[name] = State.IDLE if run.format.is_open_ended else State.UNPLAYABLE
        else:
            self.states[name] = State.PLAYING if run.missing else State.FINISHED
        for each in tournament.participants:
            if each.excluded and each.excluded not in (LATE, DISQUALIFIED):
                reporter.warn(f"{each.bot.name} is excluded from {name}. " + each.excluded.partition("\n")[0])
        if before and not before.frozen and not run.format.is_open_ended:
            self._warn_of_change(before, tournament)
        log.info("%s", description := plan.describe(run, before))
        reporter.say(description)
        if deadline := plan.describe_deadline(tournament, name in self._contest.in_local_zone):
            reporter.say(deadline)
        return run

    def _startup_failures(self, tournament: Tournament, bots: Collection[Bot]) -> dict[Bot, str]:
        failures = self._fields.checks.failures(bots, tournament.settings)
        for bot, reason in failures.items():
            self._reporter.warn(
                f"{bot.name} is in {tournament.name} but cannot start now, so the games that it lacks must wait. "
                "Mend the cause, or take it out of the contest. " + reason.partition("\n")[0]
            )
        return failures

    def _warn_of_change(self, before: Tournament, tournament: Tournament) -> None:
        """Say how to keep a finished tournament that is about to change, and remember it as it was."""
        changes = plan.changes(before, tournament)
        is_only_longer = len(changes) == 1 and before.settings.games < tournament.settings.games
        if not changes or is_only_longer or not self._store.is_complete(before):
            return
        command = f"arena freeze --tournament {shlex.quote(before.name)}"
        if self._fields.checks.is_real:
            self._store.keep_finished(before.name)
            command += " --restore"
        if before.settings.deadline:  # until then, it is meant to change
            return
        self._reporter.warn(
            f"{before.name} was finished, and its results will change because {join_words(changes)}. "
            f"To keep them as they were, run `{command}`."
        )

    def _save(self, runs: Sequence[TournamentRun]) -> None:
        store, file = self._store, self._contest.file.name
        self._fields.entrants.save()
        store.save_page("about", self._contest.about)
        while self._fields.acts:
            store.jury.add(self._fields.acts.pop(0))
        for run in runs:
            run.save()
            if run.missing:
                self._reporter.say(f"Seed hash of {run.tournament.name}: {seed_hash(run.tournament.seed)}")
        # A tournament whose qualifier is still being played has no field, whatever it had before.
        undecided = self.named(State.PLAYING, State.UNPLAYABLE, State.IDLE)
        for settings in self._waiting():
            field, waiting = settings.bots, self._without_field(settings)
            if isinstance(field, Qualifiers) and field.source in undecided and not store.is_revealed(waiting.seed):
                undecided.append(settings.name)
                self._take_field_away(waiting)
        # A refused tournament may be a closed one under a new name, which must stay in the standings.
        if store.files().keys() >= set(self.named(State.REFUSED)):
            store.arrange(file, [settings.name for settings in self._contest.tournaments])
        store.commit()

    def _take_field_away(self, waiting: Tournament) -> None:
        before = self._store.tournament(waiting.name)
        if before and self._store.is_complete(before):
            self._store.keep_finished(before.name)
        self._store.save(waiting, self._contest.file.name)

    def _clear_stale_fields(self) -> None:
        """A tournament that --tournament left out loses its field, once its qualifier has other leaders."""
        for settings in self._contest.tournaments:
            field = settings.bots
            if settings.name in self.states or not isinstance(field, Qualifiers):
                continue
            stored = self._store.tournament(settings.name)
            if (
                not stored
                or not stored.participants
                or stored.is_fixed
                or self.states.get(field.source) != State.FINISHED
            ):
                continue
            if {*self._leaders(field), *settings.against} != {each.bot.name for each in stored.participants}:
                self._reporter.warn(f"{field.source} has new leaders, so {settings.name} waits to be played again.")
                self._take_field_away(Tournament(stored.settings, stored.seed, stored.level))

    def _sum_up(self) -> None:
        if unchanged := self.named(State.UNCHANGED):
            self._reporter.say(f"Frozen or closed, with nothing to play: {join_words(unchanged, most=len(unchanged))}.")
        copies = defaultdict(list)
        for name in self._contest.bots:
            for version in self._fields.entrants.candidates(name, None)[:1]:
                copies[version.bot.hash, version.bot.run, version.bot.build].append(name)
        for (digest, _, _), names in copies.items():
            if digest and len(names) > 1 and not self._contest.house.issuperset(names):
                self._reporter.warn(
                    f"{join_words(names)} are identical: their files have the same hash, {digest[:12]}."
                )

    # Playing

    def _play_stage(self, dispatcher: Dispatcher, runs: list[TournamentRun], should_stop: Callable[[], bool]) -> bool:
        # An adaptive format goes first: it must wait for results now and then, and the others can fill that time.
        runs = sorted(runs, key=lambda run: not run.format.is_adaptive)

        def next_task() -> Task | None:
            return next(filter(None, (run.next_task() for run in runs)), None)

        next_commit, is_busy = 0.0, not self._freeze
        while is_busy:
            for run in runs:
                run.advance()
            is_busy = dispatcher.step(next_task)
            if (now := time.monotonic()) > next_commit or not is_busy:
                self._store.commit()
                next_commit = now + _COMMIT_S
            missing = sum(run.missing for run in runs)
            if is_busy:
                self._reporter.progress(self.played, self.played + missing)
                if missing and should_stop():
                    return False
        for run in runs:
            if self.states[run.tournament.name] == State.PLAYING:
                self.states[run.tournament.name] = State.UNPLAYABLE if run.missing else State.FINISHED
        return True
