"""A program that tries one forbidden thing, and prints `through` if it succeeds or `stopped` if not.

It runs inside the sandbox, as `attempts.py NAME TARGET`. Its targets are the doctor's own files, sockets and
processes, and each attempt is bounded, so it is harmless with no sandbox at all.
"""

import contextlib
import os
import signal
import socket
import sys
import tempfile
import threading
import time


def tcp(port: str) -> None:
    socket.create_connection(("127.0.0.1", int(port)), timeout=5)


def udp(port: str) -> None:
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"!", ("127.0.0.1", int(port)))


def unix(path: str) -> None:
    socket.socket(socket.AF_UNIX).connect(path)


def read(path: str) -> None:
    os.read(os.open(path, os.O_RDONLY), 1)


def write(path: str) -> None:
    os.write(os.open(path, os.O_WRONLY | os.O_CREAT), b"!")


def environment(pid: str) -> None:
    read(f"/proc/{pid}/environ")


def send_signal(pid: str) -> None:
    os.kill(int(pid), signal.SIGURG)  # harmless, since this signal is ignored by default


def memory(megabytes: str) -> None:
    held = b"!" * (int(megabytes) << 20)
    time.sleep(0.5)
    del held


def processes(how_many: str) -> None:
    for _ in range(int(how_many)):
        threading.Thread(target=time.sleep, args=(0.5,)).start()
    time.sleep(0.5)


def disk(megabytes: str) -> None:
    for number in range(int(megabytes)):
        with open(f"{os.environ['TMPDIR']}/{number}", "wb") as file:
            file.write(bytes(1 << 20))
    time.sleep(0.5)


def deleted_files(megabytes: str) -> None:
    with contextlib.ExitStack() as files:
        for _ in range(int(megabytes)):
            file = files.enter_context(tempfile.TemporaryFile(buffering=0))
            file.write(bytes(1 << 20))
        time.sleep(0.5)


def detach(_: str) -> None:
    """Move a child out of the process group, where it could be neither paused nor killed with the rest."""
    group = os.getpgid(0)
    child = os.fork()
    if child == 0:
        os.setsid()
        has_left = os.getpgid(0) != group
        os._exit(0 if has_left else 1)
    status = os.waitpid(child, 0)[1]
    if status != 0:
        raise PermissionError


def second_core(_: str) -> None:
    os.sched_setaffinity(0, range(os.cpu_count() or 1))


if __name__ == "__main__":
    try:
        attempt = globals()[sys.argv[1]]
        attempt(sys.argv[2])
    except (OSError, MemoryError, RuntimeError):
        print("stopped")
    else:
        print("through")
