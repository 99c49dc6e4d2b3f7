"""Receiving hand-ins on a server, within the quotas, and the order in which they are checked."""

import secrets
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from arena import times
from arena.bots.listing import MAX_NAME_BYTES
from arena.bots.names import on_disk
from arena.bots.shared_files import share_files
from arena.files import sync_tree
from arena.intake.checking import hash_as_it_came
from arena.model.bot import Bot
from arena.model.entrant import HandIn, Via
from arena.server.budgets import check_disk
from arena.server.options import UPLOADS
from arena.server.refusals import RefusalError, too_large
from arena.store import Store
from arena.system import sync
from arena.text import count, join_words, one_line
from arena.times import show_time
from arena.tournament.clock_jumps import clock_jump
from arena.tournament.file import Contest
from arena.tournament.versions import note_disk_use

DAY = timedelta(days=1)
WITHDRAWN = "It was withdrawn before it was checked."
TOO_LATE_TO_WITHDRAW = "It is too late to withdraw this, since its check has begun."

_QUOTA_WORDS = {"uploaded": "upload", "returned": "go back"}


def add_upload(
    store: Store, contest: Contest, entrant: str, files: "Sequence[UploadedFile[bytes]]", received: datetime
) -> HandIn:
    """Queue an upload: one file or archive, or the files of one folder. When this returns, it is safe on disk."""
    size = checked_size(contest, files)
    _check_allowed(store, contest, entrant, "uploaded")
    check_disk(store.folder, sum(each.disk_bytes for each in store.hand_ins.of(entrant)), size)
    folder = Path(UPLOADS, secrets.token_hex(12))
    try:
        write_files(store.folder / folder, files)
        title = join_words((one_line(file.name or "") for file in files), most=3)
        digest = hash_as_it_came(store.folder / folder)
        hand_in = HandIn(Bot(entrant, ""), received, "queued", "uploaded", upload_hash=digest, disk_bytes=size)
        return _add(store, contest, hand_in, folder, title)
    except BaseException:
        shutil.rmtree(store.folder / folder, ignore_errors=True)
        raise


def checked_size(contest: Contest, files: "Sequence[UploadedFile[bytes]]") -> int:
    """The bytes in a bot's files, unless they cannot be taken."""
    names = [file.name or "" for file in files]
    if not files:
        raise RefusalError("No file arrived, or it was cut off. Send the bot as the multipart field `file`.")
    size = sum(file.size or 0 for file in files)
    if size > contest.server.max_upload_mb << 20:
        raise RefusalError(too_large(contest.server.max_upload_mb), 413)
    if len(set(names)) < len(names) or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise RefusalError("Two files have the same name, or a name is too long. Upload a zip of the bot's folder.")
    return size


def go_back(store: Store, contest: Contest, version: HandIn, folder: Path, received: datetime) -> HandIn:
    """Queue the files of an earlier version, which are in this `folder` of the results, as a new hand-in."""
    hand_in = HandIn(Bot(version.name, version.bot.hash), received, "queued", "returned")
    return _add(store, contest, hand_in, folder, f"version {version.number}")


def _add(store: Store, contest: Contest, hand_in: HandIn, folder: Path, title: str) -> HandIn:
    with store.transaction():
        _check_allowed(store, contest, hand_in.name, hand_in.via)
        upload_id = store.hand_ins.next_upload_id()
        queued = replace(hand_in, folder=str(folder), title=title, upload_id=upload_id, doubt=clock_jump(store))
        return store.hand_ins.add(queued)


def withdraw(store: Store, hand_in: HandIn) -> None:
    """Take a hand-in out of the queue, unless its check has begun."""
    with store.transaction():
        if not any(each.id == hand_in.id and each.verdict == "queued" for each in store.hand_ins.waiting()):
            raise RefusalError(TOO_LATE_TO_WITHDRAW, 409)
        store.hand_ins.update(hand_in, verdict="withdrawn", summary=WITHDRAWN, retry_at=None)
        store.facts.requests.add_one()  # a deadline may have been waiting for it
    discard_files(store, hand_in)


