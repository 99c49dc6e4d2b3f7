"""The ASGI application between uvicorn and Django. It passes whole requests to a bounded pool of threads.

A thread never waits for a client: the event loop reads the request before the view, and sends the response after it.
An adapter such as a2wsgi sends from the view's thread, so slow readers could hold every thread or fill the memory.
"""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from contextlib import closing, suppress
from io import BytesIO
from typing import IO, Any, NamedTuple
from urllib.parse import unquote_to_bytes
from wsgiref.util import FileWrapper

from django.core.wsgi import get_wsgi_application

from arena.server import arrivals
from arena.server.client_address import Network, client_address
from arena.server.refusals import RefusalError
from arena.server.request_limits import BodyReader, DisconnectedError, Receive

Send = Callable[[dict[str, Any]], Awaitable[None]]

_CHUNK_BYTES = 256 << 10
# Threads take the interpreter in no fair order, so only a few views run at once, and the rest wait in line.
# A view that is still running after _TURN_SECONDS no longer counts, so slow views do not hold up quick ones.
_VIEWS_AT_ONCE = 3
_TURN_SECONDS = 0.02
_STOPPING = "The server is stopping. Try again soon."


class _Response(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: Any  # a binary file


class Gateway:
    """Answers HTTP requests with Django. `scheme` is the one that people use, and `proxy` is who may forward."""

    def __init__(self, threads: Executor, body_reader: BodyReader, scheme: str, proxy: Network | None) -> None:
        self._django = get_wsgi_application()
        self._threads = threads
        self._turns = asyncio.Semaphore(_VIEWS_AT_ONCE)
        self._body_reader = body_reader
        self._scheme = scheme
        self._proxy = proxy

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(self._environ(scope), receive)
        except DisconnectedError:
            return
        except RefusalError as error:
            response = _refusal_response(error.status, str(error))
        except asyncio.CancelledError:  # uvicorn cancels what is left when it stops
            response = _refusal_response(503, _STOPPING)
        with suppress(asyncio.CancelledError):
            await _send(response, send)

    async def _respond(self, environ: dict[str, Any], receive: Receive) -> _Response:
        """Read a request's whole body, note its arrival, and have a thread run its view."""
        declared_bytes = int(environ.get("CONTENT_LENGTH", 0))
        body = await self._body_reader.read(receive, environ["REMOTE_ADDR"], declared_bytes)
        environ["CONTENT_LENGTH"] = str(body.tell())  # a chunked request declares none
        body.seek(0)
        arrivals.note_arrival(environ)
        async with self._turns:
            view = asyncio.wrap_future(self._threads.submit(self._run_django, environ, body))
            await asyncio.wait([view], timeout=_TURN_SECONDS)
        return await view

    def _run_django(self, environ: dict[str, Any], body: IO[bytes]) -> _Response:
        """Call Django as a WSGI application, in one of the pool's threads."""
        status_and_headers: list[Any] = []

        def start_response(status_line: str, headers: list[tuple[str, str]]) -> None:
            status_and_headers.extend((status_line, headers))

        with arrivals.answering(environ), body:
            content: Any = self._django(environ | {"wsgi.input": body}, start_response)  # type: ignore[arg-type]
        status_line, headers = status_and_headers
        status = int(status_line.split()[0])  # as in "200 OK"
        if isinstance(content, FileWrapper):
            return _Response(status, headers, content.filelike)
        with closing(content):
            return _Response(status, headers, BytesIO(b"".join(content)))

    def _environ(self, scope: dict[str, Any]) -> dict[str, Any]:
        """The WSGI environ of a request, without its body."""
        headers = _header_variables(scope["headers"])
        peer = scope["client"][0] if scope["client"] else ""
        path = unquote_to_bytes(scope["raw_path"]).decode("latin-1")
        return headers | {
            "REQUEST_METHOD": scope["method"].upper(),
            "SCRIPT_NAME": "",
            "PATH_INFO": "/" + path.lstrip("/"),  # in a link, two slashes would name another host
            "QUERY_STRING": scope["query_string"].decode("latin-1"),
            "REMOTE_ADDR": client_address(peer, headers.get("HTTP_X_FORWARDED_FOR", ""), self._proxy),
            "SERVER_NAME": scope["server"][0],
            "SERVER_PORT": str(scope["server"][1]),
            "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": self._scheme,
            "wsgi.errors": sys.stderr,
            "wsgi.file_wrapper": FileWrapper,
            "wsgi.multithread": True,
            "wsgi.multiprocess": False,
            "wsgi.run_once": False,
        }


def _header_variables(headers: list[tuple[bytes, bytes]]) -> dict[str, str]:
    """A request's headers under the keys that WSGI gives them. The values of a repeated header are joined."""
    variables: dict[str, str] = {}
    for name, value in headers:
        if b"_" in name:  # or a client's X_Forwarded_For would pass for the proxy's X-Forwarded-For
            continue
        key = name.decode("latin-1").upper().replace("-", "_")
        if key not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            key = f"HTTP_{key}"
        text = value.decode("latin-1")
        if key in variables:
            separator = "; " if key == "HTTP_COOKIE" else ", "
            variables[key] += separator + text
        else:
            variables[key] = text
    return variables


def _refusal_response(status: int, detail: str) -> _Response:
    """An error as JSON, like those of the API. The response closes the connection, since the body may be unread."""
    body = json.dumps({"detail": detail}).encode()
    headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body))), ("Connection", "close")]
    return _Response(status, headers, BytesIO(body))


async def _send(response: _Response, send: Send) -> None:
    headers = [(name.lower().encode("latin-1"), value.strip().encode("latin-1")) for name, value in response.headers]
    with closing(response.body):
        await send({"type": "http.response.start", "status": response.status, "headers": headers})
        while len(chunk := response.body.read(_CHUNK_BYTES)) == _CHUNK_BYTES:
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await asyncio.sleep(0)  # `send` gives other requests a turn only if the client is slow
        await send({"type": "http.response.body", "body": chunk})
