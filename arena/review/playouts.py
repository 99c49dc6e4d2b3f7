"""What a move is worth: the margin that it leaves, once the reference player has finished the round in every seat."""

from collections.abc import Sequence
from random import Random

from arena.uno import Position, reference
from arena.uno.moves import Move
from arena.uno.position import shuffled


class _Trial(Position):
    """A position whose pile is shuffled. One seat draws from its top, and the others from its bottom.

    That is as fair as any other way to draw. But after two different moves, a seat still gets the same cards in the
    same order, so more of the luck cancels between them.
    """

    own_seat: int
    _is_own_end_up = True

    def _draw_for_turn(self, seat: int) -> bool:
        self._turn_pile_to(seat)
        return super()._draw_for_turn(seat)

    def _draw(self, seat: int, wanted: int) -> None:
        self._turn_pile_to(seat)
        super()._draw(seat, wanted)

    def _turn_pile_to(self, seat: int) -> None:
        if self._is_own_end_up != (seat == self.own_seat):
            self._is_own_end_up = not self._is_own_end_up
            self.pile.reverse()


def margins_after(position: Position, moves: Sequence[Move]) -> list[float]:
    """The mover's points less the mean of the others', in one playout after each move. The pile must be shuffled."""
    seat = position.seat
    assert seat is not None
    start = _Trial.of_fields(**vars(position), own_seat=seat)
    margins = []
    for move in moves:
        trial = start.copy()
        trial.play(move)
        points = trial.playout(reference)
        margins.append(points[seat] - (sum(points) - points[seat]) / (len(points) - 1))
    return margins


def with_shuffled_pile(position: Position, rng: Random) -> Position:
    """The same hands, with other cards to come."""
    world = position.copy()
    world.pile = shuffled(position.pile, rng)
    world.seed = rng.getrandbits(32)
    return world
