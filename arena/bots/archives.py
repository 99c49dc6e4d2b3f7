"""Listing an untrusted zip or tar. Nothing is extracted to disk, so no name in it can reach a real path."""

import bz2
import copy
import gzip
import io
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from arena.bots.listing import (
    MAX_LISTED,
    MAX_LISTED_BYTES,
    Entry,
    File,
    Parts,
    SymbolicLink,
    quoted_path,
    too_big,
    too_many,
)
from arena.bots.names import decoded
from arena.errors import BotError

_MAX_HEADER = 2**16  # a link's target, or one extended header of a tar
_MAX_HEADERS = 2**24  # all the extended headers together
_ZIP_UTF8 = 0x800
_ZIP_ENCRYPTED = 0x1
_ZIP_UNICODE_PATH = 0x7075
_MAX_LZMA_MEMORY = 2**28
_COMPRESSORS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_UNSUPPORTED = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}
_REPACK = "Pack the bot again as an ordinary .zip or .tar.gz."


def looks_packed(data: bytes) -> bool:
    """Whether these bytes start as an archive does."""
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06", *_COMPRESSORS, *_UNSUPPORTED)) or _is_tar(data)


def list_archive(data: bytes) -> Iterator[tuple[Parts, Entry]]:
    """List everything in an archive but its folders. Its bytes decide its format. Raises BotError."""
    for magic, kind in _UNSUPPORTED.items():
        if data.startswith(magic):
            raise BotError(f"It is a {kind} archive, which cannot be opened here. {_REPACK}")
    with _reporting_damage():
        if data.startswith(b"PK") and not _is_tar(data):
            yield from _list_zip(data)
        else:
            opener = next((opener for magic, opener in _COMPRESSORS.items() if data.startswith(magic)), None)
            yield from _list_tar(opener(io.BytesIO(data)) if opener else io.BytesIO(data))


def _is_tar(data: bytes) -> bool:
    return data[257:263] in (b"ustar\x00", b"ustar ")


@contextmanager
def _reporting_damage() -> Iterator[None]:
    # The archive is in memory, so even an OSError is about its bytes and not about this machine.
    try:
        yield
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        lzma.LZMAError,
        zlib.error,
        EOFError,
        NotImplementedError,
        OSError,
        OverflowError,
        ValueError,
    ):
        raise BotError(f"The archive is damaged, cut short, or not really an archive. {_REPACK}") from None


def _parts(name: str) -> Parts:
    parts = tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))
    if ".." in parts or "\0" in name or (parts and re.match(r"[/\\]|[A-Za-z]:[/\\]", name)):
        raise BotError(
            f"{quoted_path(parts[-2:])} would be unpacked outside the bot's folder. Pack it from that folder."
        )
    return parts


