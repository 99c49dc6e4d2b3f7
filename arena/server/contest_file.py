"""The tournament file of a running server: read again when it changes, and put in force if that costs nothing."""

import logging
import os
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from arena import times
from arena.server import roster_accounts
from arena.server.refusals import RefusalError
from arena.store import Store, open_for_writing
from arena.tournament.edits import Review, put_in_force, review_files
from arena.tournament.file import Contest, Known

_REVIEW_AGAIN_SECONDS = (
    3  # what an edit costs, and whether it is a mistake, also depends on the results and on other files
)
_CLOCK_TICK = timedelta(milliseconds=10)

log = logging.getLogger(__name__)


class ContestFile:
    """The `review` of the files as they are on disk, which has the contest in force."""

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
        """Read the files again if they or the submissions folder have changed."""
        with self._lock:
            stamps = [_stamp(path) for path in self._watched()]
            is_pending = self.review.mistakes or self.review.edit
            if stamps != self._stamps or (is_pending and time.monotonic() > self._reviewed_at + _REVIEW_AGAIN_SECONDS):
                with open_for_writing(self._results) as store:
                    self._accept(store, review_files(store, self._file))
                self._stamps = stamps

    def reload(self) -> None:
        """Read the files again, since what the store knows of the entrants has changed."""
        self._stamps = None
        self.refresh()

    def submissions_changed_at(self) -> datetime | None:
        """When a bot last came into the submissions folder or left it, if that is news since the last call."""
        stamp = _stamp(self.contest.submissions or self._file)
        is_news = stamp != self._submissions_stamp
        self._submissions_stamp = stamp
        if not is_news:
            return None
        # The file system's clock is coarse, so the change may have been a little later than it says.
        return datetime.fromtimestamp(stamp[0] / 1e9, UTC) + _CLOCK_TICK if stamp else times.now()

    def confirm(self, digest: str) -> None:
        """Put the waiting edit in force, if it is still the one with this `Review.digest`."""
        with self._lock, open_for_writing(self._results) as store:
            review = review_files(store, self._file)
            if review.edit and review.digest == digest:
                log.info("The organiser has confirmed an edit. %s", " ".join(review.costs))
                review = Review(review.edit)
            self._accept(store, review)
        if review.edit or review.mistakes:
            raise RefusalError("The files have changed since that page was shown. Read it again.", 409)

    def _watched(self) -> list[Path]:
        base = self._file.parent
        contests = filter(None, [self.review.contest, self.review.edit])
        paths = {base / name for contest in contests for name in contest.texts}
        return sorted({*paths, base, self.contest.submissions or base})

    def _accept(self, store: Store, review: Review) -> None:
        name = self._file.name
        if (folder := review.contest.submissions) and not Known.of(store).has_submissions:
            folder.mkdir(parents=True, exist_ok=True)
        if review.contest.texts != store.facts.files_in_force.get():
            put_in_force(store, review.contest)
            log.info("%s was read, and is in force", name)
        if review.contest.texts != self.contest.texts or not self._reviewed_at:
            roster_accounts.follow_roster(review.contest)
        if review.mistakes and review.mistakes != self.review.mistakes:
            log.warning("%s\nThe last good %s stays in force.", review.mistakes, name)
        if review.costs and review.costs != self.review.costs:
            log.warning(
                "An edit of %s waits on the organiser's page for confirmation. %s", name, " ".join(review.costs)
            )
        self.review = review
        self._reviewed_at = time.monotonic()


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ctime_ns, found.st_size
