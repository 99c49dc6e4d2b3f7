"""Requests that the web server cannot take in: too large, too many at once, or meeting a full disk.

waitress reads a whole request before Django sees it, and has no options for these.
"""

import json
from http import HTTPStatus
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from arena.server.refusals import FULL_DISK, too_large

MAX_UNFINISHED = 40
"""How many requests from one address may be arriving at once. More could use up every connection."""

_SLACK_MB = 16


def limit_requests(server: Any, limit_mb: int) -> None:
    """Make a waitress server refuse what is far over the limit as soon as its headers arrive."""
    # An upload that is a little too large is read to its end, or its sender would never see the answer.
    server.adj.max_request_body_size = (2 * limit_mb + _SLACK_MB) << 20
    server.adj.max_upload_mb = limit_mb
    server.channel_class = _Channel


class _JsonError(Error):
    """An error in the form of the API's others."""

    def __init__(self, status: HTTPStatus, detail: str) -> None:
        super().__init__(detail)
        self._status = f"{status.value} {status.phrase}"

    def to_response(self, ident: str | None = None) -> Any:
        return self._status, [("Content-Type", "application/json")], json.dumps({"detail": self.body}).encode()


class _Discarded(list[bytes]):
    """Takes the place of a request's body, and keeps none of it."""

    def append(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        pass


class _Parser(HTTPRequestParser):
    adj: Any
    body_rcv: Any

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError:  # a large body goes to a temporary file
            self.body_rcv.buf = _Discarded()
            consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = _JsonError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_large(self.adj.max_upload_mb))
        elif self.completed and self.body_rcv is not None and isinstance(self.body_rcv.buf, _Discarded):
            self.error = _JsonError(HTTPStatus.INSUFFICIENT_STORAGE, FULL_DISK)
        return consumed


class _Channel(HTTPChannel):
    parser_class = _Parser
    adj: Any
    server: Any

    def received(self, data: bytes) -> bool:
        was_arriving = self._sender() is not None
        taken = super().received(data)
        if not was_arriving and (sender := self._sender()):
            senders = [channel._sender() for channel in self.server.active_channels.values()]
            self.will_close = self.will_close or senders.count(sender) > MAX_UNFINISHED
        return taken

    def _sender(self) -> str | None:
        """The address of whoever is in the middle of sending a request's body on this connection."""
        if not (self.request and self.request.headers_finished):
            return None
        peer = str(self.addr[0]) if self.addr else ""
        forwarded = self.request.headers.get("X_FORWARDED_FOR", "") if peer == self.adj.trusted_proxy else ""
        return forwarded.rpartition(",")[2].strip() or peer
