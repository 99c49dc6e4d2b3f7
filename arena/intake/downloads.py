"""Finding the bots in the paths given to `arena submit`. A path is one bot, or a download of a whole class's bots."""

import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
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
# A folder that has a file or a folder with one of these names is a single bot's project.
_SIGNS_OF_ONE_BOT = re.compile(
    r"(bot|main|run|index|__main__|cargo|go|package|pyproject|setup|pom)\.(?!zip|tar|tgz)\w+|makefile|src",
    re.IGNORECASE,
)
# A folder with one of these names is a part of a project, and never a bot by itself.
_PARTS_OF_ONE_BOT = re.compile(
    r"tests?|examples?|lib|bin|tools|scripts|build|node_modules|vendor|v?env|out|target|dist|docs", re.IGNORECASE
)


@dataclass(frozen=True)
class ReceiptOptions:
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
        undated = [bot for bot in bots if not bot.received and _is_from_moodle_or_git(bot)]
        is_whole_class = each or len(bots) > 1
        if self.received and undated and is_whole_class and not self.none_late:
            advice = (
                "Pass Moodle's grading worksheet in its place: --worksheet FILE --timezone ZONE."
                if student_in(undated[0].name)
                else "Take late work out, and submit it with a --received of its own."
            )
            raise UsageError(
                "These files do not say when they were handed in, so --received would count late work as on time. "
                f"{advice} If none of it came after that time, add --none-late."
            )
        return list(bots)


def _is_from_moodle_or_git(bot: Entry) -> bool:
    return bool(student_in(bot.name)) or (bot.path / ".git").exists()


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
    receipt_options: ReceiptOptions | None = None,
) -> list[Entry]:
    """Return the bots that the arguments of `arena submit` stand for. Downloads are unpacked in `scratch`.

    `name`, `each` and `to` are the options `--name`, `--each` and `--to`.
    """
    bots: list[Entry] = []
    for source in given:
        class_bots = None if name else bots_in(source.path, each, scratch, warn)
        if class_bots is None:
            bot_name = name or source.name
            bots.append(Entry(bot_name, source.path, hints=(student_in(bot_name) or bot_name,)))
        else:
            bots += class_bots
    if not bots:
        raise UsageError(f"There are no bots in {join_words(source.path.name for source in given)}.")
    if name and (each or len(bots) > 1):
        raise UsageError("--name is for one bot. Several are each named after their file or folder.")
    if receipt_options:
        bots = receipt_options.apply(bots, each)
    if roster:
        return _named_by_roster(bots, roster)
    name_counts = Counter(bot.name.casefold() for bot in bots)
    repeated = [folded_name for folded_name, uses in name_counts.items() if uses > 1]
    if repeated:
        raise UsageError(f"More than one bot is named {join_words(repeated)}. Rename one, or submit it with --name.")
    if name or not to.is_dir():
        return bots
    return _refuse_second_entrants(bots, names_in_place=set(submissions_in(to)))


def _refuse_second_entrants(bots: Sequence[Entry], names_in_place: set[str]) -> list[Entry]:
    """Return the bots, with a refusal on each whose student has a bot in place already under another name.

    Moodle numbers a student anew for each assignment, so last week's bot would play beside this week's.
    """
    other_names = sorted(names_in_place - {bot.name for bot in bots})
    earlier_by_student = {student_in(other): other for other in other_names if student_in(other)}
    checked = []
    for bot in bots:
        earlier = earlier_by_student.get(student_in(bot.name))
        if earlier and bot.name not in names_in_place:
            refusal = (
                f"It would be a second entrant beside '{earlier}'. Add a `roster` to the tournament file. "
                "Or submit it alone with --name: that name if they are one student, and a new one if not."
            )
            checked.append(replace(bot, refusal=refusal, is_owned=False))
        else:
            checked.append(bot)
    return checked


def _named_by_roster(bots: Sequence[Entry], roster: Roster) -> list[Entry]:
    """Return one bot for each entrant, named after that entrant. A bot that is nobody's is returned with a refusal."""
    refused = []
    by_entrant: defaultdict[str, list[Entry]] = defaultdict(list)
    for bot in bots:
        hints = bot.hints or (bot.name,)
        try:
            entrant = roster.bot_of(*hints)
        except ValueError as error:
            refusal = f"{error} To say whose it is, submit it alone with --name ID."
            refused.append(replace(bot, refusal=refusal, is_owned=False))
        else:
            by_entrant[entrant].append(bot)
    named = [replace(_choose_one(candidates, entrant), name=entrant) for entrant, candidates in by_entrant.items()]
    return refused + named


