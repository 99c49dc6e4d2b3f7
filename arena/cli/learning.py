"""The command that writes stored decisions to learn from: `dataset`."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import OnlyTournament, Results, find_entrant
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls


def dataset(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write, ending in .jsonl or .npz.")],
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's decisions.")] = None,
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
) -> None:
    """Write stored decisions to learn from, as JSON lines or numpy arrays.

    Each has what the seat saw, what it could do, what it did, and how the round and the game ended.
    """
    from arena.store import open_for_reading
    from arena.training.dataset import write_dataset

    if file.suffix.lower() not in (".jsonl", ".npz") or file.is_dir():
        raise UsageError(f"Name a file that ends in .jsonl, for messages, or in .npz, for arrays. '{file}' is not one.")
    if not file.parent.is_dir():
        raise UsageError(f"There is no folder {file.parent}. Make it, or name a file somewhere else.")
    with open_for_reading(results) as store:
        tournaments = store.tournaments(tournament)
        if bot is not None:
            bot = find_entrant(store, bot, tournaments)
        scheduled = chain.from_iterable(store.games.scheduled(chosen, bot=bot) for chosen in tournaments)
        games = (game for _, game in scheduled)
        decisions = write_dataset(file, games, bot)
    print(escape_controls(f"Wrote {count(decisions, 'decision')} to {file}"), file=sys.stderr)
