"""Snapshots: a bot's own files, the same however they were packed, in a folder named by their hash."""

import codecs
import hashlib
import os
import re
import secrets
import shutil
import stat
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from arena.bots.archives import list_archive, looks_packed
from arena.bots.blame import blaming_the_files
from arena.bots.listing import MAX_BYTES, MAX_FILES, Files, list_path, quoted_path, read_files
from arena.bots.names import is_archive, is_document, is_document_or_data, on_disk, without_txt
from arena.bots.shared_files import MODE, share_files
from arena.errors import BotError, HostError
from arena.files import sync_tree, walk
from arena.sandbox.launcher.folders import remove
from arena.system import sync
from arena.text import join_words

MAX_NESTING = 3

_CODE_FOLDERS = {"src", "source", "bin", "lib", "cmd", "com", "org", "net", "edu"}
_RUNNABLE_ARCHIVE = re.compile(r".*\.(jar|pyz)", re.IGNORECASE)
# A shell, make and the kernel's `#!` all take a carriage return for part of a word, and javac rejects a BOM.
_NEEDS_UNIX_TEXT = re.compile(r"(.*/)?([^/]*\.(sh|bash|mk|java)|(GNU)?makefile)", re.IGNORECASE)
_HASH = re.compile(r"[0-9a-f]{64}")
_RECORD_HEADER = re.compile(rb"([^\0]+)\0(\d+)\0")
_MAX_PACKED = MAX_BYTES + 1024 * MAX_FILES


