"""The connection to a Dask scheduler, with clear errors when it fails."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import ArenaError, HostError, UsageError
from arena.hosts import is_loopback
from arena.text import one_line

_CONNECT_SECONDS = 5
_ANSWER_SECONDS = 30
_EXPOSED = (
    "would be sent the deals' keys and the bots' source unencrypted. "
    "Set the cluster up with tls://, as docs/cluster.md says. If you trust the network, pass --insecure."
)


class Tls(NamedTuple):
    """The authority that signed every certificate of the cluster, and this machine's certificate and key."""

    authority: Path
    certificate: Path
    key: Path


class Scheduler:
    """A Dask scheduler. It connects on first use, so that local workers are forked before the client has threads."""

    def __init__(self, address: str, tls: Tls | None, insecure: bool = False) -> None:
        if not find_spec("distributed"):
            raise UsageError('--scheduler needs Dask. Install the `cluster` extra: pip install ".[cluster]"')
        if bool(tls) != address.startswith("tls://"):
            raise UsageError("Give --tls-ca-file, --tls-cert and --tls-key with a tls:// address, and only with one.")
        if _is_exposed(address) and not insecure:
            raise UsageError(f"The scheduler at {address} {_EXPOSED}")
        self.address = address
        self._tls = tls
        self._insecure = insecure

    @cached_property
    def client(self) -> Any:
        """Dask's client, which connects when it is first read. Raises HostError."""
        import distributed  # deptry: ignore[DEP004]

        dask: Any = distributed
        # Dask logs its failures as tracebacks, which the errors below replace.
        for name in ("distributed", "distributed.client", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")
        try:
            security = None
            if self._tls:
                authority, certificate, key = map(str, self._tls)
                security = dask.Security(
                    tls_ca_file=authority, tls_client_cert=certificate, tls_client_key=key, require_encryption=True
                )
            return dask.Client(self.address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise HostError(
                f"Cannot reach the scheduler at {self.address}: {one_line(str(error.__cause__ or error))}. "
                "Check that `dask scheduler` is running there, and that both sides use the same authority for TLS."
            ) from None

    def workers(self) -> dict[str, int]:
        """Return the number of threads of each worker, by address. Raises HostError."""
        client = self.client
        with self.translating_errors():
            if client.status != "running":
                raise ConnectionError
            threads: dict[str, int] = dict(client.sync(client.scheduler.ncores, callback_timeout=_ANSWER_SECONDS))
        # A scheduler on this machine may have workers on others.
        for address in threads:
            if _is_exposed(address) and not self._insecure:
                raise HostError(f"The worker at {address} {_EXPOSED}")
        return threads

    def result(self, future: Any) -> Any:
        """What a finished task returned. Raises whatever it raised."""
        return future.result(timeout=_ANSWER_SECONDS)

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Turn any error from Dask into a HostError. It has many for a lost connection, with no common base class."""
        try:
            yield
        except ArenaError:
            raise
        except Exception:
            raise HostError(
                f"Lost the scheduler at {self.address}. The games stored so far are safe. "
                "Run again to go on, once it is back or without --scheduler."
            ) from None

    def close(self) -> None:
        """Disconnect, if connected. The next use connects again."""
        if "client" in vars(self):  # where `cached_property` keeps it; reading `self.client` would connect
            with suppress(Exception):
                vars(self).pop("client").close(timeout=1)


def _is_exposed(address: str) -> bool:
    """Whether what is sent to a Dask address, `[SCHEME://]HOST:PORT`, crosses a network unencrypted."""
    scheme, _, host_and_port = address.rpartition("://")
    host = host_and_port.rsplit(":", 1)[0].strip("[]")
    return scheme != "tls" and not is_loopback(host)
