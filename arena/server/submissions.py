"""The queue of submissions: adding to it within the quotas, and the order in which it is worked off."""

import os
import secrets
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from arena.bots.listing import MAX_NAME_BYTES
from arena.bots.names import on_disk
from arena.server.models import Entrant, Submission
from arena.server.options import UPLOADS
from arena.server.refusals import RefusalError, too_large
from arena.text import count, join_words, one_line
from arena.times import show_time
from arena.tournament.file import Contest

Kind = Submission.Kind
Status = Submission.Status

_DAY = timedelta(days=1)
_NEVER = datetime.min.replace(tzinfo=UTC)
_QUOTA_WORDS = {Kind.UPLOAD: "upload", Kind.GO_BACK: "go back", Kind.PRACTICE: "ask for practice games"}


def add_upload(entrant: Entrant, files: "Sequence[UploadedFile[bytes]]", contest: Contest, results: Path) -> Submission:
    """Queue an upload: one file or archive, or the files of one folder. When this returns, it is safe on disk."""
    names = [file.name or "" for file in files]
    if not files:
        raise RefusalError("No file arrived, or it was cut off. Send the bot as the multipart field `file`.")
    if sum(file.size or 0 for file in files) > contest.server.max_upload_mb << 20:
        raise RefusalError(too_large(contest.server.max_upload_mb), 413)
    if len(set(names)) < len(names) or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise RefusalError("Two files have the same name, or a name is too long. Upload a zip of the bot's folder.")
    _check_allowed(entrant, Kind.UPLOAD, contest)
    folder = Path(UPLOADS, secrets.token_hex(12))
    try:
        _write_durably(results / folder, dict(zip(names, files, strict=True)))
        return add(entrant, Kind.UPLOAD, folder, join_words(map(one_line, names), most=3), contest)
    except BaseException:
        shutil.rmtree(results / folder, ignore_errors=True)
        raise


@transaction.atomic
def add(entrant: Entrant, kind: Kind, folder: Path, title: str, contest: Contest) -> Submission:
    """Queue a job on the bot in a folder of the results. Its time is taken under the same lock as `settled_until`."""
    _check_allowed(entrant, kind, contest)
    return entrant.submissions.create(kind=kind, folder=str(folder), title=title, received=timezone.now())


def withdraw(submission: Submission) -> None:
    """Take a submission out of the queue, unless its check has begun."""
    queued = Submission.objects.filter(pk=submission.pk, status=Status.QUEUED)
    if not queued.update(status=Status.REFUSED, detail="It was withdrawn before it was checked.", retry_at=None):
        raise RefusalError("It is too late to withdraw this, since its check has begun.", 409)


def times_left(entrant: Entrant, kind: Kind, contest: Contest) -> int:
    """How many more submissions of a kind the entrant may make just now."""
    return max(0, contest.server.submissions_per_day - _in_last_day(entrant, kind).count())


def waiting() -> QuerySet[Submission]:
    """The submissions that have no verdict yet, oldest first."""
    return Submission.objects.filter(status__in=(Status.QUEUED, Status.CHECKING)).order_by("pk")


def in_turn() -> list[Submission]:
    """The waiting submissions in the order of their checks. Entrants take turns, and practice games come last."""
    found = list(waiting().select_related("entrant"))
    served = Submission.objects.filter(entrant__in=waiting().values("entrant")).values_list("entrant")
    last_turn, earlier, keys = dict(served.annotate(Max("started"))), Counter[int](), {}
    for each in sorted(found, key=lambda each: each.kind == Kind.PRACTICE):
        since = max(last_turn.get(each.entrant_id) or _NEVER, each.received)
        keys[each] = each.status != Status.CHECKING, each.kind == Kind.PRACTICE, earlier[each.entrant_id], since
        earlier[each.entrant_id] += 1
    return sorted(found, key=keys.__getitem__)


@transaction.atomic
def settled_until() -> datetime:
    """The moment up to which every version that was received has its verdict. No later deadline may pass yet."""
    oldest: datetime | None = waiting().exclude(kind=Kind.PRACTICE).aggregate(oldest=Min("received"))["oldest"]
    return (oldest or timezone.now()) - timedelta(microseconds=1)


def identical_uploads() -> list[list[str]]:
    """Each group of entrants who have had the same files accepted, in the order of their first such upload."""
    groups = defaultdict[str, dict[str, None]](dict)
    accepted = Submission.objects.filter(kind=Kind.UPLOAD, status=Status.ACCEPTED).order_by("pk")
    for digest, name in accepted.values_list("hash", "entrant__name"):
        groups[digest][name] = None
    return [list(names) for names in groups.values() if len(names) > 1]


def progress_of(submission: Submission) -> str:
    """A sentence on how far a submission is, or its verdict."""
    if submission.status != Status.QUEUED or submission.retry_at:
        return submission.detail
    ahead = next((place for place, each in enumerate(in_turn()) if each == submission), 0)
    return f"It is waiting behind {count(ahead, 'other')}." if ahead else "It is next."


def _in_last_day(entrant: Entrant, kind: Kind) -> QuerySet[Submission]:
    return entrant.submissions.filter(kind=kind, received__gt=timezone.now() - _DAY).order_by("-received")


def _check_allowed(entrant: Entrant, kind: Kind, contest: Contest) -> None:
    if entrant.folded_name in map(str.casefold, contest.listed):
        raise RefusalError(f"'{entrant.name}' now names one of the organiser's bots. Tell the organiser.", 403)
    try:
        if contest.roster:
            contest.roster.bot_of(entrant.name)
    except ValueError:
        raise RefusalError(
            f"'{entrant.name}' is not on the roster, so it cannot play. Tell the organiser.", 403
        ) from None
    quota = contest.server.submissions_per_day
    if oldest := _in_last_day(entrant, kind)[quota - 1 : quota].first():
        again = (oldest.received + _DAY + timedelta(minutes=1)).replace(second=0, microsecond=0)
        raise RefusalError(
            f"You may {_QUOTA_WORDS[kind]} {count(quota, 'time')} in 24 hours. Try again at "
            f"{show_time(again.astimezone())}. Meanwhile, `arena check` tries a bot on your own machine.",
            429,
            {"Retry-After": str(int((again - timezone.now()).total_seconds()))},
        )


def _write_durably(folder: Path, files: "dict[str, UploadedFile[bytes]]") -> None:
    folder.mkdir(parents=True)
    for name, upload in files.items():
        with open(folder / on_disk(name), "xb") as file:
            file.writelines(upload.chunks())
    for path in (*folder.iterdir(), folder, folder.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
