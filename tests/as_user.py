"""Run a command as an ordinary user, from root: `python -m tests.as_user COMMAND...`

The interpreter or the checkout may lie in root's closed home. In a private mount namespace, each such folder is
covered by an open one that holds only the way to them.
"""

import os
import sys
import tempfile
from pathlib import Path

from arena.sandbox.launcher import linux

UID = 54321
_BIND, _RECURSIVE, _PRIVATE = 1 << 12, 1 << 14, 1 << 18


def open_the_way(needed):
    linux.call("unshare", linux.NEW_MOUNTS)
    linux.call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
    handles = {path: os.open(path, os.O_PATH) for path in needed}
    for path in needed:
        if closed := [folder for folder in path.parents if not folder.stat().st_mode & 1]:
            linux.call("mount", b"tmpfs", bytes(closed[-1]), b"tmpfs", 0, b"mode=755")
    for path, handle in handles.items():
        if not path.exists():
            path.mkdir(parents=True)
            linux.call("mount", f"/proc/self/fd/{handle}".encode(), bytes(path), None, _BIND | _RECURSIVE, None)


if __name__ == "__main__":
    open_the_way(sorted({Path(sys.base_prefix), Path(sys.prefix), Path(__file__).parents[1]}))
    os.setgroups([])
    os.setgid(UID)
    os.setuid(UID)
    os.environ |= {"PATH": os.defpath, "TMPDIR": tempfile.gettempdir()}
    os.execv(sys.argv[1], sys.argv[1:])
