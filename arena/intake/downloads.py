"""Finding the bots in the paths given to `arena submit`. A path is one bot, or a download of a whole class's bots."""

import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from arena import times
from arena.bots import submissions_in
from arena.bots.archives import list_archive
from arena.bots.listing import Files, check_path, list_path, read_files
from arena.bots.names import is_archive, is_document_or_data, is_junk, on_disk, student_in
from arena.bots.snapshots import hash_of
from arena.errors import BotError, UsageError
from arena.intake.course_sites import Entry, entries_in, is_course_download
from arena.intake.worksheet import Worksheet
from arena.languages.sources import Source, sources_in
from arena.model.bot import BotSource
from arena.text import count, join_words
from arena.tournament.file.finder import absolute
from arena.tournament.file.roster import Roster

_MAX_CLASS_BYTES = 2**31
_SIGNS_OF_ONE_BOT = re.compile(
    r"(bot|main|run|index|__main__|cargo|go|package|pyproject|setup|pom)\.(?!zip|tar|tgz)\w+|makefile|src",
    re.IGNORECASE,
)
_PARTS_OF_ONE_BOT = re.compile(
    r"tests?|examples?|lib|bin|tools|scripts|build|node_modules|vendor|v?env|out|target|dist|docs", re.IGNORECASE
)


@dataclass(frozen=True)
class Dating:
    """What the organiser says of when the work came."""

    received: datetime | None = None
    none_late: bool = False
    worksheet: Worksheet | None = None

    def apply(self, bots: Sequence[Entry], each: bool) -> list[Entry]:
        """Give the bots the worksheet's times. Raises UsageError if `received` could pass late work off as on time."""
        if self.worksheet:
            if not any(student_in(bot.name) for bot in bots):
                raise UsageError(
                    "--worksheet is for a download from Moodle, and none of these bots is named as in one."
                )
            bots = [self.worksheet.date(bot) if student_in(bot.name) else bot for bot in bots]
        unknown = [bot for bot in bots if not bot.received and (student_in(bot.name) or (bot.path / ".git").exists())]
        if self.received and unknown and (each or len(bots) > 1) and not self.none_late:
            advice = (
                "Pass Moodle's grading worksheet in its place: --worksheet FILE --timezone ZONE."
                if student_in(unknown[0].name)
                else "Take late work out, and submit it with a --received of its own."
            )
            raise UsageError(
                "These files do not say when they were handed in, so --received would count late work as on time. "
                f"{advice} If none of it came after that time, add --none-late."
            )
        return list(bots)


def refuse_folder_inside(given: Sequence[BotSource], to: Path) -> None:
    """Raise UsageError if the submissions folder would be a part of one of the bots."""
    for source in given:
        if source.path in absolute(to).parents:
            raise UsageError(
                f"{to} would lie inside {source.path.name} itself. Run this from the contest's folder, "
                "or pass --to DIR. To try a bot without submitting it, use `arena check`."
            )


def bots_to_submit(
    given: Sequence[BotSource],
    name: str | None,
    each: bool,
    to: Path,
    scratch: Path,
    warn: Callable[[str], object],
    roster: Roster | None = None,
    dating: Dating | None = None,
) -> list[Entry]:
    """Return the bots that the arguments of `arena submit` stand for. Downloads are unpacked in `scratch`."""
    found: list[Entry] = []
    for source in given:
        members = None if name else bots_in(source.path, each, scratch, warn)
        own = name or source.name
        found += [Entry(own, source.path, (student_in(own) or own,))] if members is None else members
    if not found:
        raise UsageError(f"There are no bots in {join_words(source.path.name for source in given)}.")
    if name and (each or len(found) > 1):
        raise UsageError("--name is for one bot. Several are each named after their file or folder.")
    if dating:
        found = dating.apply(found, each)
    if roster:
        return _by_roster(found, roster)
    if twice := [text for text, uses in Counter(bot.name.casefold() for bot in found).items() if uses > 1]:
        raise UsageError(f"More than one bot is named {join_words(twice)}. Rename one, or submit it with --name.")
    return found if name or not to.is_dir() else _refuse_second_entrants(found, set(submissions_in(to)))


def _refuse_second_entrants(bots: Sequence[Entry], present: set[str]) -> list[Entry]:
    """Moodle numbers a student anew for each assignment, so last week's bot would play beside this one."""
    earlier = {student_in(other): other for other in sorted(present - {bot.name for bot in bots}) if student_in(other)}
    checked = []
    for bot in bots:
        if bot.name not in present and (other := earlier.get(student_in(bot.name))):
            refusal = (
                f"It would be a second entrant beside '{other}'. Add a `roster` to the tournament file. "
                "Or submit it alone with --name: that name if they are one student, and a new one if not."
            )
            checked.append(replace(bot, refusal=refusal, is_owned=False))
        else:
            checked.append(bot)
    return checked


