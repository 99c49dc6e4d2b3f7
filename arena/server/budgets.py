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

MOST_SECONDS_AT_ONCE = 30
SHARE_OF_A_CORE = 0.2
SHARE_OF_FREE_DISK = 0.25
SHARE_OF_MEMORY = 1 / 3

_KEPT_FREE_BYTES = 1 << 30  # for games, accounts, and what one upload can unpack and build
_KEPT_FREE_SHARE = 0.1  # of a disk that is too small for that


class CostlyPages:
    """Makes costly pages one at a time, and refuses a visitor who has had too much processor time lately.

    Threads that compute together finish no sooner, and each one delays the event loop that times uploads.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._paid_at: dict[str, float] = {}  # when each visitor's share will have made up for their pages

    @contextmanager
    def making(self, request: HttpRequest) -> Iterator[None]:
        """A block that makes a page for a request. Raises RefusalError."""
        visitor = _visitor(request)
        self._refuse_if_over(visitor)
        with self._lock:
            self._refuse_if_over(visitor)
            began = time.thread_time()
            try:
                yield
            finally:
                now = time.monotonic()
                paid_at = self._paid_at.get(visitor, now)
                self._paid_at = {each: moment for each, moment in self._paid_at.items() if moment > now}
                self._paid_at[visitor] = max(paid_at, now) + (time.thread_time() - began) / SHARE_OF_A_CORE

    def _refuse_if_over(self, visitor: str) -> None:
        wait = self._paid_at.get(visitor, 0) - time.monotonic() - MOST_SECONDS_AT_ONCE / SHARE_OF_A_CORE
        if wait > 0:
            raise RefusalError(
                "You, or others on your network, have asked for many replays or downloads. Try again in a moment.",
                429,
                {"Retry-After": str(math.ceil(wait))},
            )


def _visitor(request: HttpRequest) -> str:
    """A class may share one address, so whoever has signed in has a budget of their own."""
    account = getattr(getattr(request, "user", None), "pk", None)
    return f"account {account}" if account else address_group(request.META["REMOTE_ADDR"])


def check_disk(results: Path, held_bytes: int, upload_bytes: int) -> None:
    """Refuse an upload unless its entrant would then hold only a part of what is still free."""
    disk = shutil.disk_usage(results)
    room = disk.free - min(_KEPT_FREE_BYTES, _KEPT_FREE_SHARE * disk.total)
    if upload_bytes > SHARE_OF_FREE_DISK * room:
        raise RefusalError(FULL_DISK, 507)
    if held_bytes + upload_bytes > SHARE_OF_FREE_DISK * room:
        raise RefusalError(
            f"Your uploads already take {held_bytes >> 20:,} MB, and the rest of the server's disk is kept for others. "
            "Ask the organiser to run `arena prune --uploads`, or to add space.",
            507,
        )


def memory_for_tables_mb() -> int:
    """What the bots at all live tables together may hold."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for folder in cgroup_folders("memory"):
        files = (folder / name for name in ("memory.max", "memory.limit_in_bytes"))
        limits += [int(text) for file in files if file.exists() and (text := file.read_text().strip()).isdecimal()]
    return int(SHARE_OF_MEMORY * min(limits)) >> 20
