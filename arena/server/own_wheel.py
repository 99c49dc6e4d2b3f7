"""The wheel of the UNO Arena that is running, so that entrants can install the contest's own version."""

import base64
import hashlib
import io
import re
import zipfile
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import arena
from arena.bots.names import is_junk
from arena.files import walk
from arena.paths import example_bots

_WHEEL_FILE_TEXT = "Wheel-Version: 1.0\nGenerator: uno-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_EXAMPLES = ("random", "greedy", "bluffer", "counter", "tactician", "searcher", "starters", "search-templates")
_PLAIN_CONTEST = b"bots: {random: bots/random, greedy: bots/greedy}\ntournaments: [{name: league}]\n"


class Wheel(NamedTuple):
    """A wheel's file name and bytes."""

    name: str
    data: bytes


@cache
def own_wheel() -> Wheel:
    """Build a wheel of the running package.

    The version ends in a hash of the files, so that pip replaces any other build of the same release.
    """
    files = _package_files()
    digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:8]
    version = f"{arena.__version__}+{digest}"
    info_folder = f"uno_arena-{version}.dist-info"
    for name, text in _metadata_texts(version).items():
        files[f"{info_folder}/{name}"] = text.encode()
    record_name = f"{info_folder}/RECORD"
    record_lines = [f"{name},sha256={_record_digest(data)},{len(data)}\n" for name, data in files.items()]
    record_lines.append(f"{record_name},,\n")
    files[record_name] = "".join(record_lines).encode()
    return Wheel(f"uno_arena-{version}-py3-none-any.whl", _zipped(files))


def _metadata_texts(version: str) -> dict[str, str]:
    """The files of the wheel's dist-info folder by name, apart from RECORD."""
    installed = distribution("uno-arena")
    metadata = installed.read_text("METADATA") or ""
    return {
        "METADATA": re.sub("(?m)^Version: .*", f"Version: {version}", metadata, count=1),
        "WHEEL": _WHEEL_FILE_TEXT,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
    }


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def _package_files() -> dict[str, bytes]:
    """The contents of the package and its examples, by their paths in the wheel.

    In a checkout the examples are beside the package, where an organiser may keep secret bots and seeds too.
    So only the known examples are taken from there, and the tournament file is a plain one.
    """
    package = Path(arena.__file__).parent
    folders = {"arena": package}  # by their paths in the wheel
    files = {}
    is_checkout = not example_bots().is_relative_to(package)
    if is_checkout:
        for name in _EXAMPLES:
            folders[f"arena/_examples/bots/{name}"] = example_bots() / name
        folders["arena/_examples/protocol"] = example_bots().parent / "protocol"
        files["arena/_examples/tournaments.yaml"] = _PLAIN_CONTEST
    for folder_in_wheel, folder in folders.items():
        paths = walk(folder, lambda entry: is_junk(entry.name))
        for path in sorted(filter(Path.is_file, paths)):
            path_in_wheel = Path(folder_in_wheel, path.relative_to(folder))
            files[path_in_wheel.as_posix()] = path.read_bytes()
    return files


def _record_digest(data: bytes) -> str:
    """A file's hash in the form that a wheel's RECORD has."""
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
