"""The interface that every pool of workers has: jobs go in, and reports come out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from arena.model.match import Batch
from arena.model.record import Record
from arena.referee.executor import BotExecutor

# Work other than games that needs a sandbox, such as a startup check. It and its outcome must pickle.
Call = Callable[[BotExecutor], object]
Job = Batch | Call


@dataclass(frozen=True, slots=True)
class Report:
    """Progress of the job with this ticket. A job's last report is `finished` or `lost`."""

    ticket: int
    records: tuple[Record, ...] = ()
    finished: bool = False
    outcome: object = None  # what a `Call` returned
    lost: str | None = None  # what the host did wrong; the rest of the job should be tried again


class Pool(Protocol):
    """A pool of workers. Jobs go in one by one, so that a schedule can adapt and need never be held whole."""

    def has_room(self) -> bool:
        """Whether another job should be submitted now."""

    def submit(self, ticket: int, job: Job) -> None:
        """Start a job."""

    def collect(self, seconds: float) -> list[Report]:
        """Return the reports that have arrived, waiting at most `seconds` for the first."""

    def stop(self) -> list[Report]:
        """Cancel every job and end the workers, promptly. Returns the games that were finished meanwhile."""
