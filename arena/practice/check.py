"""`arena check`: try a bot in the sandbox, and gather what its author should know."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.bots.languages import Recipe
from arena.errors import BotError
from arena.model.batch import Fixture
from arena.model.bot import Bot
from arena.model.match import Match, MatchFactory
from arena.model.record import Fault, Record, SeatStats
from arena.model.settings import Settings
from arena.practice.players import ObservedPlayer, sparring_partner
from arena.practice.trials import Trial, trials_for
from arena.protocol.lines import hello
from arena.referee.executor import BotExecutor
from arena.referee.series import Series
from arena.tournament import formats

_MOST_PASSED_OVER = 0.3  # of its decisions, for drawing while it could play
_NEAR_A_LIMIT = 0.8


@dataclass(frozen=True)
class Failure:
    """A fault, and the game that it was in. The same process had played `earlier_games`."""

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
    phases: set[str]
    most_cards: int
    startup_ms: float
    memory_mb: float
    bank_ms: int  # the most used in one game
    lingered: bool


@dataclass
class CheckResult:
    """All that a check showed. A `refusal` says why the bot could not even be built."""

    bot: Bot
    refusal: str | None = None
    recipe: Recipe | None = None
    findings: list[Findings] = field(default_factory=list)

    @property
    def failed(self) -> Findings | None:
        """The trial that it failed, if that matters."""
        return next((each for each in self.findings if each.failure and each.trial.binding), None)

    @property
    def fault(self) -> Fault | None:
        """The fault by which it failed."""
        return self.failed.failure.fault if self.failed and self.failed.failure else None

    @property
    def passed(self) -> bool:
        return not self.refusal and not self.failed

    def total(self, figure: str) -> int:
        """The sum of one of the SeatStats, over all games."""
        return sum(getattr(stats, figure) for each in self.findings for stats in each.stats)

    def warnings(self) -> list[str]:
        """What is allowed, but will cost it games."""
        found = []
        if missed := self.total("missed_calls"):
            found.append(f'It did not call UNO {missed:,} times. Keep `"uno":true` in the entry that it prints.')
        if (drawn := self.total("draws_by_choice")) > _MOST_PASSED_OVER * self.total("decisions") / 2:
            found.append(
                f"It drew {drawn:,} times when it could have played, so it will rarely go out. `draw` is nearly "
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
        if any(each.lingered for each in self.findings):
            found.append("It did not exit when stdin closed, and was killed. End its loop at the end of input.")
        return list(dict.fromkeys(found))


def check(bot: Bot, tournaments: Sequence[Settings], executor: BotExecutor) -> CheckResult:
    """Build the bot and play its trials, up to the first that it fails."""
    try:
        program = executor.program(bot)
    except BotError as error:
        return CheckResult(bot, refusal=str(error))
    result = CheckResult(bot, recipe=program.recipe)
    for trial in trials_for(tournaments):
        result.findings.append(_play(bot, trial, executor))
        if result.failed:
            break
    return result


def _play(bot: Bot, trial: Trial, executor: BotExecutor) -> Findings:
    settings, seats = trial.settings, trial.settings.seats
    match = MatchFactory(settings, "check").match((bot, *(Bot(f"partner {number}", "") for number in range(1, seats))))
    player = ObservedPlayer(
        executor.launcher(bot, settings.limits), hello(settings.rules, settings.limits), settings.limits, trial.future
    )
    fixtures = [Fixture(deal * seats, key, tuple(range(seats))) for deal, key in enumerate(trial.keys)] or [
        Fixture(deal * seats, match.deal_key(deal), formats.seating(seats, deal, 0)) for deal in range(settings.games)
    ]
    records: list[Record] = []
    players = [player, *map(sparring_partner, range(1, seats))]
    with Series(players, settings.rules, executor.sandbox.policy.level, records.append) as table:
        for fixture in fixtures:
            table.play(fixture)
            if not player.running:
                break
    failures = (Failure(fault, match, game, place) for place, game in enumerate(records) for fault in game.faults)
    allowed = settings.limits.move_ms + settings.limits.bank_ms
    return Findings(
        trial=trial,
        failure=next(failures, None),
        stats=[record.stats[record.seating.index(0)] for record in records],
        phases=player.phases,
        most_cards=player.most_cards,
        startup_ms=player.startup_ns / 1e6,
        memory_mb=player.peak_memory / 2**20,
        bank_ms=allowed - min((left for record in records for _, left in record.clock), default=allowed),
        lingered=bool(table.stragglers),
    )
