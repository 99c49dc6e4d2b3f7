"""Reading /proc. Processes come and go, and some systems have no /proc, so what is not there reads as empty.

Any other failure, such as having no descriptor left, is raised: an empty reading would let a bot pass its limits.
"""

import contextlib
import os

_GONE = (FileNotFoundError, ProcessLookupError)


def read(path: str) -> bytes:
    """Return the start of a file under /proc. A forbidden file reads as empty, and the `gaps` module reports it."""
    try:
        file = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            return os.read(file, 4096)
        finally:
            os.close(file)
    except (*_GONE, PermissionError):
        return b""


def numbered(folder: str) -> list[int]:
    """Return the ids of the processes or threads in a folder under /proc."""
    try:
        return [int(name) for name in os.listdir(f"/proc/{folder}") if name.isdigit()]
    except (*_GONE, PermissionError):
        return []


def stat(task: int) -> list[bytes]:
    """The fields of /proc/TASK/stat that follow the name. The name may itself hold spaces and brackets."""
    return read(f"{task}/stat").rpartition(b")")[2].split()


def open_files(task: int) -> list[os.stat_result]:
    """The status of each file that a task has open. Raises PermissionError if it is running and they are hidden."""
    files = []
    try:
        with contextlib.suppress(*_GONE):
            for name in os.listdir(f"/proc/{task}/fd"):
                with contextlib.suppress(*_GONE):
                    files.append(os.stat(f"/proc/{task}/fd/{name}"))
    except PermissionError:
        if b"\nVmRSS:" in read(f"{task}/status"):  # or else it is exiting, and its entries have passed to root
            raise
    return files
