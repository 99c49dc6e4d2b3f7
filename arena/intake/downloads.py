"""Finding the bots in the paths given to `arena submit`. A path is one bot, or a download of a whole class's bots."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from arena.bots import submissions_in
from arena.bots.archives import list_archive
from arena.bots.listing import list_path, read_files
from arena.bots.names import is_archive, is_document_or_data, student_in
from arena.bots.sources import Source, sources_in
from arena.errors import BotError, UsageError
from arena.model.bot import BotSource
from arena.text import count, join_words
from arena.tournament.file.paths import absolute

_SIGNS_OF_ONE_BOT = re.compile(
    r"(bot|main|run|index|__main__|cargo|go|package|pyproject|setup|pom)\.(?!zip|tar|tgz)\w+|makefile|src",
    re.IGNORECASE,
)
_PARTS_OF_ONE_BOT = re.compile(
    r"tests?|examples?|lib|bin|tools|scripts|build|node_modules|vendor|v?env|out|target|dist|docs", re.IGNORECASE
)
_READS_STDIN = re.compile(r"stdin|\binput\(|System\.in|\bcin\b|\bread -r", re.IGNORECASE)


def bots_to_submit(
    given: Sequence[BotSource], name: str | None, each: bool, to: Path, scratch: Path, warn: Callable[[str], object]
) -> list[BotSource]:
    """Return the bots that the arguments of `arena submit` stand for. Downloads are unpacked in `scratch`."""
    found: list[BotSource] = []
    for source in given:
        if source.path in absolute(to).parents:
            raise UsageError(
                f"{to} would lie inside {source.path.name} itself. Run this from the contest's folder, "
                "or pass --to DIR. To try a bot without submitting it, use `arena check`."
            )
        members = None if name else bots_in(source.path, each, scratch, warn)
        found += [BotSource(name or source.name, source.path)] if members is None else members
    if not found:
        raise UsageError(f"There are no bots in {join_words(source.path.name for source in given)}.")
    if name and (each or len(found) > 1):
        raise UsageError("--name is for one bot. Several are each named after their file or folder.")
    if twice := [text for text, uses in Counter(source.name.casefold() for source in found).items() if uses > 1]:
        raise UsageError(f"More than one bot is named {join_words(twice)}. Rename one, or submit it with --name.")
    return found


def bots_in(path: Path, each: bool, scratch: Path, warn: Callable[[str], object]) -> list[BotSource] | None:
    """Return the bots in a class's download, which is a folder or an archive. None if the path is one bot.

    Without `each`, a path is a download only if it holds several archives, each of which may be in its own folder.
    Raises UsageError if it could be either.
    """
    if student_in(path.name) and not each:
        return None
    folder = path
    if not path.is_dir():
        try:
            folder = _unwrapped(_unpacked(path, Path(tempfile.mkdtemp(dir=scratch))))
        except BotError as error:
            if each:
                raise UsageError(f"{path} cannot be opened as a class's download. {error}") from None
            return None
    found = submissions_in(folder)
    if each or (len(found) > 1 and all(map(_is_archived_bot, found.values()))):
        if not each:
            warn(f"{path.name} is taken as {count(len(found), 'bot')}. If it is one, pass --name NAME.")
        return [BotSource(name, member) for name, member in submissions_in(folder, warn).items()]
    if not any(_SIGNS_OF_ONE_BOT.fullmatch(member.name) for member in found.values()):
        several = [name for name, member in found.items() if _could_play(member)]
        if len(several) > 1:
            raise UsageError(
                f"{path.name} seems to hold several bots: {join_words(several, most=4)}. "
                "If it is one bot, pass --name NAME. If it is several, pass --each."
            )
    return None


def _unpacked(archive: Path, folder: Path) -> Path:
    [data] = read_files(list_path(archive, ())).values()
    for name, member in read_files(list_archive(data)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(member)
    return folder


def _unwrapped(folder: Path) -> Path:
    """Step into an archive's wrapping folders, but not into that of a class's only student."""
    while len(found := list(submissions_in(folder).values())) == 1 and found[0].is_dir():
        inside = list(submissions_in(found[0]).values())
        if student_in(found[0].name) or (len(inside) == 1 and inside[0].is_file()):
            break
        folder = found[0]
    return folder


def _is_archived_bot(path: Path) -> bool:
    names = [name for name in os.listdir(path) if not is_document_or_data(name)] if path.is_dir() else [path.name]
    return bool(names) and all(map(is_archive, names))


def _could_play(path: Path) -> bool:
    """Whether a path is an archive, or has a program that reads the protocol's `legal` from its input."""
    if _is_archived_bot(path):
        return True
    if _PARTS_OF_ONE_BOT.fullmatch(path.name):
        return False
    sources = sources_in(path).values() if path.is_dir() else [Source(path.parent, PurePosixPath(path.name))]
    programs = (source for source in sources if (source.folder / source.path).is_file() and source.can_start)
    return any("legal" in source.text and _READS_STDIN.search(source.text) for source in programs)
