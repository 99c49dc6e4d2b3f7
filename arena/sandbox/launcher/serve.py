"""The launcher's main loop: fork a supervisor for each set of descriptors that arrives."""

import contextlib
import gc
import os
import signal
import socket
import warnings  # noqa: F401  (os.execvpe imports it, after the standard library may have become unreadable)

from arena.sandbox.launcher import linux, mounts, requests
from arena.sandbox.launcher.folders import remove
from arena.sandbox.launcher.identity import map_own_ids
from arena.sandbox.launcher.requests import HOME_PREFIX, Setup
from arena.sandbox.launcher.supervisor import Supervisor

_MNT_DETACH = 2


def main(descriptor: int) -> None:
    """Serve the worker at the other end of a socket until it closes."""
    worker = socket.socket(fileno=descriptor)
    try:
        setup: Setup = requests.receive(worker)
    except (EOFError, OSError):
        return
    os.umask(0o022)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the first process of a namespace gets only signals that it handles
    gc.disable()  # a collection would copy every page that a supervisor shares with this process
    home = f"{setup['temp']}/{HOME_PREFIX}{os.urandom(6).hex()}"
    try:
        os.mkdir(home, 0o700)
        namespaces = _isolate(setup, home) if setup["level"] == "full" else 0
        worker.sendall(b"ready\n")
        _serve(worker, setup, home, namespaces)
    except OSError as error:
        with contextlib.suppress(OSError):
            worker.sendall(f"error {error}\n".encode(errors="replace"))
    finally:
        worker.close()
        _reap_supervisors(wait=True)
        if setup["level"] == "full":
            with contextlib.suppress(OSError):
                linux.call("umount2", os.fsencode(home), _MNT_DETACH)
        remove(home)
    os._exit(0)  # the worker waits for this process, which has nothing to flush


def _isolate(setup: Setup, home: str) -> int:
    """Enter the namespaces that all programs can share. Return the flags of those that each program makes anew."""
    users = 0 if setup["uids"] else linux.NEW_USERS
    launcher_ids = os.geteuid(), os.getegid()
    # A network namespace is slow to make, and in this one no program can open a socket to meet another.
    linux.call("unshare", users | linux.NEW_MOUNTS | linux.NEW_NETWORK | linux.NEW_HOSTNAME)
    if users:
        map_own_ids(*launcher_ids)
    socket.sethostname("arena")
    mounts.prepare_root(home, setup)
    return users | linux.NEW_MOUNTS | linux.NEW_PIDS | linux.NEW_IPC


def _serve(worker: socket.socket, setup: Setup, home: str, namespaces: int) -> None:
    """Fork a supervisor, in new `namespaces` if there are any, for each program until the worker disconnects."""
    launcher_ids = os.geteuid(), os.getegid()
    while True:
        _, descriptors, _, _ = socket.recv_fds(worker, 1, 4)
        if not descriptors:
            return
        worker.sendall(b"!")
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        pid = linux.clone(namespaces) if namespaces else os.fork()
        if pid == 0:
            worker.close()
            control, *streams = descriptors
            supervisor = Supervisor(setup, home, socket.socket(fileno=control), streams)
            try:
                supervisor.run(launcher_ids)
            except Exception as error:
                supervisor.report(f"error {error}")
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
        _reap_supervisors(wait=False)


def _reap_supervisors(wait: bool) -> None:
    """Reap the supervisors that have exited. With `wait`, also wait for all the others to exit."""
    with contextlib.suppress(ChildProcessError):  # none is left
        while True:
            reaped, _ = os.waitpid(-1, 0 if wait else os.WNOHANG)
            if not reaped:
                return
