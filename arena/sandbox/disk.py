"""Measuring what a program has written, where no file system of its own limits it."""

import contextlib
import os
import stat
from collections.abc import Iterable


def holds_too_much(folders: Iterable[str], processes: Iterable[int], most_bytes: int, most_files: int) -> bool:
    """Whether the folders pass either limit, with the deleted files that the processes keep open."""
    sizes = _deleted_but_open(processes)
    unread = list(folders)
    while unread and len(sizes) <= most_files:
        try:
            with os.scandir(unread.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        status = entry.stat(follow_symlinks=False)
                        sizes[status.st_ino] = status.st_size if stat.S_ISREG(status.st_mode) else 0
                        if stat.S_ISDIR(status.st_mode):
                            unread.append(entry.path)
                    if len(sizes) > most_files:
                        break
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True  # a folder too deep or too closed to measure could hold anything
    return len(sizes) > most_files or sum(sizes.values()) > most_bytes


def _deleted_but_open(processes: Iterable[int]) -> dict[int, int]:
    sizes = {}
    for process in processes:
        with contextlib.suppress(OSError), os.scandir(f"/proc/{process}/fd") as entries:
            for entry in entries:
                status = entry.stat()
                if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                    sizes[status.st_ino] = status.st_size
    return sizes
