"""When requests arrived, and which uploads are still waiting for their view.

The web server notes a request's last byte before the request waits for a thread. So a busy server makes no upload late.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.http import HttpRequest

from arena import times

# A key of the WSGI environ. No client can set it, since the key of each header begins with HTTP_.
_RECEIVED_AT_KEY = "arena.received_at"

# Held while the clock is read, so that no upload gets a time that `answered_until` has already passed.
_lock = threading.Lock()
_unanswered_uploads: list[datetime] = []


def received_at(request: HttpRequest) -> datetime:
    """The moment, in UTC, at which the request's last byte arrived."""
    moment: datetime = request.META[_RECEIVED_AT_KEY]
    return moment


def answered_until() -> datetime:
    """A moment such that every upload that had fully arrived by then has been through its view.

    With no upload waiting, that moment is just before now. Any thread of the web process may call this.
    """
    with _lock:
        return min([times.now(), *_unanswered_uploads]) - timedelta(microseconds=1)


def note_arrival(environ: dict[str, Any]) -> None:
    """Note that a request's last byte has just arrived. Its view must then be run within `answering`."""
    with _lock:
        environ[_RECEIVED_AT_KEY] = times.now()
        if _is_upload(environ):
            _unanswered_uploads.append(environ[_RECEIVED_AT_KEY])


@contextmanager
def answering(environ: dict[str, Any]) -> Iterator[None]:
    """A block in which a request's view is run. However the block ends, the request then counts as answered."""
    is_upload = _is_upload(environ)
    try:
        yield
    finally:
        if is_upload:
            with _lock:
                _unanswered_uploads.remove(environ[_RECEIVED_AT_KEY])


def _is_upload(environ: dict[str, Any]) -> bool:
    content_type: str = environ.get("CONTENT_TYPE", "")
    return environ["REQUEST_METHOD"] == "POST" and content_type.strip().lower().startswith("multipart/")