def _choose_one(bots: Sequence[Entry], entrant: str) -> Entry:
    """Choose among an entrant's bots. If they differ and none can be taken as the latest, the choice has a refusal."""
    if len(bots) == 1:
        return bots[0]
    # In Moodle a team has one submission. If its members each have their own, the roster may be wrong.
    if all(bot.received and not student_in(bot.name) for bot in bots):
        return max(bots, key=lambda bot: bot.received or times.now())
    if len({_hash_or_path(bot) for bot in bots}) == 1:  # each member of a team may hand in the same files
        return bots[0]
    refusal = (
        f"{join_words(bot.name for bot in bots)} differ, but are all {entrant}'s. Submit one of them. "
        "If they are not a team's, correct the roster's column of teams or groups."
    )
    return replace(bots[0], refusal=refusal)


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
    refusals: dict[Path, str] = {}
    if not path.is_dir():
        try:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            refusals = _unpack(path, folder)
            folder = _unwrapped(folder)
        except BotError as error:
            if each:
                raise UsageError(f"{path} cannot be opened as a class's download. {error}") from None
            return None
    members = submissions_in(folder)
    if each or is_course_download(folder, members) or _are_several_archived_bots(members):
        bots = entries_in(folder, submissions_in(folder, warn), scratch, warn)  # listed again, now with warnings
        if not each:
            warn(f"{path.name} is taken as {count(len(bots), 'bot')}. If it is one, pass --name NAME.")
        return [replace(bot, refusal=refusals.get(bot.path)) for bot in bots]
    _check_is_one_bot(path, members)
    return None


def _are_several_archived_bots(members: Mapping[str, Path]) -> bool:
    return len(members) > 1 and all(_is_archived_bot(member) for member in members.values())


def _check_is_one_bot(path: Path, members: Mapping[str, Path]) -> None:
    """Raise UsageError if several of a path's members could each play, and nothing marks the path as one bot."""
    if any(_SIGNS_OF_ONE_BOT.fullmatch(member.name) for member in members.values()):
        return
    playable = [name for name, member in members.items() if _could_play(member)]
    if len(playable) > 1:
        raise UsageError(
            f"{path.name} seems to hold several bots: {join_words(playable, most=4)}. "
            "If it is one bot, pass --name NAME. If it is several, pass --each."
        )


def _unpack(archive: Path, folder: Path) -> dict[Path, str]:
    """Unpack an archive into a folder. Return the refusal of each member that could not be unpacked, by its path."""
    [data] = read_files(list_path(archive, ())).values()
    with suppress(BotError):  # a whole class's work may be over the limits for one bot
        _write(folder, read_files(list_archive(data)))
        return {}
    return _unpack_each_member(data, folder)


def _unpack_each_member(data: bytes, folder: Path) -> dict[Path, str]:
    """Unpack an archive, holding each member alone to the limits for one bot. Return the refusals, by path.

    A member is a file or a folder just below the folders that wrap everything. A refused one becomes an empty folder.
    """
    listing = [(parts, entry) for parts, entry in list_archive(data) if not any(map(is_junk, parts))]
    parents = ["/".join(parts[:-1]) for parts, _ in listing if not is_document_or_data(parts[-1])]
    wrapping_folders = PurePosixPath(os.path.commonpath(parents or [""])).parts
    member_depth = len(wrapping_folders) + 1
    entries_by_member = defaultdict(list)
    for parts, entry in listing:
        entries_by_member[parts[:member_depth]].append((parts, entry))

    refusals = {}
    bytes_written = 0
    for member, entries in entries_by_member.items():
        try:
            bytes_written += _write(folder, read_files(entries))
        except BotError as error:
            check_path(member)
            placeholder = folder.joinpath(*member)
            placeholder.mkdir(parents=True, exist_ok=True)
            refusals[placeholder] = str(error)
        if bytes_written > _MAX_CLASS_BYTES:
            raise BotError(
                f"It is over {_MAX_CLASS_BYTES >> 30} GiB unpacked. Unpack it yourself, and submit the folder."
            )
    return refusals


def _write(folder: Path, files: Files) -> int:
    """Write files into a folder, and return their total size in bytes."""
    for name, data in files.items():
        path = folder / on_disk(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return sum(len(data) for data in files.values())


def _unwrapped(folder: Path) -> Path:
    """Step into an archive's wrapping folders, but not into the folder of a class's only student."""
    while True:
        members = list(submissions_in(folder).values())
        if len(members) != 1 or not members[0].is_dir():
            return folder
        [subfolder] = members
        inside = list(submissions_in(subfolder).values())
        holds_one_file = len(inside) == 1 and inside[0].is_file()
        if student_in(subfolder.name) or holds_one_file:
            return folder
        folder = subfolder


def _is_archived_bot(path: Path) -> bool:
    """Whether a path is an archive, or a folder that has archives and otherwise only documents and data."""
    if not path.is_dir():
        return is_archive(path.name)
    names = [name for name in os.listdir(path) if not is_document_or_data(name)]
    return bool(names) and all(is_archive(name) for name in names)


def _could_play(path: Path) -> bool:
    """Whether a path is an archive, or has a program that reads the protocol's `legal` from its input."""
    if _is_archived_bot(path):
        return True
    if _PARTS_OF_ONE_BOT.fullmatch(path.name):
        return False
    sources = sources_in(path).values() if path.is_dir() else [Source(path.parent, PurePosixPath(path.name))]
    programs = (source for source in sources if (source.folder / source.path).is_file() and source.can_start)
    return any(source.is_like_a_bot for source in programs)
