"""The example bots that are written in Python, as functions."""

from collections.abc import Callable
from runpy import run_path
from typing import Any

from arena.paths import example_sources
from arena.text import suggestion

Choose = Callable[[dict[str, Any]], dict[str, Any]]


def example_names() -> list[str]:
    """The names that `example_bot` takes."""
    return [name for name, folder in example_sources().items() if (folder / "bot.py").exists()]


def example_bot(name: str) -> Choose:
    """Load an example bot's `choose` function, which takes a `turn` message and returns its reply.

    Load the bot anew for each seat, since some bots remember the game.
    """
    if name not in example_names():
        raise ValueError(f"there is no example bot in Python named '{name}'. {suggestion(name, example_names())}")
    choose: Choose = run_path(str(example_sources()[name] / "bot.py"))["choose"]
    return choose
