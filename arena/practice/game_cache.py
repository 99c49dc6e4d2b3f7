"""A cache of games from commands that have no results folder, so that `arena replay` can show them."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.errors import UsageError
from arena.model.match import Match, game_id
from arena.model.record import Record, StoredGame
from arena.model.settings import Settings
from arena.model.tournament import Participant, ScheduledMatch, Tournament
from arena.paths import cache_folder
from arena.store import open_for_reading, open_for_writing

_MOST_KEPT = 200


def keep(match: Match, settings: Settings, record: Record, earlier: Sequence[Record] = ()) -> str:
    """Store one game in the cache, in place of the oldest if there are many. Returns its id.

    `earlier` has the games that a process played before its fault in this one.
    """
    kept = {each.number for each in earlier}
    faults = (
        fault if kept.issuperset(fault.earlier_games or ()) else replace(fault, earlier_games=None)
        for fault in record.faults
    )
    record = replace(record, faults=tuple(faults))
    game = game_id(match.id, record.number)
    cache = cache_folder() / "games"
    for oldest in sorted(cache.glob("*"), key=lambda folder: folder.stat().st_mtime)[:-_MOST_KEPT]:
        shutil.rmtree(oldest, ignore_errors=True)
    shutil.rmtree(cache / game, ignore_errors=True)
    tournament = Tournament(settings, "", record.level, tuple(Participant(bot, bot.name) for bot in match.bots))
    with open_for_writing(cache / game, for_games=True) as store, store.transaction():
        store.save(replace(tournament, schedule=[ScheduledMatch(match.id, match.bots, settings.games)]), "")
        store.games.add(match.id, [*earlier, record])
    return game


def folder_with(game: str) -> Path | None:
    """The results folder that holds a kept game, if it is one."""
    folder = cache_folder() / "games" / game
    return folder if re.fullmatch(r"[0-9a-f]{16}-\d{1,12}", game) and folder.is_dir() else None


def find_game(game: str, results: Path) -> StoredGame:
    """The game with this id, from the cache or else from `results`. Raises UsageError."""
    with open_for_reading(folder_with(game) or results) as store:
        return store.games.find(game)


def check_seat(game: StoredGame, seat: int) -> None:
    """Raise UsageError unless the game has this seat."""
    if seat >= len(game.bots):
        raise UsageError(f"Game {game.id} has seats 0 to {len(game.bots) - 1}, so there is no seat {seat}.")
