"""`arena serve`: starting the web process and all that it supervises, and ending them."""

import socket
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from django.core.management import call_command
from django.db import DatabaseError, connection

from arena.files import write_whole
from arena.hosts import is_loopback
from arena.live.tables import MAX_WATCHERS
from arena.sandbox.probe import choose_policy, describe_level
from arena.server import web_server
from arena.server.logs import start_logging
from arena.server.options import ADDRESS, ServerOptions
from arena.server.request_limits import SizeLimit, upload_limit
from arena.server.setup import migrate, set_up, web_settings
from arena.store import open_for_reading
from arena.store.locks import make_folder, server_lock
from arena.tournament.edits import review_files
from arena.tournament.file import Contest
from arena.tournament.reporter import Reporter
from arena.tournament.run_setup import sandbox_config

_THREADS = 16 + MAX_WATCHERS


def serve(options: ServerOptions, reporter: Reporter, show: Callable[[str], object]) -> None:
    """Serve until interrupted. `show` is given the lines that say where to go."""
    with open_for_reading(options.results, missing_ok=True) as store:  # refuses results that are damaged or too new
        review = review_files(store, options.file)
    contest = review.contest
    level = choose_policy(sandbox_config(contest, options.results), options.sandboxed).level
    with web_server.listen(options.host, options.port) as listener:
        make_folder(options.results)
        set_up(options.results, **web_settings(options, contest.server))
        start_logging(options.results)
        migrate(options.results)
        with server_lock(options.results):
            if options.sandboxed:
                reporter.say(describe_level(level))
            else:
                reporter.warn(describe_level(level))
            _start_and_serve(listener, options, contest, reporter, show)


def _start_and_serve(
    listener: socket.socket, options: ServerOptions, contest: Contest, reporter: Reporter, show: Callable[[str], object]
) -> None:
    """Start the background processes, answer requests until interrupted, and then stop everything."""
    # The models can be imported only once Django is set up.
    from arena.server import accounts
    from arena.server.contest_file import ContestFile
    from arena.server.state import ServerState, server
    from arena.server.views.play import contest_play

    state = ServerState(options, ContestFile(contest, options.results))
    url = options.url or _direct_url(options.host, listener.getsockname()[1])
    for warning in state.contest.warnings:
        reporter.warn(warning)
    if not url.startswith("https:") and not is_loopback(urlsplit(url).hostname or ""):
        reporter.warn("Passwords will cross the network unencrypted. Put a proxy with TLS in front, and pass --url.")
    with suppress(OSError, DatabaseError):  # a full disk must not keep the pages from being served
        write_whole(options.results / ADDRESS, url)
        call_command("clearsessions")
    scheme = urlsplit(url).scheme
    proxy = options.proxy_network if options.url else None

    def size_limit() -> SizeLimit:
        return upload_limit(server().contest.server.max_upload_mb)

    show(f"Serving {options.file.name} at {url}")
    if link := accounts.first_organiser_link(url):
        show(f"Make the organiser's account at {link}")
    state.make_current()
    state.start()
    try:
        web_server.serve_forever(listener, _THREADS, size_limit, scheme, proxy)
    finally:
        contest_play.tables.close()
        state.stop()
        # Django leaves its connections open, so without this the latest accounts would be only in the journal.
        with suppress(DatabaseError), connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _direct_url(host: str, port: int) -> str:
    """The server's address when no proxy stands in front."""
    if host in ("0.0.0.0", "::", ""):  # every interface
        name = socket.gethostname()
    elif ":" in host:  # an IPv6 address
        name = f"[{host}]"
    else:
        name = host
    return f"http://{name}:{port}"
