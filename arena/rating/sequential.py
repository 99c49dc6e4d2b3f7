"""Tests of which of two bots is stronger. `SequentialTest` stays valid when it is read after every deal.

It tests by betting (Waudby-Smith and Ramdas, 2024). A gambler who stakes on "the mean is above m" plays a fair or
losing game if it is not, and so has at most one chance in k of ever multiplying their money by k. That holds for any
spread of results and from the first deal, where a test that estimates the variance fails on deals that all split.
"""

import math
from typing import Literal

import numpy as np

from arena.rating.model import Z95, Floats

Verdict = Literal["stronger", "weaker", "no-difference"]

_SIGNS = np.array([1, -1])  # turns NEW's lead into NEW's and OLD's
_BOLDEST_STAKE = 0.9


class SequentialTest:
    """Decides the sign of a mean lead, from one observation for each deal.

    The `interval` misses the true mean with a chance of at most `alpha`, whenever it is read. Equal bots are called
    different with a chance of at most `alpha`, and a lead of `edge` or more gets a wrong verdict with a chance of at
    most `alpha / 2`.

    That is exact for leads between `-bound` and `bound`. One that lies further out is capped, by the same amount on
    each side of the mean that is being tested, which cannot favour one of two equal bots.

    With a `margin_bound`, each deal also has a margin, which has less noise. That can show sooner that the bots are not
    equal, but the leads alone must still show which of them is ahead.
    """

    def __init__(self, edge: float, alpha: float = 0.05, bound: float = 1.0, margin_bound: float | None = None) -> None:
        if not (edge > 0 and bound > 0 and 0 < alpha < 1):
            raise ValueError("edge and bound must be above 0, and alpha between 0 and 1")
        self.edge = edge
        self.alpha = alpha
        self.verdict: Verdict | None = None
        """None until decided. After that it never changes."""
        self._bound = bound
        self._margin_bound = margin_bound
        self._leads: list[float] = []
        self._sum = 0.0
        # The money is split among stakes, from a bold one for clear leads down to what the edge calls for.
        stake_count = max(1, math.ceil(math.log2(bound / edge)))
        places = np.arange(1, stake_count + 1)
        self._stakes = _BOLDEST_STAKE / 2 ** (places - 1)
        weights = 1 / places**2
        self._log_shares = np.log(weights / weights.sum())
        self._log_goal = math.log(2 / alpha)
        # [sign, stake]: the logarithm of what each bet has won, on NEW's side and on OLD's.
        self._on_a_lead = np.zeros((2, stake_count))
        self._on_no_deficit = np.zeros((2, stake_count))  # that it is not behind by the edge
        self._on_a_margin = np.zeros((2, stake_count))

    def add(self, lead: float, margin: float = 0) -> None:
        """Count one deal. Deals must come in an order that does not depend on their results."""
        if not math.isfinite(lead + margin):
            raise ValueError(f"{lead} or {margin} is not a number")
        self._leads.append(lead)
        self._sum += lead
        self._on_a_lead += self._winnings(_SIGNS * lead, 0, self._bound)
        self._on_no_deficit += self._winnings(_SIGNS * lead, -self.edge, self._bound)
        if self._margin_bound:
            self._on_a_margin += self._winnings(_SIGNS * margin, 0, self._margin_bound)
        self.verdict = self.verdict or self._decide()

    @property
    def deals(self) -> int:
        return len(self._leads)

    @property
    def mean(self) -> float:
        return self._sum / max(self.deals, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The mean leads that have not been ruled out."""
        leads = np.array(self._leads)
        return self._lowest_mean(leads), -self._lowest_mean(-leads)

    def _decide(self) -> Verdict | None:
        """The verdict that the bets so far support, if any. Each array here has NEW's side and then OLD's."""
        money_on_lead = self._log_money(self._on_a_lead)
        money_on_inequality = money_on_lead
        if self._margin_bound:  # half of the money is staked on the leads, and half on the margins
            money_on_inequality = np.logaddexp(money_on_lead, self._log_money(self._on_a_margin)) - math.log(2)
        is_unequal = money_on_inequality >= self._log_goal
        seems_ahead = (money_on_lead >= self._log_goal) | (_SIGNS * self.mean >= self.edge)
        is_not_behind = self._log_money(self._on_no_deficit) >= self._log_goal
        is_new_ahead, is_old_ahead = is_unequal & seems_ahead & is_not_behind
        if is_new_ahead:
            return "stronger"
        if is_old_ahead:
            return "weaker"
        return "no-difference" if is_not_behind.all() else None

    def _winnings(self, values: Floats, mean: float, bound: float) -> Floats:
        """[value, stake]: the logarithm of what each value wins for a bet that the values average more than `mean`."""
        gains = np.clip((values - mean) / (bound + abs(mean)), -1, 1)
        return np.log1p(np.outer(gains, self._stakes))

    def _log_money(self, winnings: Floats) -> Floats:
        """The logarithm of a gambler's money over all stakes, given the logarithm of what each stake has won."""
        money: Floats = np.logaddexp.reduce(winnings + self._log_shares, axis=-1)
        return money

    def _lowest_mean(self, leads: Floats) -> float:
        """Find, by bisection, the lowest mean that these leads do not rule out."""
        low = min(-self._bound, leads.min(initial=0))
        high = max(self._bound, leads.max(initial=0))
        for _ in range(30):
            middle = (low + high) / 2
            winnings = self._winnings(leads, middle, self._bound).sum(axis=0)
            if self._log_money(winnings) >= self._log_goal:
                low = middle
            else:
                high = middle
        return float(low)


class FixedTest:
    """The ordinary test at 95%, for a number of deals that was chosen beforehand. It has a verdict once all are in."""

    alpha = 0.05

    def __init__(self, edge: float, bound: float, deals: int) -> None:
        self.edge = edge
        self._bound = bound
        self._planned = deals
        self._leads: list[float] = []

    def add(self, lead: float, margin: float = 0) -> None:
        """Count one deal. The margin is ignored: it is taken only so that either test can be used."""
        self._leads.append(lead)

    @property
    def deals(self) -> int:
        return len(self._leads)

    @property
    def mean(self) -> float:
        return math.fsum(self._leads) / max(self.deals, 1)

    @property
    def interval(self) -> tuple[float, float]:
        return ordinary_interval(self._leads, self._bound)

    @property
    def verdict(self) -> Verdict | None:
        if self.deals < self._planned:
            return None
        low, high = self.interval
        if low > 0:
            return "stronger"
        if high < 0:
            return "weaker"
        return "no-difference" if -self.edge < low and high < self.edge else None


def ordinary_interval(values: list[float], bound: float) -> tuple[float, float]:
    """A 95% interval for a mean. Its spread counts two more values at the bound, since a few can agree by chance."""
    mean = math.fsum(values) / len(values)
    squares = math.fsum((value - mean) ** 2 for value in values) + 2 * bound**2
    error = Z95 * math.sqrt(squares) / len(values)
    return mean - error, mean + error
