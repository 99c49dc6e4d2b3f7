"""Snapshots of bots, each in a folder named by the hash of its content."""

import hashlib
import io
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Collection
from pathlib import Path

from arena.bundles.archives import list_archive
from arena.bundles.contents import contents
from arena.bundles.entries import Files
from arena.bundles.folders import list_path
from arena.bundles.gather import gather
from arena.errors import BotError, HostError

_HASH = re.compile(r"[0-9a-f]{64}")
_MODE = 0o755  # modes are no part of the hash, so any file may turn out to be the program


class Shelf:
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
        """A snapshot as a zip, for another shelf to `unpack`. Raises HostError if it is missing or was altered."""
        try:
            files = _verified(digest, contents(list_path(self.folder(digest), ())))
        except BotError as error:
            raise HostError(f"The snapshot in {self.folder(digest)} is damaged. {error}") from None
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name in sorted(files):
                archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED, compresslevel=1)
        return buffer.getvalue()

    def unpack(self, digest: str, data: bytes) -> None:
        """Shelve what `pack` made. Raises HostError, and writes nothing, unless it has that hash."""
        try:
            files = _verified(digest, contents(list_archive(data)))
        except BotError as error:
            raise HostError(f"The bot {digest[:12]} was damaged on its way to this machine. {error}") from None
        self._write(digest, files)

    def _write(self, digest: str, files: Files) -> None:
        if self.has(digest):
            return
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.root))
            try:
                for name, data in files.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(data)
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


def _hash(files: Files) -> str:
    """SHA-256 over each file's path, length and bytes, in order of path."""
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(b"%b\0%d\0" % (name.encode(), len(files[name])))
        digest.update(files[name])
    return digest.hexdigest()


def _verified(digest: str, files: Files) -> Files:
    if _hash(files) != digest:
        raise BotError("Its files do not match its hash.")
    return files