def _by_roster(bots: Sequence[Entry], roster: Roster) -> list[Entry]:
    """Name each bot after its entrant. One that is nobody's is refused, and so are two for one entrant."""
    refused = []
    by_entrant = defaultdict[str, list[Entry]](list)
    for bot in bots:
        try:
            by_entrant[roster.bot_of(*bot.hints or [bot.name])].append(bot)
        except ValueError as error:
            refusal = f"{error} To say whose it is, submit it alone with --name ID."
            refused.append(replace(bot, refusal=refusal, is_owned=False))
    for entrant, own in by_entrant.items():
        # In Moodle a team has one submission. If its members each have their own, the roster may be wrong.
        if len(own) > 1 and all(bot.received and not student_in(bot.name) for bot in own):
            by_entrant[entrant] = [max(own, key=lambda bot: bot.received or times.now())]
        elif len(own) > 1 and len(set(map(_hash_or_path, own))) > 1:  # each member of a team may hand in the same files
            reason = (
                f"{join_words(bot.name for bot in own)} differ, but are all {entrant}'s. Submit one of them. "
                "If they are not a team's, correct the roster's column of teams or groups."
            )
            by_entrant[entrant] = [replace(own[0], refusal=reason)]
    return refused + [replace(own[0], name=entrant) for entrant, own in by_entrant.items()]


def _hash_or_path(bot: Entry) -> str | Path:
    with suppress(BotError):
        return hash_of(bot.path)
    return bot.path


def bots_in(path: Path, each: bool, scratch: Path, warn: Callable[[str], object]) -> list[Entry] | None:
    """Return the bots in a class's download, which is a folder or an archive. None if the path is one bot.

    Without `each`, a path is a download only if a course site laid it out, or if it holds nothing but archives.
    Raises UsageError if it could be either.
    """
    if student_in(path.name) and not each:
        return None
    folder = path
    refusals = dict[Path, str]()
    if not path.is_dir():
        try:
            _unpack(path, folder := Path(tempfile.mkdtemp(dir=scratch)), refusals)
            folder = _unwrapped(folder)
        except BotError as error:
            if each:
                raise UsageError(f"{path} cannot be opened as a class's download. {error}") from None
            return None
    found = submissions_in(folder)
    if each or is_course_download(folder, found) or (len(found) > 1 and all(map(_is_archived_bot, found.values()))):
        bots = entries_in(folder, submissions_in(folder, warn), scratch, warn)
        if not each:
            warn(f"{path.name} is taken as {count(len(bots), 'bot')}. If it is one, pass --name NAME.")
        return [replace(bot, refusal=refusals.get(bot.path)) for bot in bots]
    if not any(_SIGNS_OF_ONE_BOT.fullmatch(member.name) for member in found.values()):
        several = [name for name, member in found.items() if _could_play(member)]
        if len(several) > 1:
            raise UsageError(
                f"{path.name} seems to hold several bots: {join_words(several, most=4)}. "
                "If it is one bot, pass --name NAME. If it is several, pass --each."
            )
    return None


def _unpack(archive: Path, folder: Path, refusals: dict[Path, str]) -> None:
    """Unpack an archive. If it is over one bot's limits, each part of it is held to them alone, or gets a refusal."""
    [data] = read_files(list_path(archive, ())).values()
    try:
        _write(folder, read_files(list_archive(data)))
        return
    except BotError:
        listing = [(parts, entry) for parts, entry in list_archive(data) if not any(map(is_junk, parts))]
    folders = ["/".join(parts[:-1]) for parts, _ in listing if not is_document_or_data(parts[-1])]
    depth = len(PurePosixPath(os.path.commonpath(folders or [""])).parts)  # of the wrapping folders
    members = defaultdict(list)
    for parts, entry in listing:
        members[parts[: depth + 1]].append((parts, entry))
    written = 0
    for member, entries in members.items():
        try:
            written += _write(folder, read_files(entries))
        except BotError as error:
            check_path(member)
            folder.joinpath(*member).mkdir(parents=True, exist_ok=True)
            refusals[folder.joinpath(*member)] = str(error)
        if written > _MAX_CLASS_BYTES:
            raise BotError(
                f"It is over {_MAX_CLASS_BYTES >> 30} GiB unpacked. Unpack it yourself, and submit the folder."
            )


def _write(folder: Path, files: Files) -> int:
    for name, data in files.items():
        (folder / on_disk(name)).parent.mkdir(parents=True, exist_ok=True)
        (folder / on_disk(name)).write_bytes(data)
    return sum(map(len, files.values()))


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
    return any(source.is_like_a_bot for source in programs)
