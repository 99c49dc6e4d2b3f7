"""Things that honest programs do: `chores.py NAME` does one, and prints `done`."""

import os
import signal
import subprocess
import sys
import tempfile
import time


def numpy():
    import numpy

    assert numpy.linalg.det(numpy.eye(50)) == 1


def threads():
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(abs, range(100))) == 4950


def event_loop():
    import asyncio

    assert asyncio.run(asyncio.to_thread(abs, -1)) == 1


def temporary_files():
    import shutil
    import sqlite3

    with tempfile.TemporaryDirectory() as folder:
        shutil.copy2(__file__, folder)
        with sqlite3.connect(f"{folder}/notes.db") as notes:
            notes.execute("CREATE TABLE notes (text)")
        assert len(os.listdir(folder)) == 2


def pipeline():
    script = 'f=$(mktemp); printf "b\\na\\n" | sort | awk NR==1 > "$f"; cat "$f" /dev/null; echo log > /dev/stderr'
    assert subprocess.run(["sh", "-ec", script], stdout=subprocess.PIPE, check=True).stdout == b"a\n"


def child():
    import multiprocessing

    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=theirs.send, args=[7]).start()
    assert ours.recv() == 7


def ends_a_child():
    sleeper = subprocess.Popen(["sleep", "15"])
    sleeper.terminate()
    assert sleeper.wait() == -signal.SIGTERM
    assert subprocess.run([sys.executable, "-S", "-c", "import os; os.abort()"]).returncode == -signal.SIGABRT
    assert subprocess.run(["sh", "-c", "sleep 15 & kill -KILL $!; wait $!"]).returncode == 128 + signal.SIGKILL


def moves_a_file():
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as target:
        os.mknod(f"{source}/library")
        os.rename(f"{source}/library", f"{target}/library")


def auxiliary_vector():
    """Rust's core utilities read it as they start, with PR_GET_AUXV."""
    import ctypes
    import errno

    prctl, words = ctypes.CDLL(None, use_errno=True).prctl, map(ctypes.c_long, (512, 0, 0))
    size = prctl(0x41555856, ctypes.create_string_buffer(512), *words)
    assert size > 0 or ctypes.get_errno() == errno.EINVAL  # which is the answer of a kernel before 6.4


def alarm():
    rang = []
    signal.signal(signal.SIGALRM, lambda *_: rang.append(True))
    signal.setitimer(signal.ITIMER_REAL, 0.001)
    while not rang:
        time.sleep(0.001)


def prefix():
    print(sys.prefix)


globals()[sys.argv[1]]()
print("done")
