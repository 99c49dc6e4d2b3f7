"""The reviews that visitors have asked for. They are worked out one at a time, each in a process of its own."""

import logging
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import NamedTuple

from arena.live.table import Owner
from arena.review.stored import Job
from arena.system import APART
from arena.text import count

# How many reviews may wait: of one owner, of all guests together, and in all.
MOST_PER_OWNER = 3
MOST_OF_GUESTS = 10
MOST_WAITING = 100

REFRESH_SECONDS = 2

_COMMAND = [sys.executable, "-P", "-m", "arena.review.process"]

log = logging.getLogger(__name__)


class ReviewError(Exception):
    """A review cannot be made now. The message is for the visitor."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Request(NamedTuple):
    job: Job
    owner: Owner | None
    keep: Callable[[bytes], bool]


class ReviewQueue:
    """The reviews that wait in one web process. A thread works them off, and lives only while any are waiting."""

    def __init__(self) -> None:
        self._waiting: dict[str, _Request] = {}  # by the job's key; the first is being worked out
        self._failed: set[str] = set()  # the keys of jobs whose failure no visitor has been told of yet
        self._lock = threading.Lock()

    def ask(self, job: Job, owner: Owner | None, keep: Callable[[bytes], bool]) -> str:
        """Queue a job unless it is queued already, and return a sentence on its progress. Raises ReviewError.

        `keep` is given the review, and returns whether the review could be stored.
        """
        with self._lock:
            if job.key in self._failed:
                self._failed.remove(job.key)
                raise ReviewError("The review could not be made. Tell the organiser, whose log says why.", 503)
            if job.key not in self._waiting:
                self._check_room(owner)
                if not self._waiting:
                    threading.Thread(target=self._work_until_empty, daemon=True).start()
                self._waiting[job.key] = _Request(job, owner, keep)
            ahead = list(self._waiting).index(job.key)
        progress = f"It waits behind {count(ahead, 'other')}." if ahead else "It is being worked out."
        return f"{progress} Rated games go first, so it may take from seconds to minutes. This page goes on by itself."

    def _check_room(self, owner: Owner | None) -> None:
        """Raise ReviewError if the queue has no room for another review of this owner."""
        owners = [request.owner for request in self._waiting.values()]
        if owner and owners.count(owner) >= MOST_PER_OWNER:
            raise ReviewError(f"You have {MOST_PER_OWNER} reviews waiting already. Ask again when those are done.", 429)
        guests = [other for other in owners if other and other.is_guest]
        is_one_guest_too_many = owner and owner.is_guest and len(guests) >= MOST_OF_GUESTS
        if len(owners) >= MOST_WAITING or is_one_guest_too_many:
            raise ReviewError("Many reviews are waiting. Try again in a few minutes.", 429)

    def _work_until_empty(self) -> None:
        with self._lock:
            request = next(iter(self._waiting.values()), None)
        while request:
            is_done = _make_review(request)
            with self._lock:
                del self._waiting[request.job.key]
                if not is_done:
                    self._failed.add(request.job.key)
                request = next(iter(self._waiting.values()), None)


def _make_review(request: _Request) -> bool:
    """Work out a review in a new process, and hand it to `request.keep`. Returns whether both succeeded."""
    try:
        process = subprocess.run(_COMMAND, input=pickle.dumps(request.job), capture_output=True, **APART)
    except OSError as error:
        log.warning("A review could not be started: %s", error)
        return False
    if process.returncode:
        last_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        log.warning("A review failed: %s", last_line)
        return False
    if not request.keep(process.stdout):
        log.warning("A review could not be stored. Check the space and the permissions of the results folder.")
        return False
    return True
