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
from arena.files import sync_tree
from arena.intake.checking import hash_as_it_came
from arena.intake.upload_files import discard_files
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

DAY = timedelta(days=1)
WITHDRAWN = "It was withdrawn before it was checked."
TOO_LATE_TO_WITHDRAW = "It is too late to withdraw this, since its check has begun."

_VERBS_BY_VIA = {"uploaded": "upload", "returned": "go back"}


def add_upload(
    store: Store, contest: Contest, entrant: str, files: "Sequence[UploadedFile[bytes]]", received: datetime
) -> HandIn:
    """Queue an upload: one file or archive, or the files of one folder. When this returns, it is safe on disk."""
    size = checked_size(contest, files)
    _check_allowed(store, contest, entrant, "uploaded")
    held_bytes = sum(earlier.disk_bytes for earlier in store.hand_ins.of(entrant))
    check_disk(store.folder, held_bytes, size)
    folder = Path(UPLOADS, secrets.token_hex(12))
    try:
        write_files(store.folder / folder, files)
        title = join_words((one_line(file.name or "") for file in files), most=3)
        digest = hash_as_it_came(store.folder / folder)
        hand_in = HandIn(Bot(entrant, ""), received, "queued", "uploaded", upload_hash=digest, disk_bytes=size)
        return _add_to_queue(store, contest, hand_in, folder, title)
    except BaseException:
        shutil.rmtree(store.folder / folder, ignore_errors=True)
        raise


def checked_size(contest: Contest, files: "Sequence[UploadedFile[bytes]]") -> int:
    """The total bytes of uploaded files. Refuses them if there are none, they are too large, or a name is unusable."""
    names = [file.name or "" for file in files]
    if not files:
        raise RefusalError("No file arrived, or it was cut off. Send the bot as the multipart field `file`.")
    size = sum(file.size or 0 for file in files)
    if size > contest.server.max_upload_mb << 20:
        raise RefusalError(too_large(contest.server.max_upload_mb), 413)
    has_repeated_name = len(set(names)) < len(names)
    if has_repeated_name or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise RefusalError("Two files have the same name, or a name is too long. Upload a zip of the bot's folder.")
    return size


def go_back(store: Store, contest: Contest, version: HandIn, folder: Path, received: datetime) -> HandIn:
    """Queue the files of an earlier version, which are in this `folder` of the results, as a new hand-in."""
    hand_in = HandIn(Bot(version.name, version.bot.hash), received, "queued", "returned")
    return _add_to_queue(store, contest, hand_in, folder, f"version {version.number}")


def _add_to_queue(store: Store, contest: Contest, hand_in: HandIn, folder: Path, title: str) -> HandIn:
    with store.transaction():
        _check_allowed(store, contest, hand_in.name, hand_in.via)
        upload_id = store.hand_ins.next_upload_id()
        queued = replace(hand_in, folder=str(folder), title=title, upload_id=upload_id, doubt=clock_jump(store))
        return store.hand_ins.add(queued)


def withdraw(store: Store, hand_in: HandIn) -> None:
    """Take a hand-in out of the queue, unless its check has begun."""
    with store.transaction():
        queued_ids = [waiting.id for waiting in store.hand_ins.waiting() if waiting.verdict == "queued"]
        if hand_in.id not in queued_ids:
            raise RefusalError(TOO_LATE_TO_WITHDRAW, 409)
        store.hand_ins.update(hand_in, verdict="withdrawn", summary=WITHDRAWN, retry_at=None)
        store.facts.requests.add_one()  # a deadline may have been waiting for it
    discard_files(store, hand_in)


# Quotas


def uploads_left(store: Store, contest: Contest, entrant: str) -> int:
    """How many more uploads the entrant may make just now."""
    return max(0, contest.server.submissions_per_day - len(_counted_times(store, entrant, "uploaded")))


def check_entered(contest: Contest, entrant: str) -> None:
    """Refuse an entrant whose bot could not play."""
    if entrant in contest.listed:
        raise RefusalError(f"'{entrant}' is listed in the tournament file, so only the organiser can change it.", 403)
    if contest.roster and entrant not in contest.roster.labels:
        raise RefusalError(f"'{entrant}' is not on the roster, so it cannot play. Tell the organiser.", 403)


