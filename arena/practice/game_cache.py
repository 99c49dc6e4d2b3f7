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
    """Store one game in the cache, and return its id. The oldest games are dropped if there are many.

    `earlier` has the games that a process played before its fault in this one. They are stored beside it.
    """
    record = _without_missing_earlier_games(record, earlier)
    game = game_id(match.id, record.number)
    cache = cache_folder() / "games"
    oldest_first = sorted(cache.glob("*"), key=lambda folder: folder.stat().st_mtime)
    for folder in oldest_first[:-_MOST_KEPT]:
        shutil.rmtree(folder, ignore_errors=True)
    shutil.rmtree(cache / game, ignore_errors=True)
    participants = tuple(Participant(bot, bot.name) for bot in match.bots)
    tournament = Tournament(settings, "", record.level, participants)
    with open_for_writing(cache / game, for_games=True) as store, store.transaction():
        store.save(replace(tournament, schedule=[ScheduledMatch(match.id, match.bots, settings.games)]), "")
        store.games.add(match.id, [*earlier, record])
    return game


def _without_missing_earlier_games(record: Record, earlier: Sequence[Record]) -> Record:
    """A copy of a record in which a fault lists its earlier games only if all of them are in `earlier`."""
    available = {game.number for game in earlier}
    faults = []
    for fault in record.faults:
        if available.issuperset(fault.earlier_games or ()):
            faults.append(fault)
        else:
            faults.append(replace(fault, earlier_games=None))
    return replace(record, faults=tuple(faults))


def cached_game_folder(game: str) -> Path | None:
    """The results folder in the cache that holds the game with this id. None if the game is not cached."""
    is_game_id = re.fullmatch(r"[0-9a-f]{16}-\d{1,12}", game)
    folder = cache_folder() / "games" / game
    return folder if is_game_id and folder.is_dir() else None


def find_game(game: str, results: Path) -> StoredGame:
    """The game with this id, from the cache or else from `results`. Raises UsageError."""
    with open_for_reading(cached_game_folder(game) or results) as store:
        return store.games.find(game)


def check_seat(game: StoredGame, seat: int) -> None:
    """Raise UsageError unless the game has this seat."""
    if seat >= len(game.bots):
        raise UsageError(f"Game {game.id} has seats 0 to {len(game.bots) - 1}, so there is no seat {seat}.")
