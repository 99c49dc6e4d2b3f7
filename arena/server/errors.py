"""Answering what goes wrong: JSON with a `detail` for a program, and a page for a person."""

import errno
import logging
import re
from collections.abc import Callable
from http import HTTPStatus

from django.core.exceptions import TooManyFilesSent
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from arena.errors import ArenaError, HostError
from arena.server.refusals import FULL_DISK, RefusalError

_FAILED = "Something went wrong on the server. Try again, and tell the organiser if it stays so: their log says more."
_FULL_DISK_MESSAGE = re.compile("disk (is|may be) full|disk I/O|disk's space")
_FULL_DISK_ERRNOS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_TITLES = {403: "Not allowed", 404: "Not found", 410: "This link no longer works", 429: "Too many requests"}

log = logging.getLogger(__name__)


class ErrorMiddleware:
    """Turns a refusal, or a failure of the host, into an answer."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            allowed = response.headers["Allow"]
            return error_response(request, 405, f"This address takes only {allowed}.", {"Allow": allowed})
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, RefusalError):
            return error_response(request, error.status, str(error), error.headers)
        if isinstance(error, (HostError, DatabaseError, OSError)):
            log.warning("A request failed: %s", error)
            if _is_from_full_disk(error):
                return error_response(request, 507, FULL_DISK)
            return error_response(request, 503, _FAILED)
        if isinstance(error, ArenaError):
            return error_response(request, 400, str(error))
        return None


def _is_from_full_disk(error: Exception) -> bool:
    return bool(_FULL_DISK_MESSAGE.search(str(error))) or getattr(error, "errno", 0) in _FULL_DISK_ERRNOS


def error_response(
    request: HttpRequest, status: int, detail: str, headers: dict[str, str] | None = None
) -> HttpResponse:
    """The response for an error: JSON if the request is to the API or asks for JSON, and otherwise a page."""
    if request.path.startswith("/api/") or request.headers.get("Accept") == "application/json":
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    values = {"title": _TITLES.get(status, "That did not work"), "detail": detail}
    response = render(request, "server/notice.html", values, status=status)
    for name, value in (headers or {}).items():
        response.headers[name] = value
    return response


def forged_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's answer to a form that did not come from one of the server's pages."""
    return error_response(
        request, 403, "The form was too old, or came from another site. Reload its page, and send it again."
    )


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's answer to a request that it cannot read.

    The answer is never a page, since the cause may be the host's name.
    """
    detail = "The request is malformed or too large, or it names a host that is not this server's --url."
    if isinstance(exception, TooManyFilesSent):
        detail = "There are too many files. Upload a zip of the bot's folder."
    return JsonResponse({"detail": detail}, status=400)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's answer to a request that is not allowed."""
    return error_response(request, 403, "You may not do that. Check which account you are signed in with.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's answer for an address that has nothing, or nothing that this reader may see."""
    return error_response(request, 404, "There is nothing here that you may see. Check the address.")


def failed(request: HttpRequest) -> HttpResponse:
    """Django's answer to an error in the server's own code."""
    return JsonResponse({"detail": _FAILED}, status=500)
