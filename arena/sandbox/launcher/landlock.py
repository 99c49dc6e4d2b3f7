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
_RIGHT_COUNT_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # later versions have at least 16
_SCOPE_SOCKETS_AND_SIGNALS = 3  # keeps abstract Unix sockets and signals inside the sandbox
_ASK_FOR_VERSION = 1
_RULE_PATH_BENEATH = 1


def version() -> int:
    """The kernel's Landlock version, or 0 if it has none."""
    try:
        return linux.call("landlock_create_ruleset", None, 0, _ASK_FOR_VERSION)
    except OSError:
        return 0


def restrict(abi: int, readable: Iterable[str], writable: Iterable[str]) -> None:
    """Limit this process to the files under these paths, with Landlock version `abi`. Raises OSError if it cannot."""
    right_count = _RIGHT_COUNT_BY_VERSION.get(abi, 16)
    all_rights = (1 << right_count) - 1
    scopes = _SCOPE_SOCKETS_AND_SIGNALS if abi >= SCOPES_SIGNALS else 0
    attributes = struct.pack("3Q", all_rights, 0, scopes)  # what is restricted: files, nothing of the network, scopes
    ruleset = linux.call("landlock_create_ruleset", attributes, len(attributes), 0)
    for path in readable:
        _grant(ruleset, path, _READ)
    for path in writable:
        _grant(ruleset, path, all_rights & ~_MAKE_DEVICES)
    linux.call("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)


def _grant(ruleset: int, path: str, rights: int) -> None:
    """Add a rule that grants rights to a file, or to a folder and all that is in it."""
    target = os.open(path, os.O_PATH)
    if not stat.S_ISDIR(os.fstat(target).st_mode):
        rights &= _FOR_FILES  # the kernel refuses a folder's rights for a file
    linux.call("landlock_add_rule", ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    os.close(target)
