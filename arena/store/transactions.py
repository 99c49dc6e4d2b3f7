"""Transactions, and the journal that keeps them safe. Each must be short, since many commands write in turn."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def transaction(sql: sqlite3.Connection) -> Iterator[None]:
    """Make a block's changes all or none. Inside another transaction, the block is a part of that one."""
    if sql.in_transaction:
        yield
        return
    sql.execute("BEGIN IMMEDIATE")
    with sql:
        yield


MOUNTS = Path("/proc/self/mounts")

_OVER_A_NETWORK = {"nfs", "nfs4", "cifs", "smb3", "afs", "ceph", "lustre", "gpfs", "beegfs"}
_THROUGH_FUSE = {"fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse", "fuse.rclone"}
_FROM_A_HOST = {"9p", "drvfs", "virtiofs", "vboxsf", "fuse.vmhgfs-fuse"}  # WSL's /mnt/c is one of the first two


def is_on_network(folder: Path) -> bool:
    """Whether a folder is another machine's: a file server's, or that of a virtual machine's host."""
    lines = MOUNTS.read_text(errors="replace").splitlines() if MOUNTS.exists() else []
    kinds = {place.replace("\\040", " "): kind for _, place, kind, *_ in map(str.split, lines)}
    place = folder.resolve()
    kind = next((kinds[each] for each in map(str, (place, *place.parents)) if each in kinds), "")
    return kind in _OVER_A_NETWORK | _THROUGH_FUSE | _FROM_A_HOST


def journal_pragmas(folder: Path, durable: bool = True) -> tuple[str, str]:
    """The statements that set a writer up. Unless it is `durable`, a power cut may undo its last commits."""
    if is_on_network(folder):
        return "PRAGMA journal_mode = DELETE", "PRAGMA synchronous = EXTRA"  # with less, a power cut could damage it
    return "PRAGMA journal_mode = WAL", f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
