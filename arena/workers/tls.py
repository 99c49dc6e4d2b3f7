"""The files for mutual TLS with a cluster."""

from pathlib import Path
from typing import NamedTuple


class Tls(NamedTuple):
    """The authority that signed every certificate of the cluster, and this machine's certificate and key."""

    authority: Path
    certificate: Path
    key: Path
