"""`arena serve`: starting the web process and all that it supervises, and ending them."""

import fcntl
import socket
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError

from arena.errors import ArenaError
from arena.live.tables import MAX_WATCHERS
from arena.sandbox.probe import choose_policy, describe_level
from arena.server import web_server
from arena.server.logs import start_logging
from arena.server.options import ADDRESS, ServerOptions, is_loopback
from arena.server.request_limits import SizeLimit, upload_limit
from arena.server.setup import migrate, set_up, web_settings
from arena.store import open_for_reading
from arena.tournament.file import load
from arena.tournament.run import Reporter
from arena.tournament.start import sandbox_config

_THREADS = 16 + MAX_WATCHERS


def serve(options: ServerOptions, reporter: Reporter, show: Callable[[str], object]) -> None:
    """Serve until interrupted. `show` is given the lines that say where to go."""
    first = load(options.file, need_bots=False)
    level = choose_policy(sandbox_config(first, options.results), options.sandboxed).level
    options.results.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(options.results / "server.lock", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArenaError(f"Another `arena serve` is using {options.results}. Stop it first.") from None
        with web_server.listen(options.host, options.port) as listener:
            with open_for_reading(options.results, missing_ok=True):  # refuses results that are damaged or too new
                set_up(options.results, **web_settings(options, first.server))
            migrate(options.results)
            start_logging(options.results)
            (reporter.say if options.sandboxed else reporter.warn)(describe_level(level))
            _serve_with(listener, options, reporter, show)


def _serve_with(
    listener: socket.socket, options: ServerOptions, reporter: Reporter, show: Callable[[str], object]
) -> None:
    # The models can be imported only once Django is set up.
    from arena.server import accounts
    from arena.server.state import ServerState, server
    from arena.server.views.play import contest_play

    state, url = ServerState(options), options.url or _own_url(options.host, listener.getsockname()[1])
    settings.ARENA_SERVER = state
    for warning in state.contest.warnings:
        reporter.warn(warning)
    if not url.startswith("https:") and not is_loopback(urlsplit(url).hostname or ""):
        reporter.warn("Passwords will cross the network unencrypted. Put a proxy with TLS in front, and pass --url.")
    with suppress(OSError, DatabaseError):  # a full disk must not keep the pages from being served
        (options.results / ADDRESS).write_text(url)
        call_command("clearsessions")
    scheme = urlsplit(url).scheme
    proxy = options.proxy_network if options.url else None

    def size_limit() -> SizeLimit:
        return upload_limit(server().contest.server.max_upload_mb)

    show(f"Serving {options.file.name} at {url}")
    if link := accounts.first_organiser_link(url):
        show(f"Make the organiser's account at {link}")
    state.start(lambda contest: None)
    try:
        web_server.serve_forever(listener, _THREADS, size_limit, scheme, proxy)
    finally:
        contest_play.tables.close()
        state.stop()


def _own_url(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