class SnapshotStore:
    """A folder of snapshots. Each appears whole or not at all, and any number of processes may add at once."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def add(self, path: Path, skip: Collection[Path] = (), repair: bool = False) -> str:
        """Snapshot a folder, a file or an archive, leaving out the paths in `skip`, and return its hash.

        With `repair`, a snapshot that is there already is checked, and written again if it was altered.
        Raises BotError for what is wrong with the bot, and HostError for what is wrong with this machine.
        """
        files = _bot_files(path, (*skip, self.root))
        digest = _hash(files)
        self._write(digest, files, repair)
        return digest

    def folder(self, digest: str) -> Path:
        """Return a snapshot's folder. Nothing may write there."""
        if not _HASH.fullmatch(digest):
            raise ValueError(f"{digest!r} is not a bot's hash")
        return self.root / digest

    def has(self, digest: str) -> bool:
        """Whether a snapshot is here."""
        return os.path.isdir(self.folder(digest))

    def hashes(self) -> list[str]:
        """The hashes of all the snapshots, in order."""
        return sorted(path.name for path in self.root.glob("*") if _HASH.fullmatch(path.name))

    def is_intact(self, digest: str) -> bool:
        """Whether a snapshot is here, and its files still have its hash. Modes that were lost are set again."""
        reset_modes(self.folder(digest))
        return self._read_if_intact(digest) is not None

    def restore(self, digest: str, path: Path, skip: Collection[Path] = ()) -> bool:
        """Repair a snapshot from the bot at `path`. Return False if that bot has another hash. Raises BotError."""
        files = _bot_files(path, (*skip, self.root))
        if _hash(files) != digest:
            return False
        self._write(digest, files, repair=True)
        return True

    def pack(self, digest: str) -> bytes:
        """Return a snapshot as bytes for another store to `unpack`. Raises HostError if it is missing or altered."""
        files = self._read_if_intact(digest)
        if files is None:
            raise HostError(
                f"The snapshot in {self.folder(digest)} is missing or was altered. Run again to restore it."
            )
        return zlib.compress(b"".join(_records(files)), level=1)

    def unpack(self, digest: str, data: bytes) -> None:
        """Store the bytes that `pack` made. Raises HostError, and writes nothing, unless their hash is `digest`."""
        with suppress(ValueError, zlib.error):
            files = _parse_records(zlib.decompressobj().decompress(data, _MAX_PACKED))
            if _hash(files) == digest:
                self._write(digest, files, repair=True)
                return
        raise HostError(f"The bot {digest[:12]} was damaged on its way to this machine. Run again.")

    def _read_if_intact(self, digest: str) -> Files | None:
        with suppress(BotError):
            files = read_files(list_path(self.folder(digest), ()))
            return files if _hash(files) == digest else None
        return None

    def _write(self, digest: str, files: Files, repair: bool) -> None:
        """Store files as a snapshot, unless it is here. With `repair`, it must also be intact. Raises HostError."""
        is_stored = self.is_intact(digest) if repair else self.has(digest)
        if is_stored:
            return
        try:
            if repair:
                discard(self.folder(digest))
            self._write_through_draft(digest, files)
        except OSError as error:
            if not self.has(digest):  # or else another caller got there first
                raise HostError(
                    f"Cannot store a bot in {self.root}: {error.strerror}. Check the disk's space and permissions."
                ) from None

    def _write_through_draft(self, digest: str, files: Files) -> None:
        """Write files to a draft folder, and rename it to the snapshot's folder once they are all on the disk."""
        self.root.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.root))
        try:
            for name, data in files.items():
                path = draft / on_disk(name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            reset_modes(draft)
            share_files(draft, self.root.parent)
            sync_tree(draft)
            draft.rename(self.folder(digest))
            sync(self.root)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def hash_of(path: Path, skip: Collection[Path] = ()) -> str:
    """Return the hash that a snapshot of this path would have, writing nothing. Raises BotError or HostError."""
    return _hash(_bot_files(path, skip))


def discard(folder: Path) -> None:
    """Delete a snapshot or a build. It is renamed first, so that an interruption leaves no part under its name."""
    trash = folder.with_name(f".draft-{secrets.token_hex(8)}")
    with suppress(FileNotFoundError):
        folder.rename(trash)
        if trash.is_dir() and not trash.is_symlink():
            remove(str(trash.absolute()))
        else:
            trash.unlink()


def reset_modes(folder: Path) -> None:
    """Let anyone read and run all that is in a snapshot or a build. A zip file or a `chmod` may have undone that."""
    for path in walk(folder):
        with suppress(OSError):  # as on a read-only disk
            mode = path.lstat().st_mode
            if stat.S_IMODE(mode) != MODE and not stat.S_ISLNK(mode):
                path.chmod(MODE)


def _records(files: Files) -> Iterator[bytes]:
    """Yield the form in which a bot is hashed and sent: each file's path, size and bytes, in order of path."""
    for name in sorted(files):
        yield b"%b\0%d\0" % (name.encode(), len(files[name]))
        yield files[name]


def _hash(files: Files) -> str:
    digest = hashlib.sha256()
    for record in _records(files):
        digest.update(record)
    return digest.hexdigest()


def _parse_records(records: bytes) -> Files:
    """Turn the joined output of `_records` back into files. Raises ValueError for a path that is not safe to write."""
    files: Files = {}
    position = 0
    while len(files) < MAX_FILES:
        header = _RECORD_HEADER.match(records, position)
        if not header:
            break
        name = header[1].decode()
        size = int(header[2])
        if any(part in ("", ".", "..") for part in name.split("/")):
            raise ValueError(f"{name!r} leads out of the snapshot")
        position = header.end() + size
        files[name] = records[header.end() : position]
    return files


@blaming_the_files()
def _bot_files(path: Path, skip: Collection[Path]) -> Files:
    """Read the bot at a path, taking it out of its archives and wrapping folders. Raises BotError or HostError."""
    files = _unwrapped(read_files(list_path(path, skip)))
    opened = 0
    while archive := _lone_archive(files):
        opened += 1
        if opened > MAX_NESTING:
            raise BotError(f"It is packed in over {MAX_NESTING} archives, one inside the other. Pack it once.")
        files = _unwrapped(read_files(list_archive(files[archive])))
    if not files:
        raise BotError("It holds no files. Hand in the bot's source code.")
    if len(files) == 1:
        files = {without_txt(name): data for name, data in files.items()}
    return {name: _as_unix_text(name, data) for name, data in files.items()}


def _unwrapped(files: Files) -> Files:
    """Return the files without the folders that only wrap them, and without whatever lay beside those folders."""
    while folder := _wrapping_folder(files):
        prefix = f"{folder}/"
        files = {name.removeprefix(prefix): data for name, data in files.items() if name.startswith(prefix)}
    return files


def _wrapping_folder(files: Files) -> str | None:
    """Return the top folder that has only documents and hidden folders beside it, unless the code may need its name."""
    top_files = {name for name in files if "/" not in name and not is_document(name)}
    top_folders = {name.partition("/")[0] for name in files if "/" in name}
    tops = top_files | top_folders
    visible_tops = {name for name in tops if not name.startswith(".")}
    candidates = visible_tops or tops
    if len(candidates) != 1 or not candidates.isdisjoint(top_files):
        return None
    folder = candidates.pop()
    if f"{folder}/bot.yaml" in files:
        return folder
    is_python_package = f"{folder}/__init__.py" in files and f"{folder}/__main__.py" in files
    if folder in _CODE_FOLDERS or is_python_package:
        return None
    return folder


def _lone_archive(files: Files) -> str | None:
    """Return the name of an archive that has only documents and data beside it, if there is one."""
    names = sorted(name for name in files if not is_document_or_data(name.rpartition("/")[2]))
    if len(names) > 1 and all(map(is_archive, names)):
        raise BotError(
            f"It holds several archives: {join_words(quoted_path((name,)) for name in names)}. Keep only one."
        )
    if len(names) != 1 or _RUNNABLE_ARCHIVE.fullmatch(names[0]):
        return None
    name = names[0]
    return name if is_archive(name) or looks_packed(files[name]) else None


def _as_unix_text(name: str, data: bytes) -> bytes:
    """Remove the BOM and carriage returns from a file that they would break. Other files stay as they are."""
    is_script = data.startswith((b"#!", codecs.BOM_UTF8 + b"#!"))
    needs_unix_text = is_script or _NEEDS_UNIX_TEXT.fullmatch(name)
    if needs_unix_text and b"\0" not in data:  # a zero byte marks binary data
        return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return data
