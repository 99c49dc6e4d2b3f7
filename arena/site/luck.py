"""A game's luck, frame by frame, for the viewer's line of luck."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.model.record import StoredGame
from arena.review.game import margin_luck
from arena.site.frames import Frame
from arena.uno.cards import HAND_SIZE


def luck_by_frame(game: StoredGame, frames: Sequence[Frame]) -> list[dict[str, Any]]:
    """For each deal and each draw: its frame (`at`), and the `points` that it added to each seat's margin.

    The values depend on every hand, so a seat's view must show none of them.
    """
    seats = len(game.bots)
    cards_dealt = HAND_SIZE * seats + 1  # with the card that is turned up
    cards_by_frame = {
        at: frame.get("count", cards_dealt)
        for at, frame in enumerate(frames)
        if frame["event"] in ("round_start", "draw")
    }
    # Row n has each seat's total luck after n cards.
    total_by_card = np.vstack([np.zeros(seats), margin_luck(game).cumsum(axis=0)])
    total_by_frame = total_by_card[np.cumsum([0, *cards_by_frame.values()])]
    # The totals are rounded first, so that rounding errors do not add up along the line.
    steps = np.diff(total_by_frame.round(2), axis=0).round(2).tolist()
    return [{"at": at, "points": step} for at, step in zip(cards_by_frame, steps, strict=True)]
