"""File names: telling junk, documents and archives from a bot's code, and naming a bot after its path."""

import os
import re
import unicodedata
from collections.abc import Container
from pathlib import Path

from arena.text import clip, one_line

MAX_NAME = 100

_JUNK = re.compile(
    r"""\.(git|hg|svn|bzr|jj|idea|vscode|vs|cache|gradle|tox|nox|venv|hypothesis|ipynb_checkpoints|\w+_cache)
    | __pycache__ | __MACOSX | \.DS_Store | \._.* | Icon\r | Thumbs\.db | desktop\.ini | .*:Zone\.Identifier
    | .*~ | \..*\.sw[op] | \.\#.* | \#.*\# | ~\$.*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_CACHE_FILES = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_DOCUMENT = re.compile(
    r"\..*|.*\.(md|pdf|html?|docx?|odt|rtf)|readme|licen[cs]e|receipt|(readme|licen[cs]e|.*receipt).*\.txt",
    re.IGNORECASE,
)
_DATA = re.compile(r".*\.(txt|csv|tsv|xlsx?|json|xml|log|png|jpe?g)", re.IGNORECASE)
_ARCHIVE = re.compile(r".*\.(zip|tar|tgz|tbz2?|txz|tar\.\w+|rar|7z)", re.IGNORECASE | re.DOTALL)
# Notepad adds .txt unasked.
_SAVED_AS_TEXT = re.compile(r"(.+\.(py|js|ts|java|kt|cs|c|cpp|rs|go|sh))\.txt", re.IGNORECASE)
_MOODLE_SUFFIX = re.compile(r"(?<=.)_\d+_assignsubmission_file_?$")
_EXTENSION = re.compile(r"(?<!^)\.(tar\.\w+|7z|[a-z][\w+]{0,5})$", re.IGNORECASE)


def is_junk(name: str) -> bool:
    """Whether a file or folder was left by an editor, a tool or an operating system."""
    return bool(_JUNK.fullmatch(name))


def is_cache(names: Container[str]) -> bool:
    """Whether a folder that holds these names is a virtual environment or a cache, such as cargo's `target`."""
    return any(mark in names for mark in _CACHE_FILES)


def is_document(name: str) -> bool:
    """Whether a file is hidden or written for people, so that no bot needs it."""
    return bool(_DOCUMENT.fullmatch(name))


def is_document_or_data(name: str) -> bool:
    """Whether a file cannot be a bot by itself: a document, or data such as a course site adds to a download."""
    return is_document(name) or bool(_DATA.fullmatch(without_txt(name)))


def without_txt(name: str) -> str:
    """Return a file's name without the `.txt` that an editor added to a source file."""
    match = _SAVED_AS_TEXT.fullmatch(name)
    return match[1] if match else name


def student_in(name: str) -> str | None:
    """Return the student's name from the name of a Moodle submission folder, or None for any other name."""
    suffix = _MOODLE_SUFFIX.search(name)
    return name[: suffix.start()] if suffix else None


def is_archive(name: str) -> bool:
    """Whether a file is named like an archive."""
    return bool(_ARCHIVE.fullmatch(name))


def decoded(name: bytes, legacy: str = "latin-1") -> str:
    """Decode a file's name as UTF-8, or else in the `legacy` encoding, and compose it to NFC.

    Bots' hashes depend on the result.
    """
    try:
        text = name.decode()
    except UnicodeDecodeError:
        text = name.decode(legacy)
    return unicodedata.normalize("NFC", text)


def on_disk(name: str) -> str:
    """Spell a path so that Python writes it to disk as UTF-8, whatever the locale."""
    return os.fsdecode(name.encode())


def name_of(path: Path) -> str:
    """Name the bot at a path after its folder, or after its file without the extension. The name is safe to print."""
    path = Path(os.path.abspath(path))
    if os.path.isdir(path):
        return printable(path.name)
    return printable(_EXTENSION.sub("", without_txt(path.name)))


def unused(name: str, taken: Container[str]) -> str:
    """Return `name`, or else the first of `name (2)`, `name (3)` and so on whose case-folded form is not `taken`."""
    candidate = name
    number = 1
    while candidate.casefold() in taken:
        number += 1
        candidate = f"{name[: MAX_NAME - 8]} ({number})"
    return candidate


def printable(name: str) -> str:
    """Return a file's name on one line, with control characters escaped, and short enough to name a bot."""
    return clip(one_line(decoded(os.fsencode(name))), MAX_NAME) or "unnamed"
