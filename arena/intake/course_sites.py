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


def is_course_download(folder: Path, found: Mapping[str, Path]) -> bool:
    """Whether a folder, in which these bots were `found`, has a layout that only a course site gives."""
    names = [path.name for path in found.values()]
    marked = all(_CANVAS.fullmatch(name) or _MOODLE_FLAT.fullmatch(name) or student_in(name) for name in names)
    return (folder / _GRADESCOPE_METADATA).is_file() or (len(names) > 1 and marked)


def entries_in(folder: Path, found: Mapping[str, Path], scratch: Path, warn: Callable[[str], object]) -> list[Entry]:
    """One bot for each student in a class's download. Loose files are gathered into folders in `scratch`."""
    if (folder / _GRADESCOPE_METADATA).is_file():
        return _from_gradescope(folder, found, warn)
    loose: defaultdict[tuple[str, tuple[str, ...]], dict[Path, re.Match[str]]] = defaultdict(dict)
    # Not only those `found`, since a student's data files are no bots by themselves.
    for path in sorted(folder.iterdir()):
        name = printable(path.name)
        if path.is_symlink() or not path.is_file():
            continue
        if parts := _MOODLE_FLAT.fullmatch(name):
            loose[parts["folder"], (student_in(parts["folder"]) or "",)][path] = parts
        elif parts := _CANVAS.fullmatch(name):
            loose[f"{parts['student']}_{parts['id']}", (parts["student"], canvas_hint(parts["id"]))][path] = parts
    gathered = [
        Entry(
            name, _gathered(files, scratch), hints, late=any(parts.groupdict().get("late") for parts in files.values())
        )
        for (name, hints), files in loose.items()
    ]
    whole = {name: path for name, path in found.items() if not any(path in files for files in loose.values())}
    prefix = _assignment_prefix(folder, list(whole))
    return gathered + [
        Entry(name, path, tuple(filter(None, [student_in(name), name.removeprefix(prefix), name])))
        for name, path in whole.items()
    ]


def _gathered(files: Mapping[Path, re.Match[str]], scratch: Path) -> Path:
    """A folder with one student's files, under the names that the student gave them."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    texts = [path.read_bytes() for path in files if path.stat().st_size < MAX_BYTES >> 8]
    names = [parts["file"] for parts in files.values()]
    for path, parts in files.items():
        name = parts["file"]
        original = _CANVAS_COPY.sub("", name) if parts.re is _CANVAS else name
        is_own_name = original in names or (folder / original).exists() or any(name.encode() in text for text in texts)
        shutil.copyfile(path, folder / (path.name if name in (".", "..") else name if is_own_name else original))
    return folder


def _assignment_prefix(folder: Path, names: list[str]) -> str:
    """What comes before the account in each repository's name."""
    if folder.name.endswith("-submissions"):
        return folder.name.removesuffix("submissions")
    shared = os.path.commonprefix(names) if len(names) > 1 else ""  # noqa: RUF071  (names, not paths)
    return shared[: shared.rfind("-") + 1]


def _from_gradescope(folder: Path, found: Mapping[str, Path], warn: Callable[[str], object]) -> list[Entry]:
    bots = []
    try:
        metadata = YAML(typ="base", pure=True).load(folder / _GRADESCOPE_METADATA)
        for path in found.values():
            if path.name == _GRADESCOPE_METADATA:
                continue
            if not (entry := metadata.get(path.name)) or not entry[":submitters"]:
                warn(f"{_GRADESCOPE_METADATA} names no student for {printable(path.name)}.")
                bots.append(Entry(name_of(path), path))
                continue
            people = entry[":submitters"]
            name = clip(one_line(" & ".join(sorted(person[":name"] for person in people))), MAX_NAME).replace("/", "-")
            hints = tuple(person[key] for key in (":sid", ":email", ":name") for person in people if person.get(key))
            time = re.sub(r"(\.\d{6})\d+", r"\1", entry.get(":created_at", ""))  # it writes nanoseconds
            bots.append(Entry(name, path, hints, with_offset(parse_time(time)) if time else None))
    except (YAMLError, LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise UsageError(
            f"{_GRADESCOPE_METADATA} cannot be read: {clip(one_line(str(error)), 200)}. Export the submissions again."
        ) from None
    return bots