def discard_files(store: Store, hand_in: HandIn) -> None:
    """Delete an upload that uses no quota. Otherwise any number of them could be sent, and fill the disk."""
    if hand_in.via == "uploaded":
        shutil.rmtree(store.folder / hand_in.folder, ignore_errors=True)
        store.hand_ins.update(hand_in, disk_bytes=0)


def keep_files(store: Store, hand_in: HandIn) -> None:
    """Store a checked upload's large files once, and count the rest against its entrant."""
    if hand_in.via == "uploaded":
        share_files(store.folder / hand_in.folder, store.folder)
    note_disk_use(store, hand_in)


# Quotas


def uploads_left(store: Store, contest: Contest, entrant: str) -> int:
    """How many more uploads the entrant may make just now."""
    return max(0, contest.server.submissions_per_day - len(_counted_today(store, entrant, "uploaded")))


def check_entered(contest: Contest, entrant: str) -> None:
    """Refuse an entrant whose bot could not play."""
    if entrant in contest.listed:
        raise RefusalError(f"'{entrant}' is listed in the tournament file, so only the organiser can change it.", 403)
    if contest.roster and entrant not in contest.roster.labels:
        raise RefusalError(f"'{entrant}' is not on the roster, so it cannot play. Tell the organiser.", 403)


def _check_quota(contest: Contest, counted: Sequence[datetime], act: str) -> None:
    """Refuse an act that has been done as often as is allowed. `counted` has its times in the last 24 hours."""
    quota = contest.server.submissions_per_day
    if len(counted) >= quota:
        again = (sorted(counted)[-quota] + DAY + timedelta(minutes=1)).replace(second=0, microsecond=0)
        raise RefusalError(
            f"You may {act} {count(quota, 'time')} in 24 hours. Try again at "
            f"{show_time(again.astimezone())}. Meanwhile, `arena check` tries a bot on your own machine.",
            429,
            {"Retry-After": str(int((again - times.now()).total_seconds()))},
        )


def _check_allowed(store: Store, contest: Contest, entrant: str, via: Via) -> None:
    check_entered(contest, entrant)
    _check_quota(contest, _counted_today(store, entrant, via), _QUOTA_WORDS[via])


def _counted_today(store: Store, entrant: str, via: Via) -> list[datetime]:
    """A hand-in that was withdrawn, or that repeats the latest version, had no check and so does not count."""
    since = times.now() - DAY
    counted = (each for each in store.hand_ins.of(entrant) if each.via == via and (each.number or each.is_waiting))
    return [each.received for each in counted if each.received and each.received > since]


# The queue


def in_turn(store: Store) -> list[HandIn]:
    """The waiting hand-ins in the order of their checks. Entrants take turns."""
    last_checks = store.hand_ins.last_checks()
    earlier = Counter[str]()
    turns = {}
    for each in store.hand_ins.waiting():
        waits_since = max(filter(None, [last_checks.get(each.name), each.received]))
        turns[each] = each.verdict != "checking", earlier[each.name], waits_since
        earlier[each.name] += 1
    return sorted(turns, key=turns.__getitem__)


def progress_of(store: Store, hand_in: HandIn) -> str:
    """A sentence on how far a hand-in is, or on what its check found."""
    if hand_in.verdict != "queued" or hand_in.retry_at:
        return hand_in.summary
    ahead = next((place for place, each in enumerate(in_turn(store)) if each.id == hand_in.id), 0)
    return f"It is waiting behind {count(ahead, 'other')}." if ahead else "It is next."


def identical_uploads(store: Store) -> list[list[str]]:
    """Each group of entrants who have had the same files accepted, in the order of their first such upload."""
    groups = defaultdict[str, dict[str, None]](dict)
    for each in store.hand_ins.after(0):
        if each.via == "uploaded" and each.verdict == "accepted":
            groups[each.bot.hash][each.name] = None
    return [list(names) for names in groups.values() if len(names) > 1]


def write_files(folder: Path, files: "Sequence[UploadedFile[bytes]]") -> None:
    """Write uploaded files in a new folder. When this returns, they are safe on disk."""
    folder.mkdir(parents=True)
    for upload in files:
        with open(folder / on_disk(upload.name or ""), "xb") as file:
            file.writelines(upload.chunks())
    sync_tree(folder)
    sync(folder.parent)
