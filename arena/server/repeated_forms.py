"""Making a form that is sent twice act once, as after a double tap or a reload.

Django masks the token of a form anew for each page, so the token and the fields together name one sending of one form.
"""

import hashlib
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import Resolver404, resolve

DOWNLOAD_SECONDS = 5  # within which a second press for a file is a double tap

_MOST_KEPT_BYTES = 20 << 20  # of all the answers that are kept
_BYTES_OF_HEADERS = 2000

_View = TypeVar("_View", bound=Callable[..., Any])


def repeatable(view: _View) -> _View:
    """Mark a view that is meant to act each time that one page posts to it."""
    view.is_repeatable = True  # type: ignore[attr-defined]
    return view


@dataclass
class _Sending:
    """One sending of a form, with the answer that it had.

    The answer may hold a secret. So it is repeated only to the session that sent the form, or that the answer began.
    """

    sessions: set[bytes]  # their hashes, since a cookie can be of any length
    answer: HttpResponse | None = None
    expires: float = math.inf
    lock: threading.Lock = field(default_factory=threading.Lock)

    def remember(self, response: HttpResponse) -> None:
        """Keep a response as the answer to repeat."""
        self.answer = _copy_of(response)
        if "Content-Disposition" in response:  # a download's page stays open, so a later press is meant
            self.expires = time.monotonic() + DOWNLOAD_SECONDS
        if new_session := response.cookies.get(settings.SESSION_COOKIE_NAME):
            self.sessions.add(_session_hash(new_session.value))


class RepeatedFormMiddleware:
    """Answers a form that is sent again with its first answer. This must come before Django's SessionMiddleware."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response
        self._sendings: OrderedDict[bytes, _Sending] = OrderedDict()
        self._sizes: dict[bytes, int] = {}
        self._lock = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not _is_form_that_acts_once(request):
            return self._get_response(request)
        key = _sending_key(request)
        session = _session_hash(request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""))
        with self._lock:
            sending = self._sendings.setdefault(key, _Sending({session}))
        if session not in sending.sessions:
            return self._get_response(request)
        with sending.lock:  # the second of two taps waits for the first
            if sending.answer and time.monotonic() < sending.expires:
                return _copy_of(sending.answer)
            response = self._get_response(request)
            if isinstance(response, HttpResponse) and response.status_code < 400:  # a refusal did nothing
                sending.remember(response)
        answer_bytes = len(sending.answer.content) if sending.answer else 0
        self._make_room(key, answer_bytes)
        return response

    def _make_room(self, key: bytes, answer_bytes: int) -> None:
        """Note the size of one sending's answer, and forget the oldest sendings until all the rest fit."""
        with self._lock:
            if key in self._sendings:
                self._sizes[key] = answer_bytes + _BYTES_OF_HEADERS
            while sum(self._sizes.values()) > _MOST_KEPT_BYTES:
                oldest, _ = self._sendings.popitem(last=False)
                self._sizes.pop(oldest, None)


def _is_form_that_acts_once(request: HttpRequest) -> bool:
    """Whether a request is a browser's POST to a view that is not marked `repeatable`."""
    if request.method != "POST":
        return False
    is_from_script = request.path.startswith("/api/") or request.headers.get("Accept") == "application/json"
    if is_from_script:  # a script means each request that it makes
        return False
    try:
        view = resolve(request.path_info).func
    except Resolver404:
        return False
    return not getattr(view, "is_repeatable", False)


def _sending_key(request: HttpRequest) -> bytes:
    """A hash of a form's address, fields and files, which is the same only if the same form is sent again."""
    digest = hashlib.sha256(repr((request.path, sorted(request.POST.lists()))).encode())
    for _, files in request.FILES.lists():
        for file in files:
            digest.update(repr((file.name, file.size)).encode())
            for chunk in file.chunks():
                digest.update(chunk)
    return digest.digest()


def _session_hash(session: str) -> bytes:
    return hashlib.sha256(session.encode(errors="replace")).digest()


def _copy_of(response: HttpResponse) -> HttpResponse:
    copy = HttpResponse(response.content, status=response.status_code, headers=dict(response.headers))
    copy.cookies = deepcopy(response.cookies)
    return copy
