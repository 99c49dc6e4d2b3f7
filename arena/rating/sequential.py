"""A test of which bot is stronger that stays valid when it is read after every deal.

It tests by betting (Waudby-Smith and Ramdas, 2024). A gambler who stakes on "the mean is above m" plays a fair or
losing game if it is not, and so has at most one chance in k of ever multiplying their money by k. That holds for any
spread of results and from the first deal, where a test that estimates the variance fails on deals that all split.
"""

import math
from collections import Counter
from typing import Literal

Verdict = Literal["stronger", "weaker", "no-difference"]


class SequentialTest:
    """Decides the sign of the mean of observations between `-bound` and `bound`, one for each deal.

    The `interval` misses the true mean with a chance of at most `alpha`, whenever it is read, and the verdict follows
    from it. So equal bots are called different with a chance of at most `alpha`, and bots that differ by `edge` or
    more get a wrong verdict with a chance of at most `alpha / 2`. The tightest `bound` ends the test soonest.
    """

    def __init__(self, edge: float, alpha: float = 0.05, bound: float = 1.0) -> None:
        if not (0 < edge < bound and 0 < alpha < 1):
            raise ValueError(f"edge must be between 0 and {bound}, and alpha between 0 and 1")
        self.edge, self.alpha, self.bound = edge, alpha, bound
        self.deals = 0
        self.verdict: Verdict | None = None
        """None until decided. After that it never changes."""
        self._seen: Counter[float] = Counter()
        # The money is split among stakes, from a bold one for lopsided pairs down to what the finest edge calls for.
        self._stakes = [0.9 / 2**halvings for halvings in range(math.ceil(math.log2(bound / edge)))]

    def add(self, x: float) -> None:
        """Count one deal. Deals must come in an order that does not depend on their results."""
        if not abs(x) <= self.bound:
            raise ValueError(f"{x} is not between {-self.bound} and {self.bound}")
        self._seen[float(x)] += 1
        self.deals += 1
        self.verdict = self.verdict or self._decide()

    @property
    def mean(self) -> float:
        return math.fsum(x * times for x, times in self._seen.items()) / max(self.deals, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The means that have not been ruled out."""
        return self._lowest(1), -self._lowest(-1)

    def _decide(self) -> Verdict | None:
        if self._above(0, 1):
            return "stronger"
        if self._above(0, -1):
            return "weaker"
        return "no-difference" if self._above(-self.edge, 1) and self._above(-self.edge, -1) else None

    def _above(self, mean: float, sign: int) -> bool:
        """Whether the bets have shown that the observations, times `sign`, average more than `mean`."""
        returns = [((sign * x - mean) / (self.bound + mean), times) for x, times in self._seen.items()]
        logs = [sum(times * math.log1p(stake * gain) for gain, times in returns) for stake in self._stakes]
        goal = math.log(2 / self.alpha * len(logs))
        return max(logs) >= goal or sum(math.exp(log - goal) for log in logs) >= 1

    def _lowest(self, sign: int) -> float:
        low, high = -self.bound, self.bound
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if self._above(middle, sign) else (low, middle)
        return low
