"""A comparison's result, in words and as JSON."""

import math
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from arena.model.record import Record
from arena.model.settings import Settings
from arena.practice.compare import Comparison, FaultTally
from arena.practice.game_cache import keep
from arena.render.wording import percent, replay_command
from arena.text import count, join_words

_STDERR_LINES = 8
_LEAST_GAMES_TO_MEASURE = 400


def as_json(comparison: Comparison) -> dict[str, Any]:
    """The result for scripts. `lead` is what was tested, in win rate or in points."""
    new = comparison.mean(comparison.new)
    margin_interval = comparison.margin_interval
    return {
        "verdict": comparison.verdict,
        "games": comparison.games,
        "win_rate": round(new.share, 6),
        "interval": [round(end, 6) for end in comparison.interval],
        "old_win_rate": round(comparison.mean(comparison.old).share, 6),
        "lead": round(comparison.test.mean, 6),
        "lead_interval": [round(end, 6) for end in comparison.test.interval],
        "edge": comparison.options.edge,
        "alpha": comparison.test.alpha,
        "seed": comparison.seed,
        "games_with_faults": {name: tally.games for name, tally in comparison.faulty.items()},
        "by": comparison.options.by,
        "luck": comparison.options.use_luck,
        "adjusted_win_rate": round(new.adjusted_share, 6),
        "margin": round(new.margin, 2),
        "margin_interval": [round(end, 2) for end in margin_interval] if margin_interval else None,
    }


def estimate(comparison: Comparison) -> str:
    """What is being tested, as it stands, with its range: `win rate 53.1% (49.0% to 57.2%)`."""
    mean = comparison.test.mean
    low, high = comparison.test.interval
    if comparison.options.by == "points":
        return _margin_words(comparison, (low, high))
    if comparison.against:
        return f"lead in win rate {mean:+.1%} ({max(low, -1):+.1%} to {min(high, 1):+.1%})"
    return f"win rate {_win_rate(mean):.1%} ({percent(_win_rate(low))} to {percent(_win_rate(high))})"


def _win_rate(lead: float) -> float:
    """The win rate that a lead over one half stands for, kept between 0 and 1."""
    return min(max(0.5 + lead, 0), 1)


def _margin_words(comparison: Comparison, interval: tuple[float, float] | None) -> str:
    noun = "lead" if comparison.against else "margin"
    words = f"{noun} {comparison.margin_lead:+.0f} points a game"
    if interval:
        low, high = interval
        words += f" ({low:+.0f} to {high:+.0f})"
    return words


def sentences(comparison: Comparison, interrupted: bool = False) -> Iterator[str]:
    """The verdict, the figures behind it, and its error rates."""
    yield _verdict_sentence(comparison, interrupted)
    yield from figures(comparison, comparison.new.name, comparison.old.name)
    if comparison.options.is_fixed:
        return
    alpha = comparison.test.alpha
    edge = _edge_words(comparison)
    yield (
        f"Equal bots are called different at most {100 * alpha:g} times in 100, and a lead of {edge} "
        f"is missed at most {50 * alpha:g} times in 100."
    )
    if comparison.verdict in ("stronger", "weaker"):
        twice_as_many = 100 * math.ceil(comparison.games / 50)  # rounded up to whole hundreds
        games = max(_LEAST_GAMES_TO_MEASURE, twice_as_many)
        yield f"It stopped once that was clear, so the range is wide. To measure the gap, pass --games {games}."


def figures(comparison: Comparison, new: str, old: str) -> Iterator[str]:
    """Sentences on the win rates, and on the best estimate. `new` and `old` are what to call the bots."""
    options = comparison.options
    games = count(comparison.games, "game")
    rate = percent(comparison.mean(comparison.new).share)
    if comparison.against:
        field = join_words(bot.name for bot in comparison.against)
        old_rate = percent(comparison.mean(comparison.old).share)
        yield f"In {games} against {field}, {new} won {rate} and {old} won {old_rate}."
    elif options.is_fixed:
        least, most = comparison.interval
        yield f"In {games}, {new} won {rate} ({percent(least)} to {percent(most)})."
    else:
        yield f"In {games}, {new} won {rate}."
    basis = "with the luck of the cards taken out" if options.use_luck else "from the raw results"
    margin = f", and {_margin_words(comparison, comparison.margin_interval)}" if options.by == "wins" else ""
    confidence = f"A range is a {100 - 100 * comparison.test.alpha:g}% confidence interval."
    yield f"Best estimate, {basis}: {estimate(comparison)}{margin}. {confidence}"
    low, high = comparison.test.interval
    if comparison.verdict in ("stronger", "weaker") and low < 0 < high:
        yield "The margin settled it, since it has less noise than the win rate."


def _verdict_sentence(comparison: Comparison, interrupted: bool) -> str:
    new = comparison.new.name
    old = comparison.old.name
    by_points = comparison.options.by == "points"
    if comparison.verdict == "stronger":
        return f"{new} scores more than {old}." if by_points else f"{new} is stronger than {old}."
    if comparison.verdict == "weaker":
        return f"{new} scores less than {old}." if by_points else f"{new} is weaker than {old}."
    if comparison.verdict == "no-difference":
        edge = _edge_words(comparison)
        return f"No difference: {new} and {old} are so close that any lead is very likely under {edge}."
    if interrupted:
        return "No verdict yet."
    if comparison.options.is_fixed:
        return "Inconclusive: these games are too few to show which wins more often."
    return "Inconclusive: the games ran out first. Raise --max-games, or --edge."


def _edge_words(comparison: Comparison) -> str:
    """The smallest lead that the test looks for, with its unit."""
    edge = comparison.test.edge
    return f"{edge:.3g} points a game" if comparison.options.by == "points" else f"{100 * edge:g} percentage points"


def fault_warnings(comparison: Comparison) -> Iterator[str]:
    """A warning for each bot that had faults, about its first. That game is cached, for `arena replay`."""
    for tally in comparison.faulty.values():
        earlier_numbers = tally.fault.earlier_games or ()
        faulty_number = tally.record.number
        span = range(min(earlier_numbers, default=faulty_number), faulty_number)
        records = comparison.store.games.records(tally.match.id, span)
        earlier = [record for record in records if record.number in earlier_numbers]
        yield fault_warning(tally, comparison.settings, earlier)


def fault_warning(tally: FaultTally, settings: Settings, earlier: Sequence[Record] = ()) -> str:
    """Describe a bot's first fault, and cache its game. `earlier` are the games that the process had played before."""
    fault = tally.fault
    bot = tally.match.bots[tally.record.seating[fault.seat]]
    game = keep(tally.match, settings, tally.record, earlier)
    lines = [f"{bot.name} had faults in {count(tally.games, 'game')}, first {fault.kind}. {fault.detail}"]
    if bot.arguments:
        lines.append(f"  arguments | {shlex.join(bot.arguments)}")
    lines += [f"  stderr | {line}" for line in fault.stderr.strip().splitlines()[-_STDERR_LINES:]]
    lines.append(f"  {replay_command(game, fault.seat, earlier=bool(earlier))}")
    return "\n".join(lines)
