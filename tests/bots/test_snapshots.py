import errno
import gzip
import hashlib
import os
import random
import stat
import struct
import tarfile
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arena.bots import SnapshotStore, name_of, submissions_in
from arena.bots.listing import MAX_BYTES, MAX_FILES, list_path, read_files
from arena.errors import BotError, HostError
from tests.bots.packing import tarred, write, zipped

BOT = {"main.py": "print(1)\n", "data/é.txt": "2"}
HASH = "e155fbb6f5fb1653b281ee2b0fb9e0ca127bb659d1218442146df5b9f5759690"  # by sha256sum, of paths, sizes and bytes
JUNK = dict.fromkeys(
    [
        ".git/HEAD",
        "__pycache__/a.pyc",
        "env/pyvenv.cfg",
        "env/lib/a.py",
        "target/CACHEDIR.TAG",
        ".DS_Store",
        "main.py~",
    ],
    "x",
)


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def link(target):
    return tarfile.SYMTYPE, target


def zip_member(name, kind):
    member = zipfile.ZipInfo(name)
    member.external_attr = kind << 16
    return member


def claiming(size, kind=tarfile.REGTYPE):
    """A tar that only says that it is huge."""
    member = tarfile.TarInfo("big")
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


def understated(method):
    """A zip whose member expands to more than it says."""
    return zipped({"a": bytes(1_000_000)}, method).replace((1_000_000).to_bytes(4, "little"), b"\x09\0\0\0")


def snapshot(snapshots, digest):
    folder = snapshots.folder(digest)
    assert {path.lstat().st_mode for path in [folder, *folder.rglob("*")]} <= {0o40755, 0o100755}
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def snapshots(tmp_path):
    return SnapshotStore(tmp_path / "snapshots")


@pytest.fixture
def add(snapshots, tmp_path):
    return lambda data: snapshots.add(write(tmp_path, {"in.zip": data}) / "in.zip")


@pytest.mark.parametrize(
    "files",
    [
        BOT,
        BOT | JUNK,
        under("my bot/", BOT),
        {"main.py": BOT["main.py"], "data/e\u0301.txt": "2"},
        {"a.zip": zipped(BOT), "receipt.txt": "on time", "comments.html": ""},
        {"a.zip": zipped(under("a/a/", BOT | JUNK) | {"__MACOSX/a/._main.py": "", "a/": "", "README.md": ""})},
        {"a.zip": zipped({name.replace("/", "\\"): text for name, text in under("a/", BOT).items()})},
        {"a.zip": zipped({"main.py": BOT["main.py"], "data/@.txt": "2"}).replace(b"@.txt", b"\x82.txt")},
        {"a.zip": zipped({"main.py": BOT["main.py"], "data/@@.txt": "2"}).replace(b"@@.txt", "é.txt".encode())},
        {"a.zip": zipped({"Ada/upload.tgz": tarred(BOT), "Ada/receipt.pdf": ""})},
        {"no extension": tarred(under("./", BOT), "")},
        {"a.tar.bz2": tarred(under("long" * 50 + "/", BOT), "bz2", format=tarfile.GNU_FORMAT)},
        {"a.tar.xz": tarred(under("long" * 50 + "/", BOT), "xz", pax_headers={"comment": "git"})},
        {"a.tar.gz": tarred(BOT, format=tarfile.USTAR_FORMAT, encoding="latin-1")},
        {"a.tgz": tarred(BOT | {"env/pyvenv.cfg": "", "env/bin/python": link("/usr/bin/python3"), "x": link("gone")})},
    ],
)
def test_the_hash_does_not_depend_on_the_packaging(snapshots, tmp_path, files):
    assert snapshots.add(write(tmp_path / "bot", files)) == HASH
    assert snapshot(snapshots, HASH) == BOT
    assert snapshots.hashes() == [HASH]


def test_the_hash_tells_bots_apart(add):
    others = [{"a": "bc"}, {"ab": "c"}, {"a": "b", "c": ""}, {"a": "", "c": "b"}]
    assert len({add(zipped(files)) for files in others}) == len(others)


@pytest.mark.parametrize("name", ["bot.py", "bot.jar", "src/main.c"])
def test_what_is_not_wrapping_stays(snapshots, add, name):
    content = zipped(BOT) if name.endswith("jar") else "x"
    assert (snapshots.folder(add(zipped({name: content}))) / name).is_file()


def test_links_within_become_copies(snapshots, tmp_path, add):
    expected = BOT | {"b": "2", "c": "2", "more/é.txt": "2"}
    links = {"b": link("more/é.txt"), "c": (tarfile.LNKTYPE, "data/é.txt"), "more": link("data/../data")}
    assert snapshot(snapshots, add(tarred(BOT | links))) == expected
    folder = write(tmp_path / "bot", BOT)
    for name, target in {"b": "more/é.txt", "c": folder / "b", "more": "data"}.items():
        (folder / name).symlink_to(target)
    assert snapshot(snapshots, snapshots.add(folder)) == expected


