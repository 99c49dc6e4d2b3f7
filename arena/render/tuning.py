"""The result of `arena tune`, in words and as JSON."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from arena.bots.parameters import Parameter, as_arguments
from arena.practice.compare import Comparison
from arena.practice.tuning import Search
from arena.render import comparison as render_comparison
from arena.text import count, join_words

_VERDICTS = {
    "stronger": "The new values are stronger than those it had.",
    "weaker": "The new values are weaker than those it had. Keep the old ones.",
    "no-difference": "The new values play no differently from those it had.",
    "inconclusive": "The test could not tell the new values from those it had.",
}


def values_so_far(search: Search) -> str:
    """One line of a search's progress."""
    values = " ".join(f"{name}={value}" for name, value in search.spsa.best.items())
    return f"After {count(search.games, 'game'):>12}: {values}"


def sentences(search: Search, parameters: Sequence[Parameter], comparison: Comparison) -> Iterator[str]:
    """Each parameter's old and new value, and what the `comparison` of the two sets showed."""
    best = search.spsa.best
    without_effect = search.spsa.without_effect()
    width = max(len(parameter.name) for parameter in parameters)
    yield f"After {count(search.games, 'game')} of search:"
    for parameter in parameters:
        new_value = best[parameter.name]
        note = ""
        if parameter.name in without_effect:
            note = " (by chance, perhaps)"
        elif new_value in (parameter.min, parameter.max):
            note = " (at the end of its range)"
        yield f"  {parameter.name:<{width}}  {parameter.value} -> {new_value}{note}"
    if without_effect:
        names = join_words(without_effect)
        yield f"In these games, {names} made no difference that stands out from luck."
        yield "Check that the bot reads each under that name, or else search for longer."
    yield f"\n{_VERDICTS[comparison.verdict]}"
    if comparison.test.deals:
        yield from render_comparison.figures(comparison, "the new values", "the old")
    if comparison.verdict == "inconclusive":
        yield "To search on from here and test again, run it again with a larger --max-games or --max-time."


def how_to_keep(search: Search) -> Iterator[str]:
    """What to do with values that won, when they have not been saved."""
    arguments = shlex.join((*search.bot.arguments, *as_arguments(search.spsa.best)))
    yield f"To try them in another command, pass --args={shlex.quote(arguments)}"
    if not search.bot.arguments:
        yield "To save them in bot.yaml, run the same command with --write."


def as_json(
    search: Search, parameters: Sequence[Parameter], comparison: Comparison, is_written: bool
) -> dict[str, Any]:
    """The result for scripts, as docs/json.md describes it."""
    return {
        "parameters": search.spsa.best,
        "start": {parameter.name: parameter.value for parameter in parameters},
        "no_difference": search.spsa.without_effect(),
        "verdict": comparison.verdict,
        "games": search.games + comparison.games,
        "test": render_comparison.as_json(comparison) if comparison.test.deals else None,
        "written": is_written,
    }
