"""Changing the owner of, and removing, folders that a confined program writes to."""

import contextlib
import os
import sys


def chown_tree(folder: str, uid: int) -> None:
    """Make a user the owner of a folder and everything in it."""
    os.lchown(folder, uid, uid)
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            os.lchown(os.path.join(parent, name), uid, uid)


def remove(folder: str) -> None:
    """Remove a folder, however deep it is and whatever its modes."""
    with contextlib.suppress(OSError):
        os.rmdir(folder)
    if sys.platform == "win32":
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
    elif os.path.lexists(folder):
        # shutil.rmtree gives up on unreadable folders, and runs out of stack on deep ones.
        script = 'chmod -R u+rwx "$1" 2>/dev/null; rm -rf "$1"'
        shell = os.posix_spawn("/bin/sh", ["sh", "-c", script, "sh", folder], {"PATH": os.defpath})
        os.waitpid(shell, 0)
