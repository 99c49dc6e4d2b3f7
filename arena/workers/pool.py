"""What every pool of workers offers."""

from dataclasses import dataclass
from typing import Protocol

from arena.model.batch import Audition, Batch
from arena.model.record import Record

Job = Audition | Batch


@dataclass(frozen=True, slots=True)
class Report:
    """News of the job with this ticket. A job's last report is `finished` or `lost`."""

    ticket: int
    records: tuple[Record, ...] = ()
    finished: bool = False
    refusal: str | None = None  # why the bot failed its audition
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
