"""`arena check`: try a bot in the sandbox, and gather what its author should know."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from arena.errors import BotError
from arena.languages.language import Recipe
from arena.model.bot import Bot
from arena.model.match import Fixture, Match, MatchFactory, seating
from arena.model.record import Fault, Record, SeatStats
from arena.model.settings import Settings
from arena.practice.players import ObservedPlayer, trial_opponent
from arena.practice.trials import Trial, trials_for
from arena.referee.executor import BotExecutor
from arena.referee.player import Player
from arena.referee.series import Series

_MOST_DRAWS_BY_CHOICE = 0.15  # as a share of a bot's decisions; more earns a warning
_NEAR_A_LIMIT = 0.8

Note = Callable[[str], object]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Failure:
    """A fault and the game that it was in. `earlier_games` counts those that the same process had played before."""

    fault: Fault
    match: Match
    record: Record
    earlier_games: int


@dataclass
class Findings:
    """What one trial showed. `stats` are the bot's, for each game."""

    trial: Trial
    failure: Failure | None
    stats: list[SeatStats]
    fair_rounds: float  # how many it would win if all seats played alike
    phases: set[str]
    most_cards: int
    startup_ms: float
    memory_mb: float
    bank_ms: int  # the most used in one game
    failed_to_exit: bool  # when its stdin closed


@dataclass
class CheckResult:
    """All that a check showed. A `refusal` says why the bot could not even be built.

    `notes` are on how its start was chosen, and on the packages that it asks for and will not find.
    """

    bot: Bot
    refusal: str | None = None
    recipe: Recipe | None = None
    findings: list[Findings] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    needs_contest: bool = False  # its trials had seats, rules or limits that a check has only with the tournament file

    @property
    def failed(self) -> Findings | None:
        """The findings of the required trial that the bot failed, if there is one."""
        return next((each for each in self.findings if each.failure and each.trial.required), None)

    @property
    def fault(self) -> Fault | None:
        """The fault that made the bot fail the check, if there is one."""
        return self.failed.failure.fault if self.failed and self.failed.failure else None

    @property
    def passed(self) -> bool:
        return not self.refusal and not self.failed

    def total(self, stat: str) -> int:
        """The sum of one field of the bot's SeatStats over all its games."""
        return sum(getattr(stats, stat) for each in self.findings for stats in each.stats)

    def warnings(self) -> list[str]:
        """The notes, and sentences about habits that are allowed, but will cost the bot games."""
        found = list(self.notes)
        if missed := self.total("missed_calls"):
            found.append(f'It did not call UNO {missed:,} times. Keep `"uno":true` in the entry that it prints.')
        drawn = self.total("draws_by_choice")
        # A strong bot may draw by choice too, to keep its wilds.
        seldom_wins = self.total("rounds_won") < sum(each.fair_rounds for each in self.findings)
        if seldom_wins and drawn > _MOST_DRAWS_BY_CHOICE * self.total("decisions"):
            found.append(
                f"It drew {drawn:,} times when it could have played, and it seldom went out. `draw` is nearly "
                "always in `legal`: choose among the plays first."
            )
        for each in self.findings:
            limits = each.trial.settings.limits
            for used, limit, name in (
                (each.bank_ms, limits.bank_ms, "bank_ms"),
                (each.startup_ms, limits.startup_ms, "startup_ms"),
                (each.memory_mb, limits.memory_mb, "memory_mb"),
            ):
                if used > _NEAR_A_LIMIT * limit and not each.failure:
                    found.append(f"It came close to `{name}`. A longer game or a slower machine could take it over.")
        if any(each.failed_to_exit for each in self.findings):
            found.append("It did not exit when stdin closed, and was killed. End its loop at the end of input.")
        return list(dict.fromkeys(found))


def check(bot: Bot, tournaments: Sequence[Settings], executor: BotExecutor, note: Note = log.debug) -> CheckResult:
    """Build the bot and play its trials, up to the first that it fails. `note` is told of each step."""
    note("Building it.")
    executor.builder.forget_failures(bot)
    unmet = executor.unmet_requirements(bot)
    try:
        program = executor.program(bot)
    except BotError as error:
        return CheckResult(bot, refusal=str(error), notes=[text for text in unmet if text not in str(error)])
    result = CheckResult(bot, recipe=replace(program.recipe, run=program.command), notes=[*program.notes, *unmet])
    result.needs_contest = any(_terms(each) != _terms(Settings(name="")) for each in tournaments)
    trials = trials_for(tournaments)
    for number, trial in enumerate(trials, 1):
        note(f"Trial {number} of {len(trials)}: {trial.title}.")
        result.findings.append(_play(bot, trial, executor))
        if result.failed:
            break
    return result


def _terms(settings: Settings) -> object:
    return settings.seats, settings.rules, settings.limits


def _play(bot: Bot, trial: Trial, executor: BotExecutor) -> Findings:
    settings = trial.settings
    seats = trial.settings.seats
    matches = MatchFactory(settings, "check")
    partners = [Bot(f"partner {number}", "") for number in range(1, seats)]
    # The cards do not depend on the bot's name or files, so its author can repeat a failure anywhere, and test a fix.
    match = replace(matches.match((bot, *partners)), deals_key=matches.match((Bot("", ""), *partners)).deals_key)
    player = ObservedPlayer(bot, settings, executor, trial.unknown_parts)
    fixtures = [Fixture(deal * seats, key, tuple(range(seats))) for deal, key in enumerate(trial.keys)] or [
        Fixture(deal * seats, match.deal_key(deal), seating(seats, deal, 0)) for deal in range(settings.games)
    ]
    records: list[Record] = []
    players: list[Player] = [player, *map(trial_opponent, range(1, seats))]
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as series:
        for fixture in fixtures:
            series.play(fixture)
            if not player.running:
                break
    failures = (Failure(fault, match, game, place) for place, game in enumerate(records) for fault in game.faults)
    allowed = settings.limits.move_ms + settings.limits.bank_ms
    return Findings(
        trial=trial,
        failure=next(failures, None),
        stats=[record.stats[record.seating.index(0)] for record in records],
        fair_rounds=sum(record.rounds for record in records) / seats,
        phases=player.phases,
        most_cards=player.most_cards,
        startup_ms=player.startup_ns / 1e6,
        memory_mb=player.peak_memory / 2**20,
        bank_ms=allowed - min((left for record in records for _, left in record.clock), default=allowed),
        failed_to_exit=bool(series.not_exited),
    )
