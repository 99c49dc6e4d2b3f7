"""The commands of a contest that has a server: `serve`, `invite` and `token`."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Insecure, NoSandbox, ResultsBesideContest, Workers
from arena.cli.running import Cluster, TlsAuthority, TlsCertificate, TlsKey, TournamentFile, cluster_tls
from arena.errors import HostError, UsageError
from arena.paths import DEFAULT_RESULTS

if TYPE_CHECKING:
    from arena.store import Store
    from arena.tournament.file import Contest

_DEFAULT_FILE = Path("tournaments.yaml")
_DEFAULT_URL = "http://127.0.0.1:8000"

ServedContest = Annotated[Path, typer.Option("--contest", metavar="FILE", help="The tournament file.")]


def serve(
    file: TournamentFile = _DEFAULT_FILE,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    url: Annotated[
        str | None, typer.Option(metavar="PUBLIC_URL", help="The address that people use, behind a proxy.")
    ] = None,
    proxy: Annotated[
        str, typer.Option(metavar="IP", help="With --url: the address or range that the proxy connects from.")
    ] = "127.0.0.1",
    results: ResultsBesideContest = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
    scheduler: Cluster = None,
    tls_ca_file: TlsAuthority = None,
    tls_cert: TlsCertificate = None,
    tls_key: TlsKey = None,
    insecure: Insecure = False,
) -> None:
    """Host the contest, so that entrants upload their own bots.

    Where there is no tournaments.yaml, it writes one with a ladder of the example bots.
    """
    if sys.platform == "win32":
        raise UsageError("A server needs Linux. Run it in WSL 2, or in a container: docs/hosting.md says how.")
    require_server_extra("arena serve")
    import arena.server.serve
    from arena.cli.console import TerminalReporter
    from arena.server.first_contest import write_first_contest
    from arena.server.options import ServerOptions
    from arena.workers.dask_scheduler import Scheduler

    reporter = TerminalReporter()
    tls = cluster_tls(scheduler, tls_ca_file, tls_cert, tls_key)
    if scheduler:
        Scheduler(scheduler, tls, insecure)  # refuses flags that do not fit, before anything starts
    file, results = _file_and_results(file, results)
    public_url = url.rstrip("/") if url is not None else None
    options = ServerOptions(
        file, results, host, port, public_url, proxy, workers, not no_sandbox, scheduler, tls, insecure
    )
    may_be_first_start = file.name == _DEFAULT_FILE.name and not results.exists()
    if may_be_first_start and write_first_contest(file):
        reporter.say(f"Wrote {file}, with a ladder of the example bots. Edit it at any time.")
    arena.server.serve.serve(options, reporter, lambda line: print(line, flush=True))


def invite(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="An entrant, new or not, or a roster id.")
    ] = None,
    roster: Annotated[
        bool, typer.Option("--roster", help="Print CSV with a link for everyone on the roster who has not joined.")
    ] = False,
    organiser: Annotated[bool, typer.Option("--organiser", help="Invite one more organiser.")] = False,
    reset: Annotated[
        str | None, typer.Option(metavar="USERNAME", help="Print a link that sets this account's password.")
    ] = None,
    contest: ServedContest = _DEFAULT_FILE,
    results: ResultsBesideContest = None,
) -> None:
    """Print a link with which one person joins the contest's server."""
    given = [choice for choice in (name, roster, organiser, reset) if choice]
    if len(given) != 1:
        raise UsageError("Say whom to invite: give one of NAME, --roster, --organiser and --reset USERNAME.")
    with _open_accounts("arena invite", contest, results) as (store, loaded, url):
        from arena.server import accounts
        from arena.server.models import Link

        if roster:
            sys.stdout.write(accounts.roster_invitations(store, loaded, url))
        elif name:
            print(accounts.invitation(store, loaded, name, url))
        elif reset:
            print(accounts.reset_link(accounts.account_named(reset), url))
        else:
            print(accounts.make_link(Link.Kind.ORGANISER, url))


def token(
    name: Annotated[str, typer.Argument(metavar="NAME", help="An entrant, new or not, or a roster id.")],
    contest: ServedContest = _DEFAULT_FILE,
    results: ResultsBesideContest = None,
) -> None:
    """Print a token with which an entrant uploads to the contest's server."""
    with _open_accounts("arena token", contest, results) as (store, loaded, _):
        from arena.server import accounts

        entrant = accounts.entrant_for(store, loaded, name)
        print(accounts.make_token(entrant.name, None, "arena token"))


def require_server_extra(command: str) -> None:
    """Raise UsageError unless the extra `server` is installed."""
    if not all(map(find_spec, ("django", "django_ace", "allauth", "psutil", "uvicorn"))):
        raise UsageError(f'`{command}` needs the extra `server`. Install it: pip install ".[server]"')


def _file_and_results(file: Path, results: Path | None) -> tuple[Path, Path]:
    """The absolute paths of the tournament file and of the results folder, which by default is beside that file."""
    if file.is_dir():
        file = file / _DEFAULT_FILE
    file = file.absolute()
    results = results or file.parent / DEFAULT_RESULTS
    return file, results.absolute()


@contextmanager
def _open_accounts(command: str, file: Path, results: Path | None) -> Iterator[tuple["Store", "Contest", str]]:
    """Set Django up. Yields the store, the contest, and the address at which the contest was last served."""
    require_server_extra(command)
    from arena.cli.console import TerminalReporter
    from arena.server.options import ADDRESS
    from arena.server.setup import explaining_database_errors, migrate, set_up
    from arena.store import open_for_reading, open_for_writing
    from arena.tournament.lookup import contest_in

    file, results = _file_and_results(file, results)
    with open_for_reading(results, missing_ok=True) as store:  # a mistake must leave no folder behind
        contest = contest_in(store, file, TerminalReporter().warn)
    set_up(results)
    migrate(results)
    address_file = results / ADDRESS
    url = address_file.read_text(errors="replace") if address_file.exists() else _DEFAULT_URL
    if not re.fullmatch(r"https?://[!-~]+", url):
        raise HostError(f"{address_file} is damaged. Start `arena serve`, which writes it anew.")
    with open_for_writing(results) as store, explaining_database_errors(results):
        yield store, contest, url
