"""The numbers behind the drawings."""

import math
from collections.abc import Sequence

from arena.rating.model import Z95
from arena.tournament.standings import HeadToHead, Row, VersionRating

HEAT_MAP_BOTS = 100  # a larger field's heat map comes in parts, each of bots that are close in rank

_TICKS = 8
_SHADES = (0.02, 0.08, 0.16, 0.28)  # how far from an even share each darker shade begins


def interval(rating: Row | VersionRating) -> tuple[float, float]:
    """The ends of a rating's 95% interval."""
    return rating.mu - Z95 * rating.sigma, rating.mu + Z95 * rating.sigma


class Axis:
    """One scale that holds some ratings and their intervals, with round numbers marked on it."""

    def __init__(self, ratings: Sequence[Row | VersionRating]) -> None:
        ends: list[float] = []
        for rating in ratings:
            if rating.games:
                ends += interval(rating)
        lowest = min(ends, default=0.0)
        highest = max(ends, default=0.0)
        padding = max((highest - lowest) * 0.04, 0.1)
        self._low = lowest - padding
        self._high = highest + padding
        # The step between ticks is rounded up to 1, 2 or 5 times a power of ten.
        rough_step = (self._high - self._low) / _TICKS
        unit = 10 ** math.floor(math.log10(rough_step))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough_step)
        first_tick = math.ceil(self._low / step)
        last_tick = math.floor(self._high / step)
        self.ticks = [step * tick for tick in range(first_tick, last_tick + 1)]

    def at(self, rating: float) -> str:
        """How far along the axis a rating is, as a percentage for CSS."""
        return f"{(rating - self._low) / (self._high - self._low):.1%}"


def share(record: HeadToHead) -> float:
    """The share of games finished above an opponent, with a tie as half."""
    return (record.wins + record.ties / 2) / sum(record)


def shade(record: HeadToHead) -> str:
    """The class of a heat map's cell: `even`, `up1` to `up4`, or `down1` to `down4`."""
    lead = share(record) - 0.5
    depth = sum(1 for start in _SHADES if abs(lead) >= start)
    if depth == 0:
        return "even"
    return f"up{depth}" if lead > 0 else f"down{depth}"