@pytest.mark.parametrize("target", ["/no/such/folder", "../../gone", "gone"])
def test_an_unused_link_that_leads_nowhere_is_left_out(snapshots, tmp_path, add, target):
    (write(tmp_path / "bot", BOT) / "logs").symlink_to(target)
    assert add(tarred(BOT | {"logs": link(target)})) == snapshots.add(tmp_path / "bot") == HASH


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_may_use_other_methods(add, method):
    assert add(zipped(BOT, method)) == HASH
    assert add(zipped({"a.py": "1", "empty": ""}, method)) == add(zipped({"a.py": "1", "empty": ""}))


@pytest.mark.parametrize(("written_for", "name"), [(b"data/_.txt", "data/é.txt"), (b"renamed since", "data/_.txt")])
def test_a_zips_unicode_path_field_names_the_file_unless_it_is_stale(snapshots, add, written_for, name):
    member = zipfile.ZipInfo("data/_.txt")
    field = struct.pack("<BL", 1, zlib.crc32(written_for)) + "data/é.txt".encode()
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert snapshot(snapshots, add(zipped({"main.py": "1", member: "2"}))) == {"main.py": "1", name: "2"}


def test_skipped_paths_and_the_store_itself_are_left_out(tmp_path):
    write(tmp_path, BOT | {"results/db": "x", "tournaments.yaml": "seed: 1"})
    snapshots, skip = SnapshotStore(tmp_path / "snapshots"), (tmp_path / "results", tmp_path / "tournaments.yaml")
    (tmp_path / "peek").symlink_to("results/db")
    assert [snapshots.add(tmp_path, skip=skip) for _ in range(2)] == [HASH, HASH]


REFUSED = {
    "parent": (lambda: zipped({"../evil": ""}), "outside the bot's folder"),
    "backslashes": (lambda: zipped({"a\\..\\..\\evil": ""}), "outside the bot's folder"),
    "absolute": (lambda: tarred({"/evil": ""}), "outside the bot's folder"),
    "drive": (lambda: zipped({"C:\\evil": ""}), "outside the bot's folder"),
    "link": (lambda: tarred({"a": link("/elsewhere")}), "points outside"),
    "zip link": (lambda: zipped({zip_member("a", stat.S_IFLNK): "../x"}), "points outside"),
    "chain": (lambda: tarred({"b": link("d/e/up/../.."), "d/e/up": link("../../f")}), "points outside"),
    "hard link": (lambda: tarred({"a": (tarfile.LNKTYPE, "../x")}), "outside the bot's folder"),
    "through a link": (lambda: tarred({"a": link("b"), "a/evil": ""}), "both a file and a folder"),
    "circle": (lambda: tarred({"a": link("b"), "b": link("a")}), "in a circle"),
    "own folder": (lambda: tarred({"d/a": link("..")}), "leads back"),
    "link bomb": (
        lambda: tarred({f"d{n}/{name}": link(f"../d{n + 1}") for n in range(25) for name in "ab"}),
        "over 10,000 files",
    ),
    "device": (lambda: tarred({"a": (tarfile.CHRTYPE, "")}), "a device"),
    "zip pipe": (lambda: zipped({zip_member("a", stat.S_IFIFO): ""}), "a device"),
    "size": (lambda: claiming(2**40), "over the limit of 256 MiB"),
    "one big file": (lambda: claiming(MAX_BYTES + 1), "over the limit of 256 MiB"),
    "header": (lambda: claiming(2**28, tarfile.XHDTYPE), "damaged"),
    "negative size": (lambda: claiming(-512), "damaged"),
    "sparse": (lambda: claiming(0, tarfile.GNUTYPE_SPARSE), "sparse"),
    "copies": (lambda: tarred({"a": bytes(2**20)} | {f"b{n}": link("a") for n in range(256)}), "256 MiB"),
    "count": (lambda: zipped(dict.fromkeys(map(str, range(MAX_FILES + 1)), ""), 0), "over 10,000 files"),
    "depth": (lambda: zipped({"a/" * 33 + "b": ""}), "32 folders deep"),
    "name": (lambda: zipped({"é" * 128: ""}), "too long"),
    "nesting": (lambda: zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped(BOT)})})}), "over 3 archives"),
    "two archives": (lambda: zipped({"a.zip": "", "b.zip": ""}), "several archives: 'a.zip' and 'b.zip'"),
    "method": (lambda: zipped({"a": ""}).replace(b"\x14\0\0\0\x08", b"\x14\0\0\0\x09"), "unusual compression"),
    "used link": (lambda: tarred({"a.py": "import kit", "kit.py": link("/elsewhere/kit.py")}), "points outside"),
    "bzip2 past its size": (lambda: understated(zipfile.ZIP_BZIP2), "damaged"),
    "lzma past its size": (lambda: understated(zipfile.ZIP_LZMA), "damaged"),
    "password": (lambda: zipped({"a": ""}).replace(b"\x14\0\0\0\x08", b"\x14\0\x01\0\x08"), "password"),
    "rar": (lambda: b"Rar!\x1a\x07", "RAR archive"),
    "cut zip": (lambda: zipped(BOT)[:-30], "damaged"),
    "cut tar": (lambda: tarred(BOT, "")[:1024], "damaged"),
    "not a tar": (lambda: gzip.compress(b"print(1)"), "not really an archive"),
    "empty": (lambda: zipped(JUNK), "holds no files"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_archives_are_refused_with_nothing_written(add, tmp_path, case):
    make, message = REFUSED[case]
    with pytest.raises(BotError, match=message):
        add(make())
    assert os.listdir(tmp_path) == ["in.zip"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (os.mkfifo, "a pipe"),
        (lambda path: (path.symlink_to("../other"), path.touch()), "points outside"),
        (lambda path: path.symlink_to(path.parent.parent), "points outside"),
        (lambda path: (path.touch(), os.truncate(path, MAX_BYTES + 1)), "256 MiB"),
    ],
)
def test_bad_folders_are_refused_without_naming_a_local_path(snapshots, tmp_path, spoil, message):
    spoil(write(tmp_path / "bot", BOT) / "odd")
    with pytest.raises(BotError, match=message) as caught:
        snapshots.add(tmp_path / "bot")
    assert str(tmp_path) not in str(caught.value)