def _check_quota(contest: Contest, counted_times: Sequence[datetime], verb: str) -> None:
    """Refuse a hand-in if those of the last 24 hours, which came at `counted_times`, have used up the quota."""
    quota = contest.server.submissions_per_day
    if len(counted_times) >= quota:
        has_room_at = sorted(counted_times)[-quota] + DAY
        retry_at = (has_room_at + timedelta(minutes=1)).replace(second=0, microsecond=0)  # the next whole minute
        raise RefusalError(
            f"You may {verb} {count(quota, 'time')} in 24 hours. Try again at "
            f"{show_time(retry_at.astimezone())}. Meanwhile, `arena check` tries a bot on your own machine.",
            429,
            {"Retry-After": str(int((retry_at - times.now()).total_seconds()))},
        )


def _check_allowed(store: Store, contest: Contest, entrant: str, via: Via) -> None:
    check_entered(contest, entrant)
    _check_quota(contest, _counted_times(store, entrant, via), _VERBS_BY_VIA[via])


def _counted_times(store: Store, entrant: str, via: Via) -> list[datetime]:
    """When each hand-in came that counts against an entrant's quota for one way in, over the last 24 hours.

    A hand-in that was withdrawn, or that repeats the latest version, had no check and so does not count.
    """
    since = times.now() - DAY
    counted_times = []
    for hand_in in store.hand_ins.of(entrant):
        uses_quota = hand_in.via == via and (hand_in.number or hand_in.is_waiting)
        if uses_quota and hand_in.received and hand_in.received > since:
            counted_times.append(hand_in.received)
    return counted_times


# The queue


def waiting_in_check_order(store: Store) -> list[HandIn]:
    """The waiting hand-ins in the order of their checks. Entrants take turns.

    Those that are being checked come first. Then comes each entrant's first hand-in, then each one's second, and so on.
    Within a turn, whoever has waited longest since their upload or their last check goes first.
    """
    last_checks = store.hand_ins.last_checks()
    earlier_counts = Counter[str]()  # by entrant
    sort_keys = {}
    for hand_in in store.hand_ins.waiting():
        is_not_begun = hand_in.verdict != "checking"
        turn = earlier_counts[hand_in.name]
        moments = [last_checks.get(hand_in.name), hand_in.received]
        waits_since = max(moment for moment in moments if moment)
        sort_keys[hand_in] = (is_not_begun, turn, waits_since)
        earlier_counts[hand_in.name] += 1
    return sorted(sort_keys, key=lambda hand_in: sort_keys[hand_in])


def progress_of(store: Store, hand_in: HandIn) -> str:
    """A sentence on how far a hand-in is, or on what its check found."""
    if hand_in.verdict != "queued" or hand_in.retry_at:
        return hand_in.summary
    queued_ids = [waiting.id for waiting in waiting_in_check_order(store)]
    ahead = queued_ids.index(hand_in.id) if hand_in.id in queued_ids else 0
    return f"It is waiting behind {count(ahead, 'other')}." if ahead else "It is next."


def identical_uploads(store: Store) -> list[list[str]]:
    """Each group of entrants who have had the same files accepted, in the order of their first such upload."""
    entrants_by_hash = defaultdict[str, list[str]](list)
    for hand_in in store.hand_ins.after(0):
        if hand_in.via == "uploaded" and hand_in.verdict == "accepted":
            entrants = entrants_by_hash[hand_in.bot.hash]
            if hand_in.name not in entrants:
                entrants.append(hand_in.name)
    return [entrants for entrants in entrants_by_hash.values() if len(entrants) > 1]


def write_files(folder: Path, files: "Sequence[UploadedFile[bytes]]") -> None:
    """Write uploaded files in a new folder. When this returns, they are safe on disk."""
    folder.mkdir(parents=True)
    for upload in files:
        with open(folder / on_disk(upload.name or ""), "xb") as file:
            file.writelines(upload.chunks())
    sync_tree(folder)
    sync(folder.parent)
