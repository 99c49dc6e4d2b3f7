"""A comparison's result, in words and as JSON."""

import math
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from arena.model.record import Record
from arena.model.settings import Settings
from arena.practice.compare import Comparison, Faulty
from arena.practice.game_cache import keep
from arena.render.wording import percent, replay_command
from arena.text import count, join_words

_STDERR_LINES = 8
_GAMES_TO_MEASURE = 400


def as_json(comparison: Comparison) -> dict[str, Any]:
    """The result for scripts. `lead` is what was tested, in win rate or in points."""
    new = comparison.mean(comparison.new)
    margins = comparison.margin_interval
    return {
        "verdict": comparison.verdict,
        "games": comparison.games,
        "win_rate": round(new.share, 6),
        "interval": [round(end, 6) for end in comparison.interval],
        "old_win_rate": round(comparison.mean(comparison.old).share, 6),
        "lead": round(comparison.test.mean, 6),
        "lead_interval": [round(end, 6) for end in comparison.test.interval],
        "edge": comparison.question.edge,
        "alpha": comparison.test.alpha,
        "seed": comparison.seed,
        "games_with_faults": {name: faulty.games for name, faulty in comparison.faulty.items()},
        "by": comparison.question.by,
        "luck": comparison.question.use_luck,
        "adjusted_win_rate": round(new.adjusted_share, 6),
        "margin": round(new.margin, 2),
        "margin_interval": margins and [round(end, 2) for end in margins],
    }


def estimate(comparison: Comparison) -> str:
    """What is being tested, as it stands, with its range: `win rate 53.1% (49.0% to 57.2%)`."""
    mean = comparison.test.mean
    low, high = comparison.test.interval
    if comparison.question.by == "points":
        return _margin_words(comparison, (low, high))
    if comparison.against:
        return f"lead in win rate {mean:+.1%} ({max(low, -1):+.1%} to {min(high, 1):+.1%})"
    mean, low, high = (min(max(0.5 + lead, 0), 1) for lead in (mean, low, high))
    return f"win rate {mean:.1%} ({percent(low)} to {percent(high)})"


def _margin_words(comparison: Comparison, interval: tuple[float, float] | None) -> str:
    words = f"{'lead' if comparison.against else 'margin'} {comparison.margin_lead:+.0f} points a game"
    return f"{words} ({interval[0]:+.0f} to {interval[1]:+.0f})" if interval else words


def sentences(comparison: Comparison, interrupted: bool = False) -> Iterator[str]:
    """The verdict, the figures behind it, and its error rates."""
    yield _verdict(comparison, interrupted)
    yield from figures(comparison, comparison.new.name, comparison.old.name)
    if comparison.question.is_fixed:
        return
    alpha = comparison.test.alpha
    yield (
        f"Equal bots are called different at most {100 * alpha:g} times in 100, and a lead of {_edge(comparison)} "
        f"is missed at most {50 * alpha:g} times in 100."
    )
    if comparison.verdict in ("stronger", "weaker"):
        games = max(_GAMES_TO_MEASURE, 100 * math.ceil(comparison.games / 50))
        yield f"It stopped once that was clear, so the range is wide. To measure the gap, pass --games {games}."


def figures(comparison: Comparison, new: str, old: str) -> Iterator[str]:
    """What was won, and the estimate that follows. `new` and `old` are what to call the bots."""
    question = comparison.question
    games = count(comparison.games, "game")
    rate = percent(comparison.mean(comparison.new).share)
    if comparison.against:
        field = join_words(bot.name for bot in comparison.against)
        old_rate = percent(comparison.mean(comparison.old).share)
        yield f"In {games} against {field}, {new} won {rate} and {old} won {old_rate}."
    elif question.is_fixed:
        yield f"In {games}, {new} won {rate} ({' to '.join(map(percent, comparison.interval))})."
    else:
        yield f"In {games}, {new} won {rate}."
    basis = "with the luck of the cards taken out" if question.use_luck else "from the raw results"
    margin = f", and {_margin_words(comparison, comparison.margin_interval)}" if question.by == "wins" else ""
    confidence = f"A range is a {100 - 100 * comparison.test.alpha:g}% confidence interval."
    yield f"Best estimate, {basis}: {estimate(comparison)}{margin}. {confidence}"
    low, high = comparison.test.interval
    if comparison.verdict in ("stronger", "weaker") and low < 0 < high:
        yield "The margin settled it, since it has less noise than the win rate."


def _verdict(comparison: Comparison, interrupted: bool) -> str:
    new = comparison.new.name
    old = comparison.old.name
    by_points = comparison.question.by == "points"
    ran_out = "the games ran out first. Raise --max-games, or --edge."
    cause = "these games are too few to tell them apart." if comparison.question.is_fixed else ran_out
    return {
        "stronger": f"{new} scores more than {old}." if by_points else f"{new} is stronger than {old}.",
        "weaker": f"{new} scores less than {old}." if by_points else f"{new} is weaker than {old}.",
        "no-difference": (
            f"No difference: {new} and {old} are so close that any lead is very likely under {_edge(comparison)}."
        ),
        "inconclusive": "No verdict yet." if interrupted else f"Inconclusive: {cause}",
    }[comparison.verdict]


def _edge(comparison: Comparison) -> str:
    edge = comparison.test.edge
    return f"{edge:.3g} points a game" if comparison.question.by == "points" else f"{100 * edge:g} percentage points"


def fault_warnings(comparison: Comparison) -> Iterator[str]:
    """For each bot that had faults, the first of them. Its game is kept, for `arena replay`."""
    for faulty in comparison.faulty.values():
        numbers = faulty.fault.earlier_games or ()
        before = range(min(numbers, default=faulty.record.number), faulty.record.number)
        earlier = [each for each in comparison.store.games.records(faulty.match.id, before) if each.number in numbers]
        yield fault_warning(faulty, comparison.settings, earlier)


def fault_warning(faulty: Faulty, settings: Settings, earlier: Sequence[Record] = ()) -> str:
    """One bot's first fault. `earlier` are the games that its process had played before."""
    fault = faulty.fault
    bot = faulty.match.bots[faulty.record.seating[fault.seat]]
    game = keep(faulty.match, settings, faulty.record, earlier)
    lines = [f"{bot.name} had faults in {count(faulty.games, 'game')}, first {fault.kind}. {fault.detail}"]
    lines += [f"  arguments | {shlex.join(bot.arguments)}"] if bot.arguments else []
    lines += [f"  stderr | {line}" for line in fault.stderr.strip().splitlines()[-_STDERR_LINES:]]
    return "\n".join([*lines, f"  {replay_command(game, fault.seat, earlier=bool(earlier))}"])
