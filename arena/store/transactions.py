"""Transactions, and the journal that keeps them safe. A transaction must be short, since commands write in turn."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MOUNTS = Path("/proc/self/mounts")

# Kinds of file system that are another machine's.
_OVER_A_NETWORK = {"nfs", "nfs4", "cifs", "smb3", "afs", "ceph", "lustre", "gpfs", "beegfs"}
_THROUGH_FUSE = {"fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse", "fuse.rclone"}
_FROM_A_HOST = {"9p", "drvfs", "virtiofs", "vboxsf", "fuse.vmhgfs-fuse"}  # WSL's /mnt/c is one of the first two


@contextmanager
def transaction(sql: sqlite3.Connection) -> Iterator[None]:
    """Keep all of a block's changes or none. Inside another transaction, the block is a part of that transaction."""
    if sql.in_transaction:
        yield
        return
    sql.execute("BEGIN IMMEDIATE")
    with sql:
        yield


def is_on_network(folder: Path) -> bool:
    """Whether a folder is another machine's: a file server's, or that of a virtual machine's host."""
    return _file_system_of(folder) in _OVER_A_NETWORK | _THROUGH_FUSE | _FROM_A_HOST


def _file_system_of(folder: Path) -> str:
    """Return the kind of file system that holds a folder, or an empty text if the system does not say."""
    lines = MOUNTS.read_text(errors="replace").splitlines() if MOUNTS.exists() else []
    kinds = {}
    for line in lines:
        mount_point, kind = line.split()[1:3]
        kinds[mount_point.replace("\\040", " ")] = kind  # a space is written in octal
    resolved = folder.resolve()
    for path in (resolved, *resolved.parents):
        if str(path) in kinds:
            return kinds[str(path)]
    return ""


def journal_pragmas(folder: Path, durable: bool = True) -> tuple[str, str]:
    """Return the statements that set a writer up. Unless it is `durable`, a power cut may undo its last commits."""
    if is_on_network(folder):
        return "PRAGMA journal_mode = DELETE", "PRAGMA synchronous = EXTRA"  # with less, a power cut could damage it
    synchronous = "FULL" if durable else "NORMAL"
    return "PRAGMA journal_mode = WAL", f"PRAGMA synchronous = {synchronous}"
