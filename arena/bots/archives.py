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

_MAX_HEADER_BYTES = 2**16  # for a link's target, or one extended header of a tar
_MAX_TOTAL_HEADER_BYTES = 2**24  # for all the extended headers together
_TAR_EXTENDED_TYPES = b"xXgLK"  # the types of header that describe other members: pax's three and GNU's two
_ZIP_DIRECTORY_ENTRY = b"PK\x01\x02"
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
            yield from _list_tar(_decompressed_stream(data))


def _decompressed_stream(data: bytes) -> Any:
    """Return a file from which to read the data, decompressed if it is in gzip, bzip2 or xz."""
    for magic, open_compressed in _COMPRESSORS.items():
        if data.startswith(magic):
            return open_compressed(io.BytesIO(data))
    return io.BytesIO(data)


def _is_tar(data: bytes) -> bool:
    return data[257:263] in (b"ustar\x00", b"ustar ")


@contextmanager
def _reporting_damage() -> Iterator[None]:
    """Turn any error in decoding an archive into a BotError."""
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


def _split_path(name: str) -> Parts:
    """Split a member's name into its parts. Raises BotError if the name could lead outside the bot's folder."""
    parts = tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))
    is_absolute = parts and re.match(r"[/\\]|[A-Za-z]:[/\\]", name)
    if is_absolute or ".." in parts or "\0" in name:
        raise BotError(
            f"{quoted_path(parts[-2:])} would be unpacked outside the bot's folder. Pack it from that folder."
        )
    return parts


def _list_zip(data: bytes) -> Iterator[tuple[Parts, Entry]]:
    if data.count(_ZIP_DIRECTORY_ENTRY) > MAX_LISTED:  # zipfile cannot be stopped while it reads the directory
        raise too_many()
    archive = zipfile.ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        name = _zip_name(member)
        parts = _split_path(name)
        kind = stat.S_IFMT(member.external_attr >> 16)  # from the Unix mode, so 0 if the zip records none
        if name.endswith(("/", "\\")) or kind == stat.S_IFDIR or not parts:
            continue
        if kind == stat.S_IFLNK and member.file_size <= _MAX_HEADER_BYTES:
            yield parts, SymbolicLink(decoded(_read_zip(archive, member)))
        elif kind in (0, stat.S_IFREG):
            yield parts, File(member.file_size, partial(_read_zip, archive, member))
        else:
            yield parts, None


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Return a member's name, from Info-ZIP's Unicode Path field if it has one. zipfile reads that only since 3.12."""
    raw = member.orig_filename.encode("utf-8" if member.flag_bits & _ZIP_UTF8 else "cp437")
    # The field is valid only if it starts with its version, 1, and the checksum of the ordinary name.
    valid_prefix = struct.pack("<BL", 1, zlib.crc32(raw))
    extra = io.BytesIO(member.extra)
    while len(header := extra.read(4)) == 4:
        kind, size = struct.unpack("<HH", header)
        field = extra.read(size)
        if kind == _ZIP_UNICODE_PATH and field.startswith(valid_prefix):
            raw = field.removeprefix(valid_prefix) or raw
    # macOS and many tools write UTF-8 names without setting the flag that says so.
    return decoded(raw.partition(b"\0")[0], "cp437")


def _read_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ZIP_ENCRYPTED:
        raise BotError("The archive has a password. Pack the bot again without one.")
    with _reporting_damage():
        if member.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            return _read_bzip2_or_lzma(archive, member)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BotError(f"The zip uses an unusual compression method. {_REPACK}")
        with archive.open(member) as file:
            return file.read(member.file_size + 1)


def _read_bzip2_or_lzma(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Read a bzip2 or LZMA member, no further than its stated size. zipfile puts no bound on what they expand to."""
    stored = copy.copy(member)
    stored.compress_type = zipfile.ZIP_STORED
    stored.file_size = member.compress_size
    del stored.CRC  # the checksum is of the expanded bytes, so zipfile must not test it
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
    """List a tar, header by header. Raises BotError beyond the limits, and other errors if the tar is damaged."""
    # TarFile would follow extended headers and maps of sparse files at any cost, so tarfile only parses single headers.
    extended: dict[bytes, bytes] = {}  # what extended headers have said about the next member
    extended_bytes = 0
    for _ in range(2 * MAX_LISTED):
        block = stream.read(tarfile.BLOCKSIZE)
        if block == bytes(tarfile.BLOCKSIZE):  # a block of zeros ends the archive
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
        if member.type in _TAR_EXTENDED_TYPES:
            extended_bytes += member.size
            if member.size > _MAX_HEADER_BYTES or extended_bytes > _MAX_TOTAL_HEADER_BYTES:
                raise ValueError
            extended |= _parse_extended_header(member.type, stream.read(member.size))
        else:
            file = File(member.size, partial(_read_tar, stream, start, member), position=start)
            yield from _tar_entry(member, extended, file)
            extended = {}
        padding = -member.size % tarfile.BLOCKSIZE
        stream.seek(start + member.size + padding)
    raise too_many()


def _parse_extended_header(kind: bytes, data: bytes) -> dict[bytes, bytes]:
    """Return the path, link target and sparse flag that a GNU or pax header gives the next member."""
    if kind == tarfile.GNUTYPE_LONGNAME:
        return {b"path": data.rstrip(b"\0")}
    if kind == tarfile.GNUTYPE_LONGLINK:
        return {b"linkpath": data.rstrip(b"\0")}
    if kind == tarfile.XGLTYPE:  # this header is about the whole archive
        return {}
    return dict(re.findall(rb"(?m)^\d+ (path|linkpath|GNU\.sparse)[.=](.*)$", data))


def _tar_entry(member: tarfile.TarInfo, extended: dict[bytes, bytes], file: File) -> Iterator[tuple[Parts, Entry]]:
    """Yield a member's path and entry, or nothing for a folder. The entry is `file` if the member is a plain file."""
    name = decoded(extended.get(b"path", member.name.encode("latin-1")))
    parts = _split_path(name)
    target = decoded(extended.get(b"linkpath", member.linkname.encode("latin-1")))
    if member.type == tarfile.GNUTYPE_SPARSE or b"GNU.sparse" in extended:
        raise BotError(f"{quoted_path(parts)} is stored as a sparse file. Pack the bot again as a .zip.")
    if member.isdir() or not parts:
        return
    if member.issym():
        yield parts, SymbolicLink(target)
    elif member.islnk():  # a hard link's target is taken from the top of the archive
        up_to_the_top = "../" * (len(parts) - 1)
        yield parts, SymbolicLink(up_to_the_top + "/".join(_split_path(target)))
    elif member.isreg():
        yield parts, file
    else:
        yield parts, None


def _read_tar(stream: Any, start: int, member: tarfile.TarInfo) -> bytes:
    with _reporting_damage():
        stream.seek(start)
        return bytes(stream.read(member.size))
