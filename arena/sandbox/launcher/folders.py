"""Folders that a confined program has written to."""

import contextlib
import os


def hand_over(folder: str, uid: int) -> None:
    """Give a folder and all in it to a user."""
    os.lchown(folder, uid, uid)
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            os.lchown(os.path.join(parent, name), uid, uid)


def remove(folder: str) -> None:
    """Remove a folder, however deep it is and whatever its modes."""
    with contextlib.suppress(OSError):
        os.rmdir(folder)
    if os.path.lexists(folder):
        # shutil.rmtree gives up on closed folders, and runs out of stack on deep ones.
        script = 'chmod -R u+rwx "$1" 2>/dev/null; rm -rf "$1"'
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", script, "sh", folder], {"PATH": os.defpath}), 0)
