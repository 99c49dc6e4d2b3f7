"""`arena run`: play what has not been played yet."""

import logging
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Protocol

from arena.bots import SnapshotStore
from arena.errors import ArenaError
from arena.model.match import seed_hash
from arena.model.sandbox_level import SandboxLevel
from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament import closed
from arena.tournament.file import Contest
from arena.tournament.participants import Participants, admit, hold_over
from arena.tournament.plan import describe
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
    UNPLAYABLE = auto()  # too few of its bots work
    REFUSED = auto()  # it is closed, and the file asks for more


@dataclass
class Run:
    """Plays a contest's tournaments in stages. A stage is all the tournaments whose field is known."""

    contest: Contest
    chosen: Sequence[Settings]
    store: Store
    snapshots: SnapshotStore
    level: SandboxLevel
    reporter: Reporter

    def __post_init__(self) -> None:
        self.states = {settings.name: State.WAITING for settings in self.chosen}
        self._participants = Participants(self.contest, self.snapshots, self.store)
        self._runs: dict[str, TournamentRun] = {}
        self._seeds = {
            name: self.contest.seeds.get(name) or self.store.secret_seed(name) or secrets.token_hex(16)
            for name in (settings.name for settings in self.chosen)
        }

    @property
    def played(self) -> int:
        """The games that this run has added."""
        return sum(run.played for run in self._runs.values())

    def named(self, *states: State) -> list[str]:
        """The tournaments that are in one of these states."""
        return [name for name, state in self.states.items() if state in states]

    def dry_run(self) -> None:
        """Say what would be played, starting no bot. A bot that was excluded stays so, unless it has changed."""
        for stage in self._stages():
            for tournament in stage:
                before = self.store.tournament(tournament.name)
                reasons = (
                    {participant.bot: participant.excluded for participant in before.participants} if before else {}
                )
                tournament.participants = tuple(
                    replace(participant, excluded=participant.excluded or reasons.get(participant.bot))
                    for participant in tournament.participants
                )
                self._plan(tournament)
        for name, field in self._waiting_for().items():
            self.reporter.say(f"{name}: the top {field.top} of {field.source}, once that is finished.")

    def play(self, startup_checks: Dispatcher, games: Dispatcher, strict: bool, deadline: float) -> bool:
        """Play to the end, or until the monotonic clock passes `deadline`. Says whether it reached the end."""
        for name in self._seeds.keys() - self.contest.seeds.keys():
            self.store.keep_secret_seed(name, self._seeds[name])
        for stage in self._stages():
            admit(startup_checks, stage)
            if strict:
                _refuse_exclusions(stage)
            runs = [self._plan(tournament) for tournament in stage]
            for run in runs:
                run.save()
                if run.missing:
                    self.reporter.say(f"Seed hash of {run.tournament.name}: {seed_hash(run.tournament.seed)}")
            self._save_waiting()
            # A refused tournament may be a closed one under a new name, which must not be set aside.
            if all(self.store.tournament(name) for name in self.named(State.REFUSED)):
                self.store.arrange(self.contest.file.name, [settings.name for settings in self.contest.tournaments])
            for name in filter(self.store.is_closed, self.states):
                closed.relabel(self.store, name, self.contest)
            self.store.commit()
            if not self._play_stage(games, runs, deadline):
                return False
            for run in runs:
                if self.states[run.tournament.name] == State.PLAYING:
                    self.states[run.tournament.name] = State.UNPLAYABLE if run.missing else State.FINISHED
        self._clear_stale_fields()
        return True

    def _stages(self) -> Iterator[list[Tournament]]:
        while stage := [found for settings in self._waiting() if (found := self._with_field(settings))]:
            for wanted in [tournament for tournament in stage if closed.is_closed(self.store, tournament)]:
                stage.remove(wanted)
                self._leave_closed(wanted)
            yield stage

    def _waiting(self) -> list[Settings]:
        return [each for each in self.chosen if self.states[each.name] == State.WAITING]

    def _waiting_for(self) -> dict[str, Qualifiers]:
        return {each.name: each.bots for each in self._waiting() if isinstance(each.bots, Qualifiers)}

    def _with_field(self, settings: Settings) -> Tournament | None:
        names = settings.bots if isinstance(settings.bots, tuple) else self._leaders(settings.bots)
        if names is None:
            return None
        return replace(
            self._without_field(settings), participants=self._participants.participants([*names, *settings.against])
        )

    def _without_field(self, settings: Settings) -> Tournament:
        return Tournament(settings, self._seeds[settings.name], self.level)

    def _leaders(self, qualifiers: Qualifiers) -> list[str] | None:
        if not self._is_decided(qualifiers.source):
            return None
        from arena.tournament.standings import standings_of  # numpy is slow to import, and would be forked

        run = self._runs.get(qualifiers.source)
        source = run.tournament if run else self.store.tournament(qualifiers.source)
        standings = standings_of(self.store, source) if source else None
        if not standings or not standings.complete:
            raise ArenaError(f"{qualifiers.source} must be finished first. Run it, or leave out --tournament.")
        rows, top = standings.rows, qualifiers.top
        if len(rows) > top and rows[top - 1].rank == rows[top].rank:
            tied = join_words(row.bot for row in rows if row.rank == rows[top].rank)
            self.reporter.warn(
                f"{tied} are tied for the last place in the top {top} of {qualifiers.source}, so the cut "
                "between them is arbitrary. To settle it by play, raise its `games`; or raise `top`."
            )
        return [row.bot for row in rows[:top]]

    def _is_decided(self, name: str) -> bool:
        """Whether this run has no more to add to a tournament's results."""
        return self.states.get(name, State.FINISHED) in (State.FINISHED, State.REFUSED)

    def _plan(self, tournament: Tournament) -> TournamentRun:
        held = hold_over(tournament, self.store)
        run = self._runs[tournament.name] = TournamentRun(self.store, tournament, self.contest.file.name, held)
        for name, reason in held.items():
            self.reporter.warn(
                f"{name} has played in {tournament.name} but fails now, so any games that it lacks must wait. "
                "Mend the cause, or take it out of the contest. " + reason.partition("\n")[0]
            )
        plan = describe(run, self.store.tournament(tournament.name))
        log.info("%s", plan)
        for participant in tournament.participants:
            if participant.excluded:
                reason = participant.excluded.partition("\n")[0]
                self.reporter.warn(f"{participant.bot.name} is excluded from {tournament.name}. {reason}")
        self.reporter.say(plan)
        state = State.PLAYING if run.missing else State.FINISHED
        self.states[tournament.name] = State.UNPLAYABLE if run.format.shortfall() else state
        return run

    def _leave_closed(self, wanted: Tournament) -> None:
        objection = closed.objection(self.store, wanted)
        self.states[wanted.name] = State.REFUSED if objection else State.FINISHED
        if objection:
            self.reporter.warn(objection)
        else:
            self.reporter.say(f"{wanted.name} is closed, and there is nothing to play.")

    def _save_waiting(self) -> None:
        """A tournament whose source is still being played has no field, whatever it had before."""
        undecided = {name for name in self._runs if not self._is_decided(name)}
        for settings in self._waiting():
            field, waiting = settings.bots, self._without_field(settings)
            if (
                isinstance(field, Qualifiers)
                and field.source in undecided
                and not closed.is_closed(self.store, waiting)
            ):
                undecided.add(settings.name)
                self.store.save(waiting, self.contest.file.name)

    def _clear_stale_fields(self) -> None:
        """A tournament that --tournament left out loses its field, once its source has other leaders."""
        for settings in self.contest.tournaments:
            field = settings.bots
            if settings in self.chosen or not isinstance(field, Qualifiers) or field.source not in self._runs:
                continue
            stored = self.store.tournament(settings.name)
            if not stored or not stored.participants or self.store.is_closed(settings.name):
                continue
            leaders = self._leaders(field)
            if leaders and {*leaders, *settings.against} != {
                participant.bot.name for participant in stored.participants
            }:
                self.reporter.warn(f"{field.source} has new leaders, so {settings.name} waits to be played again.")
                self.store.save(Tournament(stored.settings, stored.seed, stored.level), self.contest.file.name)

    def _play_stage(self, dispatcher: Dispatcher, runs: list[TournamentRun], deadline: float) -> bool:
        # An adaptive format goes first: it must wait for results now and then, and the others can fill that time.
        runs = sorted(runs, key=lambda run: not run.format.is_adaptive)

        def next_task() -> Task | None:
            return next(filter(None, (run.next_task() for run in runs)), None)

        next_commit = 0.0
        while dispatcher.step(next_task):
            if (now := time.monotonic()) > next_commit:
                self.store.commit()
                next_commit = now + _COMMIT_S
            missing = sum(run.missing for run in runs)
            self.reporter.progress(self.played, self.played + missing)
            if now > deadline and missing:
                return False
        self.store.commit()
        return True


def _refuse_exclusions(stage: Sequence[Tournament]) -> None:
    excluded = {
        participant.bot.name: participant.excluded
        for each in stage
        for participant in each.participants
        if participant.excluded
    }
    if excluded:
        reasons = "".join(f"\n{name}: {reason}" for name, reason in excluded.items())
        raise ArenaError(f"{join_words(excluded)} cannot play, and --strict makes that a failure.{reasons}")
