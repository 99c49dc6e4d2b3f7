"""What every pool of workers offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from arena.model.batch import Batch
from arena.model.record import Record
from arena.referee.executor import BotExecutor

# Any other work that needs a sandbox, such as an audition. It and its outcome must pickle.
Call = Callable[[BotExecutor], object]
Job = Batch | Call


@dataclass(frozen=True, slots=True)
class Report:
    """News of the job with this ticket. A job's last report is `finished` or `lost`."""

    ticket: int
    records: tuple[Record, ...] = ()
    finished: bool = False
    outcome: object = None  # of an errand
    lost: str | None = None  # what the host did wrong; the rest of the job should be tried again


class Pool(Protocol):
    """Jobs go in one by one, so that a schedule can adapt and need never be held whole."""

    def has_room(self) -> bool:
        """Whether another job should be submitted now."""

    def submit(self, ticket: int, job: Job) -> None:
        """Start a job."""

    def collect(self, seconds: float) -> list[Report]:
        """The reports that have come, waiting at most so long for the first."""

    def stop(self) -> list[Report]:
        """Cancel every job and end the workers, promptly. Returns the games that were finished meanwhile."""
