"""Reading a request's body, and refusing it if it is too large, too many are arriving, or the disk is full."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from arena.server.client_address import address_group
from arena.server.refusals import FULL_DISK, RefusalError, too_large

Receive = Callable[[], Awaitable[dict[str, Any]]]

MAX_UNFINISHED = 40
"""How many requests from one address may be arriving at once. More could use up every connection."""

_OVER_LIMIT_SECONDS = 1  # a request over that limit is still taken if it arrives this quickly, as a form does
_SLACK_MB = 16
_BYTES_IN_MEMORY = 512 << 10
_TOO_MANY = "Too many uploads from your network are arriving at once. Try again in a minute."


class SizeLimit(NamedTuple):
    """The largest body that is read, and the sentence that refuses a larger one."""

    most_bytes: int
    refusal: str


def upload_limit(limit_mb: int) -> SizeLimit:
    """The size limit of a server that takes uploads of up to `limit_mb`."""
    # An upload that is a little too large is read to its end, or its sender would never see the answer.
    return SizeLimit((2 * limit_mb + _SLACK_MB) << 20, too_large(limit_mb))


class DisconnectedError(Exception):
    """The client left before its request had arrived."""


class BodyReader:
    """Reads bodies on the event loop, so that a slow sender holds no thread. Each request asks `size_limit` anew."""

    def __init__(self, size_limit: Callable[[], SizeLimit]) -> None:
        self._size_limit = size_limit
        self._unfinished = Counter[str]()  # how many requests are arriving from each group of addresses

    async def read(self, receive: Receive, address: str, declared_bytes: int) -> IO[bytes]:
        """The whole body, in a file that is positioned at its end. Raises RefusalError or DisconnectedError."""
        limit = self._size_limit()
        if declared_bytes > limit.most_bytes:
            raise RefusalError(limit.refusal, 413)
        group = address_group(address)
        self._unfinished[group] += 1
        timeout = _OVER_LIMIT_SECONDS if self._unfinished[group] > MAX_UNFINISHED else None
        try:
            async with asyncio.timeout(timeout):
                return await _read_to_file(receive, limit)
        except TimeoutError:
            raise RefusalError(_TOO_MANY, 429) from None
        finally:
            self._unfinished[group] -= 1
            if not self._unfinished[group]:
                del self._unfinished[group]


async def _read_to_file(receive: Receive, limit: SizeLimit) -> IO[bytes]:
    """Read a body into a temporary file, which stays in memory while it is small."""
    file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
    size = 0
    is_stored = True
    has_more = True
    try:
        while has_more:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise DisconnectedError
            data = message.get("body", b"")
            has_more = message.get("more_body", False)
            size += len(data)
            if size > limit.most_bytes:
                raise RefusalError(limit.refusal, 413)
            # On a full disk the rest is read and dropped, so that the sender sees the answer.
            if is_stored:
                is_stored = _try_to_append(file, data)
        if not is_stored:
            raise RefusalError(FULL_DISK, 507)
    except BaseException:
        with suppress(OSError):  # closing tries again to write what did not fit
            file.close()
        raise
    return file


def _try_to_append(file: IO[bytes], data: bytes) -> bool:
    """Write to a file, and return whether that worked."""
    try:
        file.write(data)
        file.flush()
    except OSError:
        return False
    return True