def test_a_full_disk_is_not_the_bots_fault(snapshots, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = write(tmp_path / "bot", BOT)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(HostError, match="No space left"):
        snapshots.add(folder)
    assert os.listdir(snapshots.root) == []


def test_only_scripts_lose_their_carriage_returns(snapshots, add):
    files = {"run.sh": b"a\r\n", "packed.sh": b"#!/bin/sh\r\n\0\r\n", "bot.py": b"a\r\n"}
    folder = snapshots.folder(add(zipped(files)))
    assert {name: (folder / name).read_bytes() for name in files} == files | {"run.sh": b"a\n"}


def test_a_file_that_changes_after_it_was_listed_is_refused(tmp_path):
    listing = list(list_path(write(tmp_path, BOT), ()))
    write(tmp_path, {"main.py": "longer than it was"})
    with pytest.raises(BotError, match="changed while it was being read"):
        read_files(listing)


def test_callers_may_race(snapshots, tmp_path):
    folder = write(tmp_path / "bot", BOT)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(snapshots.add, [folder] * 16)) == {HASH}
    assert os.listdir(snapshots.root) == [HASH]


def test_a_snapshot_travels_only_intact(snapshots, add, tmp_path):
    other, data = SnapshotStore(tmp_path / "other"), snapshots.pack(add(zipped(BOT)))
    for damaged in (data[:-9], b"junk", zlib.compress(b"main.py\x000\x00")):
        with pytest.raises(HostError, match="damaged on its way"):
            other.unpack(HASH, damaged)
    assert other.hashes() == []
    other.unpack(HASH, data)
    assert snapshot(other, HASH) == BOT
    write(other.folder(HASH), {"main.py": "altered"})
    with pytest.raises(HostError, match="was altered"):
        other.pack(HASH)


def test_any_name_survives_the_journey_but_none_escapes(snapshots, tmp_path):
    files = {"C:/a\\..\\b": "1", "line\nbreak": ""}
    other, digest = SnapshotStore(tmp_path / "other"), snapshots.add(write(tmp_path / "bot", files))
    other.unpack(digest, snapshots.pack(digest))
    assert snapshot(other, digest) == files
    forged = b"../evil\x000\x00"
    with pytest.raises(HostError):
        other.unpack(hashlib.sha256(forged).hexdigest(), zlib.compress(forged))
    assert os.listdir(other.root) == [digest]


@pytest.mark.parametrize("packing", ["zip", "", "gz", "bz2", "xz"])
def test_damaged_archives_are_read_or_refused(snapshots, add, packing):
    rng = random.Random(packing)
    whole = zipped(BOT) if packing == "zip" else tarred(BOT | {"b": link("main.py")}, packing)
    refused = 0
    for _ in range(200):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(min(len(data), 3000))] = rng.choice([0, 0xFF, rng.randrange(256)])
        try:
            digest = add(bytes(data))
        except BotError:
            refused += 1
        else:
            snapshots.unpack(digest, snapshots.pack(digest))
    assert refused > 0


def test_names(tmp_path):
    bots = {
        "a.tar.gz": "a",
        "Zoe\u0301 B.ZIP": "Zoé B",
        "v1.10": "v1.10",
        "x.c++": "x",
        "receipt_bot.py": "receipt_bot",
    }
    ignored = [".keep", "a.txt", "README", "Thumbs.db", "grades.csv", "__MACOSX/a"]
    write(tmp_path, dict.fromkeys([*bots, *ignored, "j.doe/bot.py"], ""))
    expected = {name: tmp_path / file for file, name in bots.items()} | {"j.doe": tmp_path / "j.doe"}
    assert submissions_in(tmp_path) == expected
    assert name_of(tmp_path / "j.doe/src/..") == "j.doe"
