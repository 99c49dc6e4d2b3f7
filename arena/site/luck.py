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
    dealt = HAND_SIZE * len(game.bots) + 1  # with the card that is turned up
    cards = {
        at: frame.get("count", dealt) for at, frame in enumerate(frames) if frame["event"] in ("round_start", "draw")
    }
    so_far = np.vstack([np.zeros(len(game.bots)), margin_luck(game).cumsum(axis=0)])[np.cumsum([0, *cards.values()])]
    steps = np.diff(so_far.round(2), axis=0).round(2).tolist()
    return [{"at": at, "points": step} for at, step in zip(cards, steps, strict=True)]
