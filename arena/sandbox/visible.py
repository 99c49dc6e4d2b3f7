"""Which of the host's files a confined program can read."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_LIBRARIES = ("/lib", "/lib32", "/lib64", "/libx32", "/etc/ld.so.cache")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
SYSTEM = tuple(map(Path, ("/usr", "/bin", *_LIBRARIES, "/etc/alternatives", *_DEVICES)))


def resolve(wanted: Iterable[Path], private: Iterable[Path]) -> tuple[list[str], dict[str, str]]:
    """Return the real paths to show, and the symbolic links needed to reach them by their usual names.

    A wanted folder that holds something private is shown entry by entry, without it. A wanted path inside a private
    folder stays visible: a virtual environment in the organiser's home, say.
    """
    hidden = {path.resolve() for path in private}
    above_hidden = {parent for path in hidden for parent in path.parents}
    links: dict[str, str] = {}

    def without_private(path: Path) -> Iterator[Path]:
        """Yield the largest parts of a path that hold nothing private. A link is added to `links` instead."""
        if path.is_symlink():
            links[str(path)] = os.readlink(path)
        elif path in above_hidden:
            for entry in sorted(path.iterdir()):
                yield from without_private(entry)
        elif path not in hidden:
            yield path

    shown: set[Path] = set()
    for path in wanted:
        if path.exists():
            shown.update(without_private(_real_path(path, links)))
    outermost = [str(path) for path in shown if shown.isdisjoint(path.parents)]
    return sorted(outermost), links


def _real_path(path: Path, links: dict[str, str]) -> Path:
    """Return the real path of a path that exists, and add each symbolic link on the way to `links`."""
    real = Path("/")
    for part in path.absolute().parts[1:]:
        real = real.parent if part == ".." else real / part
        if real.is_symlink():
            links[str(real)] = os.readlink(real)
            real = _real_path(real.parent / links[str(real)], links)
    return real
