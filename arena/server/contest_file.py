"""The tournament file of a running server: read again when it changes, with the last good one kept in force."""

import logging
import os
from pathlib import Path

from arena.errors import UsageError
from arena.server.models import Entrant
from arena.tournament.file import Contest, Serving, load

log = logging.getLogger(__name__)


def contest_from(file: Path, texts: dict[Path, str]) -> Contest:
    """The contest that these texts describe, with the submissions as they are now. Missing texts are read and added."""
    return load(file, serving=Serving(texts, tuple(Entrant.objects.values_list("name", flat=True))))


class ContestFile:
    """`contest` and `texts` are the last good ones, and `mistakes` says what is wrong with the files as they are."""

    def __init__(self, file: Path) -> None:
        self.texts: dict[Path, str] = {}
        self.contest = contest_from(file, self.texts)
        self.mistakes = ""
        self._file = file
        self._tried = set(self.texts)
        self._seen: object = None

    def refresh(self) -> None:
        """Read the files again if they, the submissions folder or the entrants have changed."""
        watched = {*self.texts, *self._tried, self._file.parent, self.contest.submissions or self._file}
        seen = [_stamp(path) for path in sorted(watched)], Entrant.objects.count()
        if seen == self._seen:
            return
        self._seen, texts, mistakes = seen, dict[Path, str](), ""
        try:
            self.contest = contest_from(self._file, texts)
            if texts != self.texts:
                log.info("%s has changed, and was read again", self._file.name)
            self.texts = texts
        except UsageError as error:
            mistakes = str(error)
        self._tried = set(texts)
        if mistakes and mistakes != self.mistakes:
            log.warning("%s\nThe last good %s stays in force.", mistakes, self._file.name)
        self.mistakes = mistakes


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ctime_ns, found.st_size
