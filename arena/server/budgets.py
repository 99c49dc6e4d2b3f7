"""How much of the host a visitor may take: processor time for costly pages, disk for uploads, memory for tables."""

import math
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.http import HttpRequest

from arena.server.client_address import address_group
from arena.server.refusals import FULL_DISK, RefusalError
from arena.workers.cores import cgroup_folders

MOST_SECONDS_OWED = 30
SHARE_OF_A_CORE = 0.2
SHARE_OF_FREE_DISK = 0.25
SHARE_OF_MEMORY = 1 / 3

_KEPT_FREE_BYTES = 1 << 30  # for games, accounts, and what one upload can unpack and build
_KEPT_FREE_SHARE = 0.1  # kept free instead, on a disk where this share is less


class CostlyPages:
    """Makes costly pages one at a time, and refuses a visitor who has had too much processor time lately.

    Threads that compute together finish no sooner, and each one delays the event loop that times uploads.

    The processor time of a page is a debt, which the visitor repays at SHARE_OF_A_CORE seconds each second.
    A visitor who owes more than MOST_SECONDS_OWED is refused.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._repaid_at: dict[str, float] = {}  # by visitor, when their debt will be repaid

    @contextmanager
    def making(self, request: HttpRequest) -> Iterator[None]:
        """A block in which a page is made, and whose time is charged to the request's visitor. Raises RefusalError."""
        visitor = _visitor_key(request)
        self._refuse_if_over_budget(visitor)
        with self._lock:
            self._refuse_if_over_budget(visitor)  # the debt may have grown during the wait for the lock
            began = time.thread_time()
            try:
                yield
            finally:
                self._charge(visitor, time.thread_time() - began)

    def _charge(self, visitor: str, processor_seconds: float) -> None:
        """Add to a visitor's debt, and forget the visitors who have repaid theirs."""
        now = time.monotonic()
        repaying_from = max(self._repaid_at.get(visitor, now), now)
        self._repaid_at = {debtor: moment for debtor, moment in self._repaid_at.items() if moment > now}
        self._repaid_at[visitor] = repaying_from + processor_seconds / SHARE_OF_A_CORE

    def _refuse_if_over_budget(self, visitor: str) -> None:
        seconds_until_repaid = self._repaid_at.get(visitor, 0) - time.monotonic()
        wait = seconds_until_repaid - MOST_SECONDS_OWED / SHARE_OF_A_CORE
        if wait > 0:
            raise RefusalError(
                "You, or others on your network, have asked for many replays or downloads. Try again in a moment.",
                429,
                {"Retry-After": str(math.ceil(wait))},
            )


def _visitor_key(request: HttpRequest) -> str:
    """Whose budget a request uses: its account's, or else its address's. A whole class may share one address."""
    user = getattr(request, "user", None)
    account_id = getattr(user, "pk", None)
    return f"account {account_id}" if account_id else address_group(request.META["REMOTE_ADDR"])


def check_disk(results: Path, held_bytes: int, upload_bytes: int) -> None:
    """Refuse an upload if, with the `held_bytes` that its entrant has already, it takes too much of the free disk."""
    disk = shutil.disk_usage(results)
    room = disk.free - min(_KEPT_FREE_BYTES, _KEPT_FREE_SHARE * disk.total)
    allowed_bytes = SHARE_OF_FREE_DISK * room
    if upload_bytes > allowed_bytes:
        raise RefusalError(FULL_DISK, 507)
    if held_bytes + upload_bytes > allowed_bytes:
        raise RefusalError(
            f"Your uploads already take {held_bytes >> 20:,} MB, and the rest of the server's disk is kept for others. "
            "Ask the organiser to run `arena prune --uploads`, or to add space.",
            507,
        )


def memory_for_tables_mb() -> int:
    """The memory that the bots at all live tables may use together: a share of the host's, or of its cgroup's."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for folder in cgroup_folders("memory"):
        for file in (folder / "memory.max", folder / "memory.limit_in_bytes"):
            text = file.read_text().strip() if file.exists() else ""
            if text.isdecimal():  # a cgroup with no limit has "max"
                limits.append(int(text))
    return int(SHARE_OF_MEMORY * min(limits)) >> 20
