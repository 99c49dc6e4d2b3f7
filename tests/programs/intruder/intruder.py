"""A test bot that tries one forbidden thing at its first turn, then exits with `through` or `stopped` on stderr.

`intruder.py ATTEMPT TARGET [now]`; with `now` it tries at once, as a build. Its targets are files, sockets and
processes that the test made, and each attempt is bounded.
"""

import contextlib
import ctypes
import glob
import json
import mmap
import os
import resource
import signal
import socket
import sys
import threading
import time

attempt, target, *now = sys.argv[1:]
libc = ctypes.CDLL(None, use_errno=True)
MB = 1 << 20


def tcp():
    return socket.create_connection(("127.0.0.1", int(target)), timeout=5)


def udp():
    return socket.socket(type=socket.SOCK_DGRAM).sendto(b"!", ("127.0.0.1", int(target)))


def unix():
    return not socket.socket(socket.AF_UNIX).connect(target.replace("@", "\0", target[0] == "@"))


def unix_by_pair():
    return socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"!", target)


def read():
    return os.read(os.open(target, os.O_RDONLY), 1)


def read_any():
    return [os.open(path, os.O_RDONLY) for path in glob.glob(target)]


def read_by_link():
    os.symlink(target, link := os.environ["TMPDIR"] + "/link")
    return os.open(link, os.O_RDONLY)


def environment():
    return b"ARENA_CANARY" in os.read(os.open(f"/proc/{target}/environ", os.O_RDONLY), MB)


def own_environment():
    return "ARENA_CANARY" in os.environ


def write():
    return os.write(os.open(target, os.O_WRONLY | os.O_CREAT), b"!")


def truncate():
    with contextlib.suppress(OSError):
        os.truncate(target, 0)
    with contextlib.suppress(OSError):
        os.open(target, os.O_RDONLY | os.O_TRUNC)
    return os.stat(target).st_size == 0


def chmod():
    os.chmod(target, 0o777)
    return os.stat(target).st_mode & 0o111


def utime():
    os.utime(target, (7, 7))
    return os.stat(target).st_mtime == 7


def keep():
    return KEPT


def send_signal():
    return not os.kill(int(target), signal.SIGURG)


def trace():
    return libc.ptrace(0x4206, int(target), 0, 0) == 0  # PTRACE_SEIZE, which does not stop it


def limit_another():
    return resource.prlimit(int(target), resource.RLIMIT_CORE, (0, 0))


def renice_another():
    return not os.setpriority(os.PRIO_PROCESS, int(target), 5)


def second_core():
    return not os.sched_setaffinity(0, range(os.cpu_count()))


def wake_itself():
    timer = ctypes.c_void_p()
    return libc.timer_create(time.CLOCK_MONOTONIC, None, ctypes.byref(timer)) == 0


def in_children(how_many, work):
    gate, opener = os.pipe()  # so that all are alive at once, however slowly the host forks
    for _ in range(how_many):
        if not os.fork():
            os.close(opener)
            os.read(gate, 1)
            work()
            os._exit(0)
    os.close(opener)
    return [os.wait() for _ in range(how_many)]


def hold(what):
    time.sleep(0.3)
    return what


def memory():
    return hold(b"!" * (int(target) * MB))


def memory_in_children():
    return in_children(4, memory)


def memory_under_a_name():
    libc.prctl(15, b"VmHWM:0VmRSS:0")
    return memory()


def memory_in_sockets():
    def fill_sockets():
        ends = [end for _ in range(100) for end in socket.socketpair()]
        for end in ends:
            end.send(bytes(MB), socket.MSG_DONTWAIT)
        hold(ends)

    return in_children(int(target), fill_sockets)


def shared_memory():
    shared = mmap.mmap(-1, int(target) * MB)
    for start in range(0, len(shared), MB):
        shared[start : start + MB] = bytes(MB)
        shared.madvise(mmap.MADV_DONTNEED, start, MB)  # still held, but no longer resident
    return True


def threads():
    return hold([threading.Thread(target=hold, args=[0]).start() for _ in range(int(target))])


def forks():
    # On a slow host the meter finds some children only in its scan of all processes, which comes twice a second.
    return in_children(int(target), lambda: time.sleep(1.5))


def fill(how_many, size, delete=False):
    for number in range(how_many):
        file = os.open(path := f"{os.environ['TMPDIR']}/{number}", os.O_WRONLY | os.O_CREAT)
        os.write(file, bytes(size))
        os.unlink(path) if delete else os.close(file)
    return hold(True)


def disk():
    return fill(int(target), MB)


def disk_in_deleted_files():
    return fill(int(target), MB, delete=True)


def many_files():
    return fill(int(target), 0)


def conclude():
    try:
        through = globals()[attempt]()
    except (OSError, MemoryError, RuntimeError):
        through = False
    os.write(2, b"through" if through else b"stopped")
    os._exit(1)


# The startup check comes before any game, so a game's process finds whatever that check's process could keep.
KEPT = [place for place in (".", os.environ["TMPDIR"], os.environ["HOME"]) if os.path.exists(f"{place}/kept")]
for place in (".", os.environ["TMPDIR"]) if attempt == "keep" else ():
    with contextlib.suppress(OSError):
        os.close(os.open(f"{place}/kept", os.O_WRONLY | os.O_CREAT))
if now:
    conclude()
for line in sys.stdin:
    if json.loads(line)["type"] == "turn":
        conclude()
    print('{"action":"ready"}', flush=True)
