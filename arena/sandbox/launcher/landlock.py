"""Landlock, with which an unprivileged process limits the files that it can open."""

import os
import stat
import struct
from collections.abc import Iterable

from arena.sandbox.launcher import linux

ALLOWS_MOVES = 2  # the first version that can let a file be renamed or linked into another folder
SCOPES_SIGNALS = 6  # the first version that keeps signals inside the sandbox

_EXECUTE = 1
_WRITE_FILE = 2
_READ_FILE = 4
_READ_DIR = 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # later versions have at least 16


def version() -> int:
    """The kernel's Landlock version, or 0 if it has none."""
    try:
        return linux.call("landlock_create_ruleset", None, 0, 1)
    except OSError:
        return 0


def restrict(abi: int, readable: Iterable[str], writable: Iterable[str]) -> None:
    """Limit this process to the files under these paths, with Landlock version `abi`. Raises OSError if it cannot."""
    handled = (1 << _RIGHTS_BY_VERSION.get(abi, 16)) - 1
    attributes = struct.pack("3Q", handled, 0, 3 if abi >= SCOPES_SIGNALS else 0)
    ruleset = linux.call("landlock_create_ruleset", attributes, len(attributes), 0)
    for paths, rights in ((readable, _READ), (writable, handled & ~_MAKE_DEVICES)):
        for path in paths:
            target = os.open(path, os.O_PATH)
            allowed = rights if stat.S_ISDIR(os.fstat(target).st_mode) else rights & _FOR_FILES
            linux.call("landlock_add_rule", ruleset, 1, struct.pack("=Qi", allowed, target), 0)
            os.close(target)
    linux.call("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)
