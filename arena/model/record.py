"""The record of a game that was played."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from arena.model.match import game_id
from arena.model.settings import Limits, SandboxLevel
from arena.uno.rules import Rules

FaultKind = Literal["timeout", "crash", "malformed", "illegal", "resources", "absent"]

FAULTS_BEFORE_ABSENT = 3  # after this many forfeits in a row, a bot forfeits the rest of its batch unplayed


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
    earlier_games: Sequence[int] | None = None  # the numbers of the games that its process had played, if known

    def __post_init__(self) -> None:
        if self.earlier_games is not None:  # it may be given as a list, as it is when it is read from the store
            object.__setattr__(self, "earlier_games", tuple(self.earlier_games))


class SeatStats(NamedTuple):
    """What is counted for one seat in one game. Add a field at the end: older games then read it as 0."""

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

    @property
    def won(self) -> bool:
        """Whether the seat won: a first place, shared or not, with no forfeit. It works on arrays of games too."""
        return (self.rank == 1) & (self.forfeited == 0)


@dataclass(frozen=True, slots=True)
class Record:
    """A game that was played. With the rules, `key`, `absent` and `moves` replay it."""

    number: int
    key: bytes
    seating: tuple[int, ...]
    absent: tuple[int, ...]  # seats that forfeited before the first deal
    moves: bytes
    clock: tuple[tuple[int, int], ...]  # for each move that lowered its seat's `time_ms`: its index, and the new time
    rounds: int
    stalled_rounds: int
    stats: tuple[SeatStats, ...]
    faults: tuple[Fault, ...]
    level: SandboxLevel
    luck: tuple[tuple[float, float], ...] = ()  # by seat, if the batch asked for it; it is not stored


@dataclass(frozen=True, slots=True)
class StoredGame:
    """A record, with all that is needed to replay and describe it. `bots` and `hashes` go by seat."""

    tournament: str
    match_id: str
    bots: tuple[str, ...]
    hashes: tuple[str, ...]
    rules: Rules
    limits: Limits
    record: Record
    played_at: datetime | None = None  # None for games that were stored before times were kept

    @property
    def id(self) -> str:
        return game_id(self.match_id, self.record.number)


def streaks_after(streaks: Sequence[int], records: Iterable[Record]) -> tuple[int, ...]:
    """Each bot's forfeits in a row, after more games of a batch."""
    counts = list(streaks)
    for record in records:
        for bot, stats in zip(record.seating, record.stats, strict=True):
            counts[bot] = counts[bot] + 1 if stats.forfeited else 0
    return tuple(counts)
