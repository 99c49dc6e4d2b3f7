"""The flags of `arena serve`, and where it keeps its files."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from arena.errors import UsageError
from arena.hosts import is_loopback
from arena.server.client_address import Network
from arena.store.transactions import is_on_network
from arena.workers.dask_scheduler import Tls

# In the results folder, which no bot can read and `arena backup` copies.
KEY = "server.key"
ADDRESS = "server.url"
UPLOADS = "uploads"


@dataclass(frozen=True)
class ServerOptions:
    """How to serve a contest. `url` is the public address, if a proxy stands in front."""

    file: Path
    results: Path
    host: str = "127.0.0.1"
    port: int = 8000
    url: str | None = None
    proxy: str = "127.0.0.1"
    workers: int | None = None
    sandboxed: bool = True
    scheduler: str | None = None
    tls: Tls | None = None
    insecure: bool = False

    def __post_init__(self) -> None:
        public = urlsplit(self.url or "")
        is_web_address = public.scheme in ("http", "https") and public.hostname
        has_path_or_query = public.path or public.query
        if self.url and (not is_web_address or has_path_or_query):
            raise UsageError(
                f"--url is '{self.url}'. Write it like https://uno.example.org, with no path: "
                "the server needs a host name of its own."
            )
        _parse_proxy(self.proxy)  # only to refuse a bad --proxy
        is_private = is_loopback(self.host) and is_loopback(public.hostname or self.host)
        if not (self.sandboxed or is_private):
            raise UsageError(
                "With --no-sandbox, anyone who uploads a bot controls this machine, so only this machine is served. "
                "Leave out --no-sandbox, or leave out --host and --url."
            )
        if not (is_private or public.scheme == "https" or self.insecure):
            raise UsageError(
                "Passwords and tokens would cross the network unencrypted. Put a proxy with TLS in front, "
                "and pass its https:// address as --url. If you trust the network, pass --insecure."
            )
        if is_on_network(self.results):  # there, each request would have to copy the results, or hold up the games
            raise UsageError(
                f"{self.results} is on a network or shared file system, where a server cannot read while it writes. "
                "Move the contest to a local disk (in WSL, under ~), or pass --results with a folder on one."
            )

    @property
    def proxy_network(self) -> Network:
        """The addresses from which the proxy connects."""
        return _parse_proxy(self.proxy)


def _parse_proxy(text: str) -> Network:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise UsageError(
            f"--proxy is '{text}'. Give the IP address that the proxy connects from, like 10.0.0.5, "
            "or a range, like 10.0.0.0/24."
        ) from None
