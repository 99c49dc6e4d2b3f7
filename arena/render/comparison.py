"""A comparison's result, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

from arena.practice.compare import Comparison
from arena.practice.game_cache import keep
from arena.render.wording import percent, replay_command
from arena.text import count, join_words


def as_json(comparison: Comparison) -> dict[str, Any]:
    """`lead` is what was tested: NEW's win rate less a half, or against a field, less OLD's."""
    return {
        "verdict": comparison.verdict,
        "games": comparison.games,
        "win_rate": round(comparison.win_rate(comparison.new), 6),
        "interval": [round(end, 6) for end in comparison.interval],
        "old_win_rate": round(comparison.win_rate(comparison.old), 6),
        "lead": round(comparison.test.mean, 6),
        "lead_interval": [round(end, 6) for end in comparison.test.interval],
        "edge": comparison.edge,
        "alpha": comparison.alpha,
        "seed": comparison.seed,
        "games_with_faults": {name: faulty.games for name, faulty in comparison.faulty.items()},
    }


def sentences(comparison: Comparison) -> Iterator[str]:
    """The verdict, the figures behind it, and its error rates."""
    new, old, edge = comparison.new.name, comparison.old.name, f"{100 * comparison.edge:g} points of win rate"
    yield {
        "stronger": f"{new} is stronger than {old}.",
        "weaker": f"{new} is weaker than {old}.",
        "no-difference": f"No difference: {new} and {old} are within {edge} of level.",
        "inconclusive": "Inconclusive: the games ran out first. Raise --max-games, or --edge.",
    }[comparison.verdict]
    games, rate = count(comparison.games, "game"), percent(comparison.win_rate(comparison.new))
    if comparison.against:
        low, high = (f"{100 * end:+.1f}" for end in comparison.test.interval)
        field, olds = join_words(bot.name for bot in comparison.against), percent(comparison.win_rate(comparison.old))
        yield f"In {games} against {field}, it won {rate} and {old} {olds}. Its true lead is {low} to {high} points."
    else:
        yield f"It won {rate} of {games}. Its true win rate is {' to '.join(map(percent, comparison.interval))}."
    yield (
        f"Equal bots are called different at most {100 * comparison.alpha:g} times in 100, and a lead of {edge} "
        f"is missed at most {50 * comparison.alpha:g} times in 100."
    )


def fault_warnings(comparison: Comparison) -> Iterator[str]:
    """For each bot that had faults, the first of them. Its game is kept, for `arena replay`."""
    for name, faulty in comparison.faulty.items():
        match, record = faulty.match, faulty.record
        fault = next(fault for fault in record.faults if match.bots[record.seating[fault.seat]].name == name)
        command = replay_command(keep(match, comparison.settings, record), fault.seat)
        yield f"{name} had faults in {count(faulty.games, 'game')}, first {fault.kind}. {fault.detail}\n  {command}"
