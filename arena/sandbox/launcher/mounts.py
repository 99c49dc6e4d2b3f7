"""The file system of the `full` level: an empty root, with only the visible paths mounted into it."""

import os
import struct

from arena.sandbox.launcher import linux
from arena.sandbox.launcher.requests import BOT_FOLDER, LaunchRequest, Setup

SCRATCH = "/tmp"

_READ_ONLY = 1
_NO_SUID = 2
_NO_DEVICES = 4
_NO_EXEC = 8
_BIND = 1 << 12
_RECURSIVE = 1 << 14
_PRIVATE = 1 << 18
_READ_ONLY_ATTRIBUTES = struct.pack("4Q", _READ_ONLY | _NO_SUID, 0, 0, 0)  # a `struct mount_attr`
_AT_FDCWD = -100
_AT_RECURSIVE = 0x8000
_STREAM_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
}


def prepare_root(root: str, setup: Setup) -> None:
    """Mount what all programs share, in the launcher's own mount namespace. Each supervisor gets a copy."""
    linux.call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
    _mount("tmpfs", root, "mode=755")
    for folder in (BOT_FOLDER, SCRATCH, "/proc"):
        os.mkdir(root + folder)
    _mount_visible(root, setup, in_scratch=False)
    for link, target in _STREAM_LINKS.items():
        os.symlink(target, root + link)
    _make_read_only(root)


def enter_root(root: str, setup: Setup, request: LaunchRequest) -> None:
    """Mount one program's own folders, and make the new root this process's root."""
    _mount("tmpfs", root + SCRATCH, f"mode=1777,size={request['disk']},nr_inodes={request['files']}")
    _mount_visible(root, setup, in_scratch=True)
    _bind(request["folder"], root + BOT_FOLDER, request["writable"])
    _mount("proc", root + "/proc", "hidepid=2", _NO_EXEC | _READ_ONLY)
    # With no capabilities and no descriptor outside it, a chroot cannot be left; pivot_root would cost an unmount.
    os.chroot(root)
    os.chdir("/")


def _mount_visible(root: str, setup: Setup, in_scratch: bool) -> None:
    """Mount the visible paths either inside or outside /tmp. Those inside go on top of the scratch folder."""
    for path in setup["visible"]:
        if path.startswith(SCRATCH + "/") == in_scratch:
            folder = path if os.path.isdir(path) else os.path.dirname(path)
            os.makedirs(root + folder, exist_ok=True)
            if not os.path.exists(root + path):
                os.mknod(root + path)  # an empty file to mount over
            _bind(path, root + path, writable=False)
    for link, target in setup["links"].items():
        if link.startswith(SCRATCH + "/") == in_scratch and not os.path.lexists(root + link):
            os.makedirs(root + os.path.dirname(link), exist_ok=True)
            os.symlink(target, root + link)


def _mount(kind: str, target: str, options: str, flags: int = 0) -> None:
    """Mount a new file system of a kind that needs no device, such as `tmpfs` or `proc`."""
    name = kind.encode()
    linux.call("mount", name, os.fsencode(target), name, _NO_SUID | _NO_DEVICES | flags, options.encode())


def _bind(source: str, target: str, writable: bool) -> None:
    linux.call("mount", os.fsencode(source), os.fsencode(target), None, _BIND | _RECURSIVE, None)
    if not writable:
        _make_read_only(target)


def _make_read_only(target: str) -> None:
    attributes = _READ_ONLY_ATTRIBUTES
    linux.call("mount_setattr", _AT_FDCWD, os.fsencode(target), _AT_RECURSIVE, attributes, len(attributes))
