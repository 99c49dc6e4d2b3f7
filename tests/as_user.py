"""Running a command as an ordinary user, from root, wherever the checkout is and whatever its modes.

The user needs Python, its packages and `arena`. In a private mount namespace, every folder above them that the user
may not enter is covered by an empty one, and each of them, or a readable copy, is mounted at its usual path.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from arena.sandbox.launcher import linux

UID = 54321
_BIND, _RECURSIVE, _PRIVATE = 1 << 12, 1 << 14, 1 << 18


def prefix(scratch):
    """The words to put before a command. Readable copies are made in `scratch`, which must outlast the command."""
    package = Path(__file__).parents[1] / "arena"
    sources = {}
    for folder in sorted({Path(sys.base_prefix), Path(sys.prefix), package}):
        source = folder
        # The package's files may each have been written under another umask. An installation has just one.
        if folder == package or not (is_open(folder) and is_open(folder / "lib")):
            source = Path(tempfile.mkdtemp(dir=scratch), folder.name)
            subprocess.run(["cp", "-a", folder, source], check=True)
            subprocess.run(["chmod", "-R", "a+rX", source], check=True)
        sources[str(folder)] = str(source)
    return sys.executable, __file__, json.dumps(sources)


def is_open(folder):
    return folder.stat().st_mode & 0o005 == 0o005


def mount_readable(sources):
    linux.call("unshare", linux.NEW_MOUNTS)
    linux.call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
    handles = {Path(path): os.open(source, os.O_PATH) for path, source in sources.items()}
    for path, handle in handles.items():
        if closed := [folder for folder in path.parents if folder.exists() and not is_open(folder)]:
            linux.call("mount", b"tmpfs", bytes(closed[-1]), b"tmpfs", 0, b"mode=755")
        path.mkdir(parents=True, exist_ok=True)
        linux.call("mount", f"/proc/self/fd/{handle}".encode(), bytes(path), None, _BIND | _RECURSIVE, None)


if __name__ == "__main__":
    mount_readable(json.loads(sys.argv[1]))
    os.setgroups([])
    os.setgid(UID)
    os.setuid(UID)
    os.environ |= {"PATH": os.defpath, "TMPDIR": "/tmp"}
    os.execv(sys.argv[2], sys.argv[2:])
