"""The tournament file of a running server, which is read again when it changes.

An edit is put in force at once unless it has a mistake or a cost. An edit with a cost waits for the organiser.
"""

import logging
import os
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from arena import times
from arena.server import roster_accounts
from arena.server.refusals import RefusalError
from arena.store import Store, open_for_writing
from arena.tournament.edits import Review, put_in_force, review_files
from arena.tournament.file import Contest, Known

# What an edit costs, and whether it is a mistake, also depends on the results and on other files.
_REVIEW_AGAIN_SECONDS = 3
_CLOCK_TICK = timedelta(milliseconds=10)

log = logging.getLogger(__name__)


class ContestFile:
    """Keeps the contest in force, and the latest `review` of the tournament file and the files that it names."""

    def __init__(self, contest: Contest, results: Path) -> None:
        self.review = Review(contest)
        self._file = contest.file
        self._results = results
        self._lock = threading.Lock()
        self._stamps: object = None
        self._submissions_stamp: object = None
        self._reviewed_at = 0.0
        self.refresh()

    @property
    def contest(self) -> Contest:
        """The contest in force."""
        return self.review.contest

    def refresh(self) -> None:
        """Read the files again if they or the submissions folder have changed, or an edit is still not in force."""
        with self._lock:
            stamps = [_stamp(path) for path in self._watched_paths()]
            is_pending = self.review.mistakes or self.review.edit
            is_review_old = time.monotonic() > self._reviewed_at + _REVIEW_AGAIN_SECONDS
            if stamps != self._stamps or (is_pending and is_review_old):
                with open_for_writing(self._results) as store:
                    self._adopt(store, review_files(store, self._file))
                self._stamps = stamps

    def reload(self) -> None:
        """Read the files again, since what the store knows of the entrants has changed."""
        self._stamps = None
        self.refresh()

    def submissions_changed_at(self) -> datetime | None:
        """When a bot last came into the submissions folder or left it. None if none has since the last call."""
        stamp = _stamp(self.contest.submissions or self._file)
        has_changed = stamp != self._submissions_stamp
        self._submissions_stamp = stamp
        if not has_changed:
            return None
        if not stamp:
            return times.now()
        # The file system's clock is coarse, so the change may have been a little later than it says.
        return datetime.fromtimestamp(stamp.changed_ns / 1e9, UTC) + _CLOCK_TICK

    def confirm(self, digest: str) -> None:
        """Put the waiting edit in force, if it is still the one with this `Review.digest`."""
        with self._lock, open_for_writing(self._results) as store:
            review = review_files(store, self._file)
            if review.edit and review.digest == digest:
                log.info("The organiser has confirmed an edit. %s", " ".join(review.costs))
                review = Review(review.edit)
            self._adopt(store, review)
        if review.edit or review.mistakes:
            raise RefusalError("The files have changed since that page was shown. Read it again.", 409)

    def _watched_paths(self) -> list[Path]:
        """The files of the contest in force and of any waiting edit, their folder, and the submissions folder."""
        folder = self._file.parent
        paths = {folder, self.contest.submissions or folder}
        for contest in (self.review.contest, self.review.edit):
            if contest:
                paths.update(folder / name for name in contest.texts)
        return sorted(paths)

    def _adopt(self, store: Store, review: Review) -> None:
        """Make a new review the current one: put its contest in force, and log any new mistakes or costs."""
        name = self._file.name
        submissions = review.contest.submissions
        if submissions and not Known.of(store).has_submissions:
            submissions.mkdir(parents=True, exist_ok=True)
        if review.contest.texts != store.facts.files_in_force.get():
            put_in_force(store, review.contest)
            log.info("%s was read, and is in force", name)
        is_first_review = not self._reviewed_at
        if review.contest.texts != self.contest.texts or is_first_review:
            roster_accounts.follow_roster(review.contest)
        if review.mistakes and review.mistakes != self.review.mistakes:
            log.warning("%s\nThe last good %s stays in force.", review.mistakes, name)
        if review.costs and review.costs != self.review.costs:
            log.warning(
                "An edit of %s waits on the organiser's page for confirmation. %s", name, " ".join(review.costs)
            )
        self.review = review
        self._reviewed_at = time.monotonic()


class _Stamp(NamedTuple):
    """What is compared to tell whether a file or a folder has changed."""

    changed_ns: int
    size: int


def _stamp(path: Path) -> _Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _Stamp(status.st_ctime_ns, status.st_size)
