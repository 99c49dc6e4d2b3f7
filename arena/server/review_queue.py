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

MOST_EACH = 3
MOST_OF_GUESTS = 10
MOST_WAITING = 100
REFRESH_SECONDS = 2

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
    """One web process's queue."""

    def __init__(self) -> None:
        self._waiting: dict[str, _Request] = {}  # by key, with the one that is being worked out first
        self._failed: set[str] = set()
        self._lock = threading.Lock()

    def ask(self, job: Job, owner: Owner | None, keep: Callable[[bytes], bool]) -> str:
        """Queue a job unless it is there, and return a sentence on how far it is. Raises ReviewError.

        `keep` is given the review, and says whether it could be kept.
        """
        with self._lock:
            if job.key in self._failed:
                self._failed.remove(job.key)
                raise ReviewError("The review could not be made. Tell the organiser, whose log says why.", 503)
            if job.key not in self._waiting:
                self._check_room(owner)
                if not self._waiting:
                    threading.Thread(target=self._work, daemon=True).start()
                self._waiting[job.key] = _Request(job, owner, keep)
            ahead = list(self._waiting).index(job.key)
        progress = f"It waits behind {count(ahead, 'other')}." if ahead else "It is being worked out."
        return f"{progress} Rated games go first, so it may take from seconds to minutes. This page goes on by itself."

    def _check_room(self, owner: Owner | None) -> None:
        owners = [each.owner for each in self._waiting.values()]
        if owner and owners.count(owner) >= MOST_EACH:
            raise ReviewError(f"You have {MOST_EACH} reviews waiting already. Ask again when those are done.", 429)
        guests = sum(bool(each and each.is_guest) for each in owners)
        if len(owners) >= MOST_WAITING or (owner and owner.is_guest and guests >= MOST_OF_GUESTS):
            raise ReviewError("Many reviews are waiting. Try again in a few minutes.", 429)

    def _work(self) -> None:
        """Work until the queue is empty."""
        with self._lock:
            request = next(iter(self._waiting.values()), None)
        while request:
            is_done = _run(request)
            with self._lock:
                del self._waiting[request.job.key]
                if not is_done:
                    self._failed.add(request.job.key)
                request = next(iter(self._waiting.values()), None)


def _run(request: _Request) -> bool:
    command = [sys.executable, "-P", "-m", "arena.review.process"]
    try:
        done = subprocess.run(command, input=pickle.dumps(request.job), capture_output=True, **APART)
    except OSError as error:
        log.warning("A review could not be started: %s", error)
        return False
    if done.returncode:
        log.warning("A review failed: %s", done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    elif not request.keep(done.stdout):
        log.warning("A review could not be stored. Check the space and the permissions of the results folder.")
    else:
        return True
    return False
