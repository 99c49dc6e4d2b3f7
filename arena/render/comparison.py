"""A comparison's result, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

from arena.practice.compare import Comparison
from arena.practice.game_cache import keep
from arena.render.wording import percent, replay_command
from arena.text import count, join_words

_STDERR_LINES = 8


def as_json(comparison: Comparison) -> dict[str, Any]:
    """The result for scripts. `lead` is what was tested, in win rate or in points."""
    new, old = comparison.mean(comparison.new), comparison.mean(comparison.old)
    return {
        "verdict": comparison.verdict,
        "games": comparison.games,
        "win_rate": round(new.share, 6),
        "interval": [round(end, 6) for end in comparison.interval],
        "old_win_rate": round(old.share, 6),
        "lead": round(comparison.test.mean, 6),
        "lead_interval": [round(end, 6) for end in comparison.test.interval],
        "edge": comparison.edge,
        "alpha": comparison.alpha,
        "seed": comparison.seed,
        "games_with_faults": {name: faulty.games for name, faulty in comparison.faulty.items()},
        "by": comparison.by,
        "luck": comparison.use_luck,
        "adjusted_win_rate": round(new.adjusted_share, 6),
        "margin": round(new.margin, 2),
    }


def estimate(comparison: Comparison) -> str:
    """What is being tested, as it stands, with its range: `win rate 53.1% (49.0% to 57.2%)`."""
    mean, low, high = comparison.test.mean, *comparison.test.interval
    if comparison.by == "points":
        return f"{'lead' if comparison.against else 'margin'} {mean:+.0f} points a game ({low:+.0f} to {high:+.0f})"
    if comparison.against:
        return f"lead in win rate {mean:+.1%} ({max(low, -1):+.1%} to {min(high, 1):+.1%})"
    return f"win rate {min(max(0.5 + mean, 0), 1):.1%} ({' to '.join(map(percent, comparison.interval))})"


def sentences(comparison: Comparison, interrupted: bool = False) -> Iterator[str]:
    """The verdict, the figures behind it, and its error rates."""
    new, old, by_points = comparison.new.name, comparison.old.name, comparison.by == "points"
    edge = f"{comparison.test.edge:.3g} points a game" if by_points else f"{100 * comparison.edge:g} percentage points"
    undecided = (
        "No verdict yet." if interrupted else "Inconclusive: the games ran out first. Raise --max-games, or --edge."
    )
    yield {
        "stronger": f"{new} scores more than {old}." if by_points else f"{new} is stronger than {old}.",
        "weaker": f"{new} scores less than {old}." if by_points else f"{new} is weaker than {old}.",
        "no-difference": f"No difference: {new} and {old} are so close that any lead is very likely under {edge}.",
        "inconclusive": undecided,
    }[comparison.verdict]
    games, rate = count(comparison.games, "game"), percent(comparison.mean(comparison.new).share)
    if comparison.against:
        field, olds = join_words(bot.name for bot in comparison.against), percent(comparison.mean(comparison.old).share)
        yield f"In {games} against {field}, {new} won {rate} and {old} won {olds}."
    else:
        yield f"{new} won {rate} of {games}."
    basis = "with the luck of the cards taken out" if comparison.use_luck else "from the raw results"
    confidence = f"The range is a {100 - 100 * comparison.alpha:g}% confidence interval."
    yield f"Best estimate, {basis}: {estimate(comparison)}. {confidence}"
    yield (
        f"Equal bots are called different at most {100 * comparison.alpha:g} times in 100, and a lead of {edge} "
        f"is missed at most {50 * comparison.alpha:g} times in 100."
    )


def fault_warnings(comparison: Comparison) -> Iterator[str]:
    """For each bot that had faults, the first of them. Its game is kept, for `arena replay`."""
    for name, faulty in comparison.faulty.items():
        match, record = faulty.match, faulty.record
        fault = next(fault for fault in record.faults if match.bots[record.seating[fault.seat]].name == name)
        numbers = fault.earlier_games or ()
        stored = comparison.store.games.records(match.id, range(min(numbers, default=record.number), record.number))
        game = keep(match, comparison.settings, record, [each for each in stored if each.number in numbers])
        command = replay_command(game, fault.seat, earlier=bool(numbers))
        stderr = [f"  stderr | {line}" for line in fault.stderr.strip().splitlines()[-_STDERR_LINES:]]
        summary = f"{name} had faults in {count(faulty.games, 'game')}, first {fault.kind}. {fault.detail}"
        yield "\n".join([summary, *stderr, f"  {command}"])
