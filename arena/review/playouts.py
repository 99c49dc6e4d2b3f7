"""What a move is worth: the margin that it leaves, once the reference player has finished the round in every seat."""

from collections.abc import Sequence
from random import Random

from arena.uno import Position, reference
from arena.uno.moves import Move
from arena.uno.position import shuffled


class _TwoEndedPosition(Position):
    """A position in which `top_seat` draws from the top of a shuffled pile, and the other seats from its bottom.

    That is as fair as any other way to draw. But after two different moves, a seat still gets the same cards in the
    same order, so more of the luck cancels between them.
    """

    top_seat: int
    _is_top_up = True

    def _draw_for_turn(self, seat: int) -> bool:
        self._turn_pile_to(seat)
        return super()._draw_for_turn(seat)

    def _draw(self, seat: int, wanted: int) -> None:
        self._turn_pile_to(seat)
        super()._draw(seat, wanted)

    def _turn_pile_to(self, seat: int) -> None:
        """Turn the pile over, unless the end from which this seat draws is already up."""
        needs_top_up = seat == self.top_seat
        if self._is_top_up != needs_top_up:
            self._is_top_up = needs_top_up
            self.pile.reverse()


def margins_after(position: Position, moves: Sequence[Move]) -> list[float]:
    """Play the round out once after each move, and return the mover's margins. The pile must be shuffled.

    A margin is the mover's points less the mean of the others'.
    """
    seat = position.seat
    assert seat is not None
    start = _TwoEndedPosition.of_fields(**vars(position), top_seat=seat)
    margins = []
    for move in moves:
        after_move = start.copy()
        after_move.play(move)
        points = after_move.playout(reference)
        margins.append(points[seat] - (sum(points) - points[seat]) / (len(points) - 1))
    return margins


def with_shuffled_pile(position: Position, rng: Random) -> Position:
    """A copy of a position with the same hands, but with the cards to come in a new order."""
    world = position.copy()
    world.pile = shuffled(position.pile, rng)
    world.seed = rng.getrandbits(32)
    return world
