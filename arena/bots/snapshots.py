"""Snapshots of bots, each in a folder named by the hash of its content."""

import hashlib
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from arena.bots.contents import contents
from arena.bots.folders import list_path
from arena.bots.gather import gather
from arena.bots.listing import MAX_BYTES, MAX_FILES, Files
from arena.bots.names import on_disk
from arena.errors import BotError, HostError

_HASH = re.compile(r"[0-9a-f]{64}")
_HEAD = re.compile(rb"([^\0]+)\0(\d+)\0")
_MAX_PACKED = MAX_BYTES + 1024 * MAX_FILES
_MODE = 0o755  # modes are no part of the hash, so any file may turn out to be the program


class SnapshotStore:
    """A folder of snapshots. Each appears whole or not at all, and any number of processes may add at once."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def add(self, path: Path, skip: Collection[Path] = ()) -> str:
        """Snapshot a folder, a file or an archive, less any of `skip` that lie in it, and return its hash.

        Raises BotError for what is wrong with the bot, and HostError for what is wrong with this machine.
        """
        files = gather(path, (*skip, self.root))
        digest = _hash(files)
        self._write(digest, files)
        return digest

    def folder(self, digest: str) -> Path:
        """Where a snapshot lies. Nothing may write there."""
        if not _HASH.fullmatch(digest):
            raise ValueError(f"{digest!r} is not a bot's hash")
        return self.root / digest

    def has(self, digest: str) -> bool:
        """Whether a snapshot is here."""
        return os.path.isdir(self.folder(digest))

    def hashes(self) -> list[str]:
        """The hashes of all the snapshots, in order."""
        return sorted(path.name for path in self.root.glob("*") if _HASH.fullmatch(path.name))

    def pack(self, digest: str) -> bytes:
        """A snapshot as bytes for another shelf to `unpack`. Raises HostError if it is missing or was altered."""
        with suppress(BotError):
            files = contents(list_path(self.folder(digest), ()))
            if _hash(files) == digest:
                return zlib.compress(b"".join(_records(files)), level=1)
        raise HostError(f"The snapshot in {self.folder(digest)} is missing or was altered. Delete it and run again.")

    def unpack(self, digest: str, data: bytes) -> None:
        """Shelve what `pack` made. Raises HostError, and writes nothing, unless it has that hash."""
        with suppress(ValueError, zlib.error):
            files = _parse(zlib.decompressobj().decompress(data, _MAX_PACKED))
            if _hash(files) == digest:
                self._write(digest, files)
                return
        raise HostError(f"The bot {digest[:12]} was damaged on its way to this machine. Run again.")

    def _write(self, digest: str, files: Files) -> None:
        if self.has(digest):
            return
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.root))
            try:
                for name, data in files.items():
                    path = draft / on_disk(name)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
                for path in [draft, *draft.rglob("*")]:
                    path.chmod(_MODE)
                draft.rename(self.folder(digest))
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        except OSError as error:
            if not self.has(digest):  # or else another caller got there first
                message = (
                    f"Cannot store a bot in {self.root}: {error.strerror}. Check the disk's space and permissions."
                )
                raise HostError(message) from None


def _records(files: Files) -> Iterator[bytes]:
    """The one form in which a bot is hashed and sent: each file's path, size and bytes, in order of path."""
    for name in sorted(files):
        yield b"%b\0%d\0" % (name.encode(), len(files[name]))
        yield files[name]


def _hash(files: Files) -> str:
    digest = hashlib.sha256()
    for record in _records(files):
        digest.update(record)
    return digest.hexdigest()


def _parse(records: bytes) -> Files:
    files: Files = {}
    at = 0
    while len(files) < MAX_FILES and (head := _HEAD.match(records, at)):
        name, at = head[1].decode(), head.end() + int(head[2])
        if {"", ".", ".."} & set(name.split("/")):
            raise ValueError(f"{name!r} leads out of the snapshot")
        files[name] = records[head.end() : at]
    return files
