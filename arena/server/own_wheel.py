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

_WHEEL = "Wheel-Version: 1.0\nGenerator: uno-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_EXAMPLES = ("random", "greedy", "bluffer", "counter", "tactician", "searcher", "starters", "search-templates")
_PLAIN_CONTEST = b"bots: {random: bots/random, greedy: bots/greedy}\ntournaments: [{name: league}]\n"


class Wheel(NamedTuple):
    """A wheel's file name and bytes."""

    name: str
    data: bytes


@cache
def own_wheel() -> Wheel:
    """Its version ends in a hash of its files, so that pip replaces any other build of the same release."""
    files = _package_files()
    digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:8]
    version = f"{arena.__version__}+{digest}"
    installed = distribution("uno-arena")
    info = f"uno_arena-{version}.dist-info"
    metadata = re.sub("(?m)^Version: .*", f"Version: {version}", installed.read_text("METADATA") or "", count=1)
    texts = {"METADATA": metadata, "WHEEL": _WHEEL, "entry_points.txt": installed.read_text("entry_points.txt") or ""}
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return Wheel(f"uno_arena-{version}-py3-none-any.whl", packed.getvalue())


def _package_files() -> dict[str, bytes]:
    """In a checkout the examples are beside the package, where an organiser may keep secret bots and seeds too."""
    package = Path(arena.__file__).parent
    places = {"arena": package}
    files = {}
    if not example_bots().is_relative_to(package):
        places |= {f"arena/_examples/bots/{name}": example_bots() / name for name in _EXAMPLES}
        places["arena/_examples/protocol"] = example_bots().parent / "protocol"
        files["arena/_examples/tournaments.yaml"] = _PLAIN_CONTEST
    for place, top in places.items():
        for path in sorted(filter(Path.is_file, walk(top, lambda each: is_junk(each.name)))):
            files[Path(place, path.relative_to(top)).as_posix()] = path.read_bytes()
    return files


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
