"""The web server that `arena serve` and `arena play --web` share: uvicorn, in front of Django's threads."""

import asyncio
import logging
import socket
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.errors import UsageError
from arena.server.client_address import Network
from arena.server.gateway import Gateway
from arena.server.request_limits import BodyReader, SizeLimit

SILENT_SECONDS: float = 130
"""How long a connection may carry nothing. Caddy keeps an idle one for 120, and should be the one to close it."""

_BACKLOG = 1024
_MOST_CONNECTIONS = 500
_BROWSER_KEEP_ALIVE_SECONDS = 2  # short, since a browser's idle connections count against the limit
_STOP_SECONDS = 3
_THREAD_SWITCH_SECONDS = 0.001


def listen(host: str, port: int) -> socket.socket:
    """Open the listening socket, so that a port in use is reported before anything starts. Port 0 is any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port.") from None
    # Connections inherit this. Without it, a response's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve_forever(
    listener: socket.socket,
    threads: int,
    size_limit: Callable[[], SizeLimit],
    scheme: str = "http",
    proxy: Network | None = None,
) -> None:
    """Answer requests until the process is interrupted. Views that are still running are left to finish."""
    # After each system call, the event loop waits this long for each thread that is computing.
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    # Only an error in the code has a traceback. The rest is about strangers' requests, and could fill the disk.
    logging.getLogger("uvicorn.error").addFilter(lambda record: bool(record.exc_info))
    pool = ThreadPoolExecutor(threads, thread_name_prefix="view")
    config = uvicorn.Config(
        Gateway(pool, BodyReader(size_limit), scheme, proxy),
        loop="asyncio",
        http=_Connection,
        ws="none",
        lifespan="off",
        workers=1,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,  # uvicorn would believe a client that is within the proxy's range
        backlog=_BACKLOG,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_keep_alive=int(SILENT_SECONDS) if proxy else _BROWSER_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Connection(H11Protocol):
    """A connection that is closed when it falls silent. uvicorn does that only between two requests.

    This class extends only the methods of `asyncio.Protocol`.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._last_active = time.monotonic()
        self._silence_check = asyncio.create_task(self._abort_when_silent(transport))

    def data_received(self, data: bytes) -> None:
        self._last_active = time.monotonic()
        super().data_received(data)

    def resume_writing(self) -> None:
        self._last_active = time.monotonic()
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._silence_check.cancel()
        super().connection_lost(exc)

    async def _abort_when_silent(self, transport: asyncio.Transport) -> None:
        while (seconds_left := self._last_active + SILENT_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(seconds_left)
        transport.abort()
