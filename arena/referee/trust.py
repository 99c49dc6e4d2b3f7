"""Deciding how closely a bot must be timed.

A table's bots share one core. Most replies come in microseconds, and a reply within a millisecond is within every
limit, so it is taken on trust, which costs nothing. A bot that is slower, or that computes out of turn, is *watched*
for a while: the others are paused while it thinks, the stopwatch times it, and it is paused as soon as it replies.
"""

from arena.referee.stopwatch import MS

QUICK_NS = MS

_WATCHED_REPLIES = 8
_OUT_OF_TURN_NS = MS // 20  # for each reply: every bot takes a little time to get back to its read


class Trust:
    """Compares one process's processor time with the time of its turns. All three readings are running totals."""

    def __init__(self, cpu: int, charged: int, replies: int) -> None:
        self.watched_for = _WATCHED_REPLIES
        self._next_watch = 8 * _WATCHED_REPLIES
        self._marks = cpu, charged, replies

    def unexplained(self, cpu: int, charged: int) -> int:
        """Processor time since the last look that its turns do not account for."""
        return max(0, cpu - self._marks[0] - (charged - self._marks[1]))

    def inspected(self, cpu: int, charged: int, replies: int) -> None:
        """After a look out of turn. Each offence doubles the watch, so that the time to be gained stays small."""
        if self.unexplained(cpu, charged) > MS + (replies - self._marks[2]) * _OUT_OF_TURN_NS:
            self.watched_for, self._next_watch = self._next_watch, 2 * self._next_watch
        self._marks = cpu, charged, replies

    def timed(self, spent: int, cpu: int, charged: int, replies: int) -> None:
        """After a reply that the stopwatch timed."""
        self.watched_for = max(self.watched_for - 1, _WATCHED_REPLIES if spent > QUICK_NS // 2 else 0)
        self._marks = cpu, charged, replies
