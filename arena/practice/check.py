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
_NEAR_A_LIMIT = 0.8  # as a share of the limit; more earns a warning

Note = Callable[[str], object]  # is given a sentence on each step of a check

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Failure:
    """A fault, and the game that it was in."""

    fault: Fault
    match: Match
    record: Record
    earlier_games: int  # how many games the same process had played before


@dataclass
class Findings:
    """What one trial showed about the bot."""

    trial: Trial
    failure: Failure | None
    stats: list[SeatStats]  # the bot's, for each game
    even_share_of_rounds: float  # how many rounds the bot would win if all seats played alike
    phases: set[str]  # in which the bot was asked
    most_cards: int
    startup_ms: float
    memory_mb: float
    bank_ms: int  # the most used in one game
    failed_to_exit: bool  # when its stdin closed


@dataclass
class CheckResult:
    """All that a check showed."""

    bot: Bot
    refusal: str | None = None  # why the bot could not even be built
    recipe: Recipe | None = None
    findings: list[Findings] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on how its start was chosen, and on packages that it will not find
    needs_contest: bool = False  # whether repeating the check needs the tournament file's seats, rules or limits

    @property
    def failed(self) -> Findings | None:
        """The findings of the required trial that the bot failed, if there is one."""
        for findings in self.findings:
            if findings.failure and findings.trial.required:
                return findings
        return None

    @property
    def fault(self) -> Fault | None:
        """The fault that made the bot fail the check, if there is one."""
        failed = self.failed
        if failed and failed.failure:
            return failed.failure.fault
        return None

    @property
    def passed(self) -> bool:
        return not self.refusal and not self.failed

    def total(self, stat: str) -> int:
        """The sum of one field of the bot's SeatStats over all its games."""
        return sum(getattr(stats, stat) for findings in self.findings for stats in findings.stats)

    def warnings(self) -> list[str]:
        """The notes, and sentences about habits that are allowed, but will cost the bot games."""
        warnings = list(self.notes)
        if missed := self.total("missed_calls"):
            warnings.append(f'It did not call UNO {missed:,} times. Keep `"uno":true` in the entry that it prints.')
        drawn = self.total("draws_by_choice")
        draws_often = drawn > _MOST_DRAWS_BY_CHOICE * self.total("decisions")
        # A strong bot may draw by choice too, to keep its wilds.
        seldom_wins = self.total("rounds_won") < sum(findings.even_share_of_rounds for findings in self.findings)
        if draws_often and seldom_wins:
            warnings.append(
                f"It drew {drawn:,} times when it could have played, and it seldom went out. `draw` is nearly "
                "always in `legal`: choose among the plays first."
            )
        for findings in self.findings:
            if not findings.failure:
                warnings += [
                    f"It came close to `{name}`. A longer game or a slower machine could take it over."
                    for name in _limits_nearly_reached(findings)
                ]
        if any(findings.failed_to_exit for findings in self.findings):
            warnings.append("It did not exit when stdin closed, and was killed. End its loop at the end of input.")
        return list(dict.fromkeys(warnings))  # without repeats


def _limits_nearly_reached(findings: Findings) -> list[str]:
    """The names of the limits that the bot came close to in one trial."""
    limits = findings.trial.settings.limits
    usage = (
        ("bank_ms", findings.bank_ms, limits.bank_ms),
        ("startup_ms", findings.startup_ms, limits.startup_ms),
        ("memory_mb", findings.memory_mb, limits.memory_mb),
    )
    return [name for name, used, limit in usage if used > _NEAR_A_LIMIT * limit]


def check(bot: Bot, tournaments: Sequence[Settings], executor: BotExecutor, note: Note = log.debug) -> CheckResult:
    """Build the bot and play its trials, up to the first required one that it fails. `note` is told of each step."""
    note("Building it.")
    executor.builder.forget_failures(bot)
    unmet = executor.unmet_requirements(bot)
    try:
        program = executor.program(bot)
    except BotError as error:
        refusal = str(error)
        return CheckResult(bot, refusal=refusal, notes=[text for text in unmet if text not in refusal])
    result = CheckResult(bot, recipe=replace(program.recipe, run=program.command), notes=[*program.notes, *unmet])
    result.needs_contest = any(_differs_from_defaults(settings) for settings in tournaments)
    trials = trials_for(tournaments)
    for number, trial in enumerate(trials, 1):
        note(f"Trial {number} of {len(trials)}: {trial.title}.")
        result.findings.append(_play_trial(bot, trial, executor))
        if result.failed:
            break
    return result


def _differs_from_defaults(settings: Settings) -> bool:
    """Whether a tournament's seats, rules or limits are not the default ones."""
    default = Settings(name="")
    return (settings.seats, settings.rules, settings.limits) != (default.seats, default.rules, default.limits)


def _play_trial(bot: Bot, trial: Trial, executor: BotExecutor) -> Findings:
    """Play a trial's games with one process of the bot, until they are over or the process has been stopped."""
    settings = trial.settings
    match = _trial_match(bot, settings)
    player = ObservedPlayer(bot, settings, executor, trial.sends_unknown_fields)
    fixtures = _trial_fixtures(trial, match)
    records: list[Record] = []
    players: list[Player] = [player, *map(trial_opponent, range(1, settings.seats))]
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as series:
        for fixture in fixtures:
            series.play(fixture)
            if not player.running:
                break
    return Findings(
        trial=trial,
        failure=_first_failure(match, records),
        stats=[record.stats[record.seating.index(0)] for record in records],
        even_share_of_rounds=sum(record.rounds for record in records) / settings.seats,
        phases=player.phases,
        most_cards=player.most_cards,
        startup_ms=player.startup_ns / 1e6,
        memory_mb=player.peak_memory / 2**20,
        bank_ms=_most_bank_used(records, settings),
        failed_to_exit=bool(series.not_exited),
    )


def _trial_match(bot: Bot, settings: Settings) -> Match:
    """The match of a trial, with the bot first.

    Its cards are those of a nameless bot's match, so that an author can repeat a failure anywhere, and test a fix.
    """
    factory = MatchFactory(settings, "check")
    partners = [Bot(f"partner {number}", "") for number in range(1, settings.seats)]
    match = factory.match((bot, *partners))
    nameless_match = factory.match((Bot("", ""), *partners))
    return replace(match, deals_key=nameless_match.deals_key)


def _trial_fixtures(trial: Trial, match: Match) -> list[Fixture]:
    """The first rotation of each deal: of the trial's own deals if it has any, or else of the match's."""
    seats = trial.settings.seats
    if trial.keys:
        return [Fixture(deal * seats, key, tuple(range(seats))) for deal, key in enumerate(trial.keys)]
    deals = range(trial.settings.games)
    return [Fixture(deal * seats, match.deal_key(deal), seating(seats, deal, 0)) for deal in deals]


def _first_failure(match: Match, records: Sequence[Record]) -> Failure | None:
    for earlier_games, record in enumerate(records):
        if record.faults:
            return Failure(record.faults[0], match, record, earlier_games)
    return None


def _most_bank_used(records: Sequence[Record], settings: Settings) -> int:
    """The most milliseconds that were taken from the time bank in any one game."""
    allowed = settings.limits.move_ms + settings.limits.bank_ms
    times_left = [left for record in records for _, left in record.clock]
    return allowed - min(times_left, default=allowed)
