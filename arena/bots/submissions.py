"""The submissions folder: its bots, its history of replaced files, and its lock."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena.bots.names import is_document_or_data, is_junk, name_of, printable, unused
from arena.system import locked_folder
from arena.text import join_words

HISTORY = ".history"
INCOMING = ".incoming"  # where a bot waits while the version that it replaces is moved away

_MOODLE_TEXT = re.compile(r"_assignsubmission_(onlinetext|comments)")  # typed into the course site, so not a bot
_MISTAKEN_FOR_BOT = re.compile(r"(?!readme|licen[cs]e|.*receipt).*\.(pdf|docx?|odt|rtf)", re.IGNORECASE)


def failing_input_file(submissions: Path, name: str, digest: str) -> Path:
    """Return the file that keeps the lines which a refused version was sent in the game that it failed."""
    return submissions / HISTORY / name / f"input {digest[:16]}.jsonl"


def replaced_files(path: Path, name: str) -> list[Path]:
    """Return the folder or file of each earlier version of the bot at `path`, from the submissions' history."""
    submissions = path.parents[1] if path.parent.name == INCOMING else path.parent
    try:
        version_folders = sorted((submissions / HISTORY / name).iterdir())
    except (OSError, ValueError):
        return []
    replaced = []
    for folder in version_folders:
        contents = sorted(folder.iterdir()) if folder.is_dir() else []
        if contents:
            replaced.append(contents[0])
    return replaced


def submissions_in(folder: Path, warn: Callable[[str], object] = lambda _: None) -> dict[str, Path]:
    """Return the bots in a folder by name, leaving out hidden files, junk, documents and data. Raises OSError.

    Bots that would share a name keep their extensions, or get a number. A link that leads out of the folder is left
    out, since an entrant may have made it. `warn` is told of both, and of documents that may have been meant as bots.
    """
    paths = []
    documents = []
    for path in sorted(folder.iterdir()):
        if not _may_be_a_bot(path):
            if _MISTAKEN_FOR_BOT.fullmatch(path.name) and not is_junk(path.name):
                documents.append(f"'{printable(path.name)}'")
        elif os.path.islink(path) and folder.resolve() not in Path(os.path.realpath(path)).parents:
            warn(f"'{printable(path.name)}' is left out: it is a link that leads out of the folder. Copy it in.")
        else:
            paths.append(path)
    if documents:
        warn(f"ignored, since a document is not a bot: {join_words(documents, most=50)}.")
    # If `arena submit` was killed after it moved a bot's old version away, the new one is still waiting.
    present = {name_of(path).casefold() for path in paths}
    paths += [path for path in sorted(folder.glob(f"{INCOMING}/*")) if name_of(path).casefold() not in present]
    return _by_unique_name(paths, warn)


def _may_be_a_bot(path: Path) -> bool:
    if path.name.startswith(".") or is_junk(path.name) or _MOODLE_TEXT.search(path.name):
        return False
    return not is_document_or_data(path.name) or os.path.isdir(path)


def _by_unique_name(paths: list[Path], warn: Callable[[str], object]) -> dict[str, Path]:
    """Return the paths by their bots' names. Bots that would share a name are renamed, each with a warning."""
    names = {path: name_of(path) for path in paths}
    uses = Counter(name.casefold() for name in names.values())
    taken = {name for name, number in uses.items() if number == 1}
    for path, name in names.items():
        if uses[name.casefold()] > 1:
            names[path] = unused(printable(path.name), taken)
            taken.add(names[path].casefold())
            warn(f"several submissions are named '{name}', so '{printable(path.name)}' plays as '{names[path]}'.")
    return {name: path for path, name in names.items()}


@contextmanager
def locked(folder: Path | None, writing: bool = False) -> Iterator[None]:
    """Lock a folder during the block: alone if `writing`, or else together with other readers. None locks nothing.

    This keeps a reader from seeing half of a hand-in, such as its files in place without its verdict.
    """
    with ExitStack() as stack:
        if folder:
            if writing:
                folder.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # a network file system may not lock a folder, and a reader may find none
                stack.enter_context(locked_folder(folder, is_shared=not writing))
        yield
