"""What is kept of a game."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from arena.model.level import Level

FaultKind = Literal["timeout", "crash", "malformed", "illegal", "resources", "absent"]

FAULTS_BEFORE_ABSENT = 3


@dataclass(frozen=True, slots=True)
class Fault:
    """What a bot did wrong. `detail` tells its author what to change. All the text is safe to show.

    A fault that came after the seat's last question is no `forfeit`: the result stands.
    """

    seat: int
    kind: FaultKind
    detail: str
    request: str = ""
    reply: str = ""
    stderr: str = ""
    forfeit: bool = True


class Figures(NamedTuple):
    """One seat's part in a game. Stored by position, so a new field goes at the end."""

    rank: int
    score: int
    forfeited: int  # 0 or 1
    rounds_won: int
    decisions: int
    bluffs: int
    challenges: int
    challenges_won: int
    missed_calls: int
    catches: int
    draws_by_choice: int
    total_us: int
    worst_us: int


@dataclass(frozen=True, slots=True)
class Record:
    """A game that was played. With the rules, `key`, `absent` and `moves` replay it."""

    number: int
    key: bytes
    seating: tuple[int, ...]
    absent: tuple[int, ...]  # seats that forfeited before the first deal
    moves: bytes
    clock: tuple[tuple[int, int], ...]  # after the move at this index, its seat's `time_ms` fell to this
    rounds: int
    stalled_rounds: int
    figures: tuple[Figures, ...]
    faults: tuple[Fault, ...]
    level: Level


def streaks_after(streaks: Sequence[int], records: Iterable[Record]) -> tuple[int, ...]:
    """Each bot's forfeits in a row, after more games of a batch."""
    counts = list(streaks)
    for record in records:
        for bot, figures in zip(record.seating, record.figures, strict=True):
            counts[bot] = counts[bot] + 1 if figures.forfeited else 0
    return tuple(counts)
