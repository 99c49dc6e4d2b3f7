"""The layouts in which course sites hand out a class's work, and whose work each part is.

Canvas:            lovelaceada_LATE_4711_90210_bot.py       one file each; the name, Canvas's own ids of the user
                                                            and of the file, and the file's name
Moodle:            Ada Lovelace_41_assignsubmission_file/   or flat, with the file's name after that; the number
                                                            is not the student's id, and differs by assignment
Gradescope:        submission_123/                          beside submission_metadata.yml, which names the students
Repositories:      week1-submissions/week1-ada/             a clone each, named after the assignment and the account
"""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from arena.bots.listing import MAX_BYTES
from arena.bots.names import MAX_NAME, name_of, printable, student_in
from arena.errors import UsageError
from arena.text import clip, one_line
from arena.times import parse_time, with_offset
from arena.tournament.file.roster import canvas_hint

_CANVAS = re.compile(r"(?P<student>[^_]\w*?)(?P<late>_(?i:late))?_(?P<id>\d+)_\d+_(?P<file>.+)")
_CANVAS_COPY = re.compile(r"-\d{1,2}(?=\.\w+$)")  # Canvas numbers a file whose name was uploaded before
_MOODLE_FLAT = re.compile(r"(?P<folder>.+_\d+_assignsubmission_file)_(?P<file>.+)")
_GRADESCOPE_METADATA = "submission_metadata.yml"
_MAX_SEARCHED_BYTES = MAX_BYTES >> 8  # a larger file is not searched for the names of the student's other files

_LooseFiles = dict[Path, re.Match[str]]  # one student's files, each with the parts of the name that the site gave it


@dataclass(frozen=True)
class Entry:
    """One bot to be submitted, with what its course site says about it."""

    name: str
    path: Path
    hints: tuple[str, ...] = ()  # names, ids and addresses by which to find its entrant on a roster, best first
    received: datetime | None = None
    late: bool = False
    refusal: str | None = None  # why it cannot even be checked
    is_owned: bool = True  # False if it is nobody's on the roster


def is_course_download(folder: Path, members: Mapping[str, Path]) -> bool:
    """Whether a folder has a layout that only a course site gives. `members` are what `submissions_in` finds in it."""
    if (folder / _GRADESCOPE_METADATA).is_file():
        return True
    names = [path.name for path in members.values()]
    return len(names) > 1 and all(_is_named_by_course_site(name) for name in names)


def _is_named_by_course_site(name: str) -> bool:
    return bool(_CANVAS.fullmatch(name) or _MOODLE_FLAT.fullmatch(name) or student_in(name))


def entries_in(folder: Path, members: Mapping[str, Path], scratch: Path, warn: Callable[[str], object]) -> list[Entry]:
    """Return one bot for each student in a class's download. Loose files are gathered into folders in `scratch`."""
    if (folder / _GRADESCOPE_METADATA).is_file():
        return _from_gradescope(folder, members, warn)

    bots = []
    loose_paths: set[Path] = set()
    for (name, hints), files in _loose_files_by_student(folder).items():
        is_late = any(parts.groupdict().get("late") for parts in files.values())
        bots.append(Entry(name, _gather(files, scratch), hints, late=is_late))
        loose_paths.update(files)

    whole_bots = {name: path for name, path in members.items() if path not in loose_paths}
    prefix = _assignment_prefix(folder, list(whole_bots))
    for name, path in whole_bots.items():
        possible_hints = [student_in(name), name.removeprefix(prefix), name]
        bots.append(Entry(name, path, hints=tuple(hint for hint in possible_hints if hint)))
    return bots


def _loose_files_by_student(folder: Path) -> dict[tuple[str, tuple[str, ...]], _LooseFiles]:
    """Group the files of a Canvas or a flat Moodle download by student. A key is the bot's name and its hints."""
    by_student: defaultdict[tuple[str, tuple[str, ...]], _LooseFiles] = defaultdict(dict)
    # `submissions_in` would leave out a student's data files, which are no bots by themselves.
    for path in sorted(folder.iterdir()):
        file_name = printable(path.name)
        if path.is_symlink() or not path.is_file():
            continue
        hints: tuple[str, ...]
        if parts := _MOODLE_FLAT.fullmatch(file_name):
            bot_name = parts["folder"]
            hints = (student_in(bot_name) or "",)
        elif parts := _CANVAS.fullmatch(file_name):
            bot_name = f"{parts['student']}_{parts['id']}"
            hints = (parts["student"], canvas_hint(parts["id"]))
        else:
            continue
        by_student[bot_name, hints][path] = parts
    return by_student


def _gather(files: _LooseFiles, scratch: Path) -> Path:
    """Copy one student's files into a new folder, under the names that the student gave them. Return the folder."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    texts = [path.read_bytes() for path in files if path.stat().st_size < _MAX_SEARCHED_BYTES]
    names = [parts["file"] for parts in files.values()]
    for path, parts in files.items():
        name = parts["file"]
        unnumbered = _CANVAS_COPY.sub("", name) if parts.re is _CANVAS else name
        # `bot-1.py` keeps its number if there is a `bot.py` too, or if one of the files mentions `bot-1.py`.
        is_unnumbered_taken = unnumbered in names or (folder / unnumbered).exists()
        keeps_number = is_unnumbered_taken or any(name.encode() in text for text in texts)
        if name in (".", ".."):
            target = folder / path.name
        elif keeps_number:
            target = folder / name
        else:
            target = folder / unnumbered
        shutil.copyfile(path, target)
    return folder


def _assignment_prefix(folder: Path, names: list[str]) -> str:
    """Return the text that comes before the account in every repository's name, such as `week1-`."""
    if folder.name.endswith("-submissions"):
        return folder.name.removesuffix("submissions")
    shared = os.path.commonprefix(names) if len(names) > 1 else ""  # noqa: RUF071  (names, not paths)
    return shared[: shared.rfind("-") + 1]


def _from_gradescope(folder: Path, members: Mapping[str, Path], warn: Callable[[str], object]) -> list[Entry]:
    """Return the bots of a Gradescope download, each named after the students that its metadata gives."""
    bots = []
    try:
        metadata = YAML(typ="base", pure=True).load(folder / _GRADESCOPE_METADATA)
        for path in members.values():
            if path.name == _GRADESCOPE_METADATA:
                continue
            submission = metadata.get(path.name)
            if submission and submission[":submitters"]:
                bots.append(_gradescope_entry(path, submission))
            else:
                warn(f"{_GRADESCOPE_METADATA} names no student for {printable(path.name)}.")
                bots.append(Entry(name_of(path), path))
    except (YAMLError, LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise UsageError(
            f"{_GRADESCOPE_METADATA} cannot be read: {clip(one_line(str(error)), 200)}. Export the submissions again."
        ) from None
    return bots


def _gradescope_entry(path: Path, submission: Mapping[str, Any]) -> Entry:
    """Return the bot at a path, with the name, hints and time from its part of Gradescope's metadata."""
    people = submission[":submitters"]
    joined_names = " & ".join(sorted(person[":name"] for person in people))
    name = clip(one_line(joined_names), MAX_NAME).replace("/", "-")
    hints: list[str] = []
    for key in (":sid", ":email", ":name"):
        hints.extend(person[key] for person in people if person.get(key))
    # Gradescope writes nanoseconds, which are cut to microseconds.
    time_text = re.sub(r"(\.\d{6})\d+", r"\1", submission.get(":created_at", ""))
    received = with_offset(parse_time(time_text)) if time_text else None
    return Entry(name, path, tuple(hints), received)