def _list_zip(data: bytes) -> Iterator[tuple[Parts, Entry]]:
    if data.count(b"PK\x01\x02") > MAX_LISTED:  # zipfile would read the whole directory before it could be stopped
        raise too_many()
    archive = zipfile.ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        parts = _parts(name := _zip_name(member))
        kind = stat.S_IFMT(member.external_attr >> 16)
        if name.endswith(("/", "\\")) or kind == stat.S_IFDIR or not parts:
            continue
        if kind == stat.S_IFLNK and member.file_size <= _MAX_HEADER:
            yield parts, SymbolicLink(decoded(_read_zip(archive, member)))
        elif kind in (0, stat.S_IFREG):
            yield parts, File(member.file_size, partial(_read_zip, archive, member))
        else:
            yield parts, None


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Return a member's name, from Info-ZIP's Unicode Path field if it has one. zipfile reads that only since 3.12."""
    raw = member.orig_filename.encode("utf-8" if member.flag_bits & _ZIP_UTF8 else "cp437")
    current = struct.pack("<BL", 1, zlib.crc32(raw))  # the field's version, and the name that it was written for
    extra = io.BytesIO(member.extra)
    while len(header := extra.read(4)) == 4:
        kind, size = struct.unpack("<HH", header)
        field = extra.read(size)
        if kind == _ZIP_UNICODE_PATH and field.startswith(current):
            raw = field.removeprefix(current) or raw
    # macOS and many tools write UTF-8 names without setting the flag that says so.
    return decoded(raw.partition(b"\0")[0], "cp437")


def _read_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ZIP_ENCRYPTED:
        raise BotError("The archive has a password. Pack the bot again without one.")
    with _reporting_damage():
        if member.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            return _expand(archive, member)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BotError(f"The zip uses an unusual compression method. {_REPACK}")
        with archive.open(member) as file:
            return file.read(member.file_size + 1)


def _expand(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Read a bzip2 or LZMA member, no further than its stated size. zipfile puts no bound on what they expand to."""
    stored = copy.copy(member)
    stored.compress_type = zipfile.ZIP_STORED
    stored.file_size = member.compress_size
    del stored.CRC  # it is that of the expanded bytes
    packed = archive.read(stored)
    if member.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, member.file_size)
    else:
        as_lzma_file = packed[4:9] + b"\xff" * 8 + packed[9:]  # its properties, an unknown size, and its data
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, _MAX_LZMA_MEMORY).decompress(as_lzma_file, member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile
    return data


def _list_tar(stream: Any) -> Iterator[tuple[Parts, Entry]]:
    # TarFile would follow extended headers and maps of sparse files at any cost, so it only parses single headers.
    extended: dict[bytes, bytes] = {}
    spent = 0
    for _ in range(2 * MAX_LISTED):
        block = stream.read(tarfile.BLOCKSIZE)
        if block == bytes(tarfile.BLOCKSIZE):
            stream.read(2**20)  # reaching the end makes the decompressor check its checksum
            return
        member = tarfile.TarInfo.frombuf(block, "latin-1", "strict")  # keeps the names' bytes, for `decoded`
        if member.isdir() or member.issym() or member.islnk():
            member.size = 0  # whatever the header says, no data follows
        start = stream.tell()
        if member.size < 0:
            raise ValueError
        if start + member.size > MAX_LISTED_BYTES:
            raise too_big()
        if member.type in b"xXgLK":
            spent += member.size
            if member.size > _MAX_HEADER or spent > _MAX_HEADERS:
                raise ValueError
            extended |= _extended(member.type, stream.read(member.size))
        else:
            yield from _tar_entry(member, extended, File(member.size, partial(_read_tar, stream, start, member), start))
            extended = {}
        stream.seek(start + member.size + -member.size % tarfile.BLOCKSIZE)
    raise too_many()


def _extended(kind: bytes, data: bytes) -> dict[bytes, bytes]:
    """Return the path, link target and sparse flag that a GNU or pax header gives the next member."""
    if kind in b"LK":
        return {b"path" if kind == b"L" else b"linkpath": data.rstrip(b"\0")}
    return dict(re.findall(rb"(?m)^\d+ (path|linkpath|GNU\.sparse)[.=](.*)$", data)) if kind != b"g" else {}


def _tar_entry(member: tarfile.TarInfo, extended: dict[bytes, bytes], file: File) -> Iterator[tuple[Parts, Entry]]:
    parts = _parts(decoded(extended.get(b"path", member.name.encode("latin-1"))))
    target = decoded(extended.get(b"linkpath", member.linkname.encode("latin-1")))
    if member.type == tarfile.GNUTYPE_SPARSE or b"GNU.sparse" in extended:
        raise BotError(f"{quoted_path(parts)} is stored as a sparse file. Pack the bot again as a .zip.")
    if member.isdir() or not parts:
        return
    if member.issym():
        yield parts, SymbolicLink(target)
    elif member.islnk():  # a hard link's target is taken from the top of the archive
        yield parts, SymbolicLink("../" * (len(parts) - 1) + "/".join(_parts(target)))
    else:
        yield parts, file if member.isreg() else None


def _read_tar(stream: Any, start: int, member: tarfile.TarInfo) -> bytes:
    with _reporting_damage():
        stream.seek(start)
        return bytes(stream.read(member.size))
