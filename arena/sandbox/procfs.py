"""Reading /proc. Processes come and go, and some systems have no /proc, so what is not there reads as empty."""

import os


def read(path: str) -> bytes:
    """The start of a file under /proc."""
    try:
        file = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            return os.read(file, 4096)
        finally:
            os.close(file)
    except OSError:
        return b""


def numbered(folder: str) -> list[int]:
    """The processes, threads or descriptors in a folder under /proc."""
    try:
        return [int(name) for name in os.listdir(f"/proc/{folder}") if name.isdigit()]
    except OSError:
        return []


def stat(task: int) -> list[bytes]:
    """The fields of /proc/TASK/stat that follow the name. The name may itself hold spaces and brackets."""
    return read(f"{task}/stat").rpartition(b")")[2].split()
