"""A game's luck, frame by frame, for the viewer's line of luck."""

from collections.abc import Sequence
from typing import Any

from arena.luck import game_luck
from arena.model.record import StoredGame
from arena.site.frames import Frame
from arena.uno.cards import HAND_SIZE


def luck_by_frame(game: StoredGame, frames: Sequence[Frame]) -> list[dict[str, Any]]:
    """For each deal and each draw: its frame (`at`), and what it added to each seat's chance of winning, in percent.

    The values depend on every hand, so a seat's view must show none of them.
    """
    wins, found, first = game_luck(game.record, game.rules).wins, [], 0
    dealt = HAND_SIZE * len(game.bots) + 1  # with the card that is turned up
    for at, frame in enumerate(frames):
        if cards := {"round_start": dealt, "draw": frame.get("count")}.get(frame["event"]):
            found.append({"at": at, "wins": (100 * wins[first : first + cards].sum(axis=0)).round(2).tolist()})
            first += cards
    return found
