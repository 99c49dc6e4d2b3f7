"""Moodle's grading worksheet, which says when each student's work came. Moodle's download of the work does not."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from arena import times
from arena.bots.names import student_in
from arena.errors import UsageError
from arena.intake.course_sites import Entry
from arena.text import clip, one_line
from arena.tournament.file.roster import letters
from arena.yamlfile.tree import UnreadableError, read_text

# The headings of the columns.
_ID = "Identifier"
_NAME = "Full name"
_STATUS = "Status"
_GROUP = "Group"
_TIME = "Last modified (submission)"

_TIME_FORMATS = [
    "%A, %d %B %Y, %I:%M %p",
    "%A, %d %B %Y, %H:%M",
    "%A, %B %d, %Y, %I:%M %p",
    "%A, %B %d, %Y, %H:%M",
]
_ADVICE = "Download it again, after the submissions, with Moodle's language set to English, and do not edit it."

Row = dict[str, str]


class Worksheet:
    """A worksheet, whose times are in the `zone` of the Moodle profile that downloaded it."""

    def __init__(self, file: Path, zone: str) -> None:
        self._file = file
        self._zone = zone
        try:
            times.parse_time(f"2000-01-01 12:00 {zone}")
        except ValueError:
            raise UsageError(f"--timezone is '{zone}'. Write it like Europe/Berlin, or +01:00.") from None
        self._rows = _rows_in(file)

    def date(self, entry: Entry) -> Entry:
        """Return a bot from Moodle's download with its time of receipt and Moodle's mark of lateness filled in."""
        row = self._row_for(entry.name)
        if not row or not letters(row[_TIME]):
            raise UsageError(f"{self._file} has no time for {entry.name}. Is it this assignment's? {_ADVICE}")
        # The time has no seconds, so only the mark shows that work came within the minute after the deadline.
        is_late = any(part.endswith(" late") for part in row[_STATUS].split(" - "))
        return replace(entry, received=self._parse_time(row[_TIME], entry.name), late=is_late)

    def _row_for(self, folder: str) -> Row | None:
        """Return the row for a folder of the download: that of a member of its group, or else that of its student.

        A folder is named after a group and its number, or after a student and their number in the worksheet.
        """
        owner = student_in(folder) or ""
        number = folder.removeprefix(owner).split("_")[1]
        for row in self._rows:
            if row.get(_GROUP) and _words(row[_GROUP]) == _words(owner):
                return row
        for row in self._rows:
            # The number alone is not enough, since a group's number can be the same as a student's.
            if re.findall(r"\d+", row[_ID]) == [number] and _may_name_student(owner, row):
                return row
        return None

    def _parse_time(self, text: str, name: str) -> datetime:
        """Return the moment that the worksheet gives for the bot `name`. Raises UsageError if it cannot be right."""
        subject = f"{self._file}: the time of {name}, '{clip(one_line(text), 60)}',"
        local = _local_time(text)
        if not local:
            raise UsageError(f"{subject} is not like 'Friday, 5 February 2027, 11:59 PM'. {_ADVICE}")
        try:
            moment = times.with_offset(times.parse_time(f"{local:%Y-%m-%d %H:%M} {self._zone}"))
        except ValueError as error:
            raise UsageError(f"{subject} cannot be used: {error}") from None
        if moment > times.now():
            raise UsageError(f"{subject} is in the future. Check that --timezone is that of your Moodle profile.")
        return moment


def _rows_in(file: Path) -> list[Row]:
    try:
        reader = csv.DictReader(io.StringIO(read_text(file), newline=None), restval="")
        rows = list(reader)
    except (UnreadableError, csv.Error):
        raise UsageError(f"{file} cannot be read as CSV in UTF-8. {_ADVICE}") from None
    for column in (_ID, _STATUS, _TIME):
        if column not in (reader.fieldnames or ()):
            raise UsageError(f"{file} has no column '{column}', as a grading worksheet does. {_ADVICE}")
    return rows


def _may_name_student(owner: str, row: Row) -> bool:
    """Whether the name on a folder is that of a row's student, or is Moodle's stand-in for a hidden name."""
    return letters(row.get(_NAME, "")) in letters(owner) or owner.endswith("Participant")


def _words(name: str) -> list[str]:
    """Split a name into words, without the signs that Moodle drops from a folder's name. `_` counts as a space."""
    return re.sub(r"""[&<>"`|':\\/]""", "", name).replace("_", " ").split()


def _local_time(text: str) -> datetime | None:
    for time_format in _TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(one_line(text), time_format)
    return None
