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

_KEY = "arena.received_at"  # in the WSGI environ, where the key of a client's header begins with HTTP_

# Held while the clock is read, so that no upload gets a time that `answered_until` has already passed.
_lock = threading.Lock()
_unanswered_uploads: list[datetime] = []


def received_at(request: HttpRequest) -> datetime:
    """The moment, in UTC, at which the request's last byte arrived."""
    moment: datetime = request.META[_KEY]
    return moment


def answered_until() -> datetime:
    """A moment such that every upload that had fully arrived by then has been through its view.

    With no upload waiting, it is just before now. Any thread of the web process may call this.
    """
    with _lock:
        return min([times.now(), *_unanswered_uploads]) - timedelta(microseconds=1)


def note_arrival(environ: dict[str, Any]) -> None:
    """Note that a request's last byte has just arrived. Its view must then be run within `answering`."""
    with _lock:
        environ[_KEY] = times.now()
        if _is_upload(environ):
            _unanswered_uploads.append(environ[_KEY])


@contextmanager
def answering(environ: dict[str, Any]) -> Iterator[None]:
    """Surround a request's view. However the view ends, the request then counts as answered."""
    is_upload = _is_upload(environ)
    try:
        yield
    finally:
        if is_upload:
            with _lock:
                _unanswered_uploads.remove(environ[_KEY])


def _is_upload(environ: dict[str, Any]) -> bool:
    content_type: str = environ.get("CONTENT_TYPE", "")
    return environ["REQUEST_METHOD"] == "POST" and content_type.strip().lower().startswith("multipart/")
