"""Ratings, and how far they can be trusted."""

from arena.rating.check import FIXED_POINT_TOLERANCE, fixed_point_error
from arena.rating.ratings import Ratings, rate
from arena.rating.results import Results
from arena.rating.sequential import FixedTest, SequentialTest, Verdict
from arena.rating.shares import share_interval

__all__ = [
    "FIXED_POINT_TOLERANCE",
    "FixedTest",
    "Ratings",
    "Results",
    "SequentialTest",
    "Verdict",
    "fixed_point_error",
    "rate",
    "share_interval",
]
