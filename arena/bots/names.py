"""What a file's name says: whether it is litter, paperwork or an archive, and what a bot is called."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container
from pathlib import Path

from arena.text import clip, join_words, one_line

MAX_NAME = 100

_LITTER = re.compile(
    r"""\.(git|hg|svn|bzr|jj|idea|vscode|vs|cache|gradle|tox|nox|venv|hypothesis|ipynb_checkpoints|\w+_cache)
    | __pycache__ | __MACOSX | \.DS_Store | \._.* | Icon\r | Thumbs\.db | desktop\.ini | .*:Zone\.Identifier
    | .*~ | \..*\.sw[op] | \.\#.* | \#.*\# | ~\$.*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_CACHE_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_PROSE = re.compile(
    r"\..*|.*\.(md|pdf|html?|docx?|odt|rtf)|readme|licen[cs]e|receipt|(readme|licen[cs]e|.*receipt).*\.txt",
    re.IGNORECASE,
)
_RECORDS = re.compile(r".*\.(txt|csv|tsv|xlsx?|json|xml|log|png|jpe?g)", re.IGNORECASE)
_ARCHIVE = re.compile(r".*\.(zip|tar|tgz|tbz2?|txz|tar\.\w+|rar|7z)", re.IGNORECASE | re.DOTALL)
_SAVED_AS_TEXT = re.compile(r"(.+\.(py|js|java|c|cpp|rs|go|sh))\.txt", re.IGNORECASE)  # as Notepad does, unasked
_DOCUMENT = re.compile(r"(?!readme|licen[cs]e|.*receipt).*\.(pdf|docx?|odt|rtf)", re.IGNORECASE)
_COURSE_MARK = re.compile(r"(?<=.)_\d+_assignsubmission_file_?$")  # Moodle's
_EXTENSION = re.compile(r"(?<!^)\.(tar\.\w+|7z|[a-z][\w+]{0,5})$", re.IGNORECASE)


def is_litter(name: str) -> bool:
    """Whether a file or folder was left by an editor, a tool or an operating system."""
    return bool(_LITTER.fullmatch(name))


def is_cache(names: Container[str]) -> bool:
    """Whether a folder that holds these names is a virtual environment or a cache, such as cargo's `target`."""
    return any(mark in names for mark in _CACHE_MARKS)


def is_prose(name: str) -> bool:
    """Whether a file is hidden or written for people, so that no bot needs it."""
    return bool(_PROSE.fullmatch(name))


def is_paperwork(name: str) -> bool:
    """Whether a file cannot be a bot by itself: prose, or what a course site adds to a download."""
    return is_prose(name) or bool(_RECORDS.fullmatch(as_meant(name)))


def as_meant(name: str) -> str:
    """A source file's name, without the `.txt` that an editor added."""
    return found[1] if (found := _SAVED_AS_TEXT.fullmatch(name)) else name


def student_in(name: str) -> str | None:
    """The student's own name, if a course site named a folder after them."""
    return name[: found.start()] if (found := _COURSE_MARK.search(name)) else None


def is_archive(name: str) -> bool:
    """Whether a file is named like an archive."""
    return bool(_ARCHIVE.fullmatch(name))


def decoded(name: bytes, legacy: str = "latin-1") -> str:
    """A file's name as text, composed the same way whichever system wrote it."""
    try:
        text = name.decode()
    except UnicodeDecodeError:
        text = name.decode(legacy)
    return unicodedata.normalize("NFC", text)


def on_disk(name: str) -> str:
    """A path as Python must spell it for its bytes to be UTF-8, whatever the locale."""
    return os.fsdecode(name.encode())


def name_of(path: Path) -> str:
    """The name of the bot at a path: a folder's name, or a file's less its extension. Always fit to print."""
    path = Path(os.path.abspath(path))
    return _printable(path.name if os.path.isdir(path) else _EXTENSION.sub("", as_meant(path.name)))


def submissions_in(folder: Path, warn: Callable[[str], object] = lambda _: None) -> dict[str, Path]:
    """The bots in a folder by name, without hidden files, litter and paperwork. Raises OSError.

    Things that would share a name keep their extensions, or get a number. A link that leads out of the folder is left
    out, since it may be a stranger's. `warn` is told of both, and of documents, which may have been meant as bots.
    """
    paths, documents = [], []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or is_litter(path.name) or (is_paperwork(path.name) and not os.path.isdir(path)):
            if _DOCUMENT.fullmatch(path.name) and not is_litter(path.name):
                documents.append(f"'{_printable(path.name)}'")
            continue
        if os.path.islink(path) and folder.resolve() not in Path(os.path.realpath(path)).parents:
            warn(f"'{_printable(path.name)}' is left out: it is a link that leads out of the folder. Copy it in.")
        else:
            paths.append(path)
    if documents:
        warn(f"ignored, since a document is not a bot: {join_words(documents, most=50)}.")
    names = {path: name_of(path) for path in paths}
    uses = Counter(name.casefold() for name in names.values())
    taken = {name for name, number in uses.items() if number == 1}
    for path, name in names.items():
        if uses[name.casefold()] > 1:
            names[path] = unused(_printable(path.name), taken)
            taken.add(names[path].casefold())
            warn(f"several things are named '{name}', so '{_printable(path.name)}' plays as '{names[path]}'.")
    return {name: path for path, name in names.items()}


def unused(name: str, taken: Container[str]) -> str:
    """The name, with a number after it if its case-folded form is taken."""
    candidate, number = name, 1
    while candidate.casefold() in taken:
        number += 1
        candidate = f"{name[: MAX_NAME - 8]} ({number})"
    return candidate


def _printable(name: str) -> str:
    return clip(one_line(decoded(os.fsencode(name))), MAX_NAME) or "unnamed"
