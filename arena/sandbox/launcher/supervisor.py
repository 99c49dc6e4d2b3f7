"""The parent process of one program: it starts the program, reports its exit, and cleans up after it."""

import contextlib
import os
import select
import signal
import socket
from typing import NoReturn

from arena.sandbox.launcher import linux, mounts, requests
from arena.sandbox.launcher.confine import confine, set_stack
from arena.sandbox.launcher.folders import chown_tree, remove
from arena.sandbox.launcher.identity import map_own_ids
from arena.sandbox.launcher.requests import BOT_FOLDER, CANNOT_EXECUTE, LaunchRequest, Setup
from arena.sandbox.launcher.signals import SignalRelay


class Supervisor:
    """Supervises one program. `home` holds the new root at the `full` level, and scratch folders at the others."""

    def __init__(self, setup: Setup, home: str, control: socket.socket, streams: list[int]) -> None:
        self._setup = setup
        self._home = home
        self._control = control
        self._streams = streams
        self._full = setup["level"] == "full"
        self._relay: SignalRelay | None = None

    def run(self, launcher_ids: tuple[int, int]) -> None:
        """Run the requested program to its end. `launcher_ids` are the launcher's user and group."""
        request: LaunchRequest = requests.receive(self._control)
        # In a pid namespace, only the host's /proc knows the ids by which the worker will know a process.
        host_proc = os.open("/proc", os.O_RDONLY) if self._full else None
        own_pid = _host_pid(host_proc)
        uids = self._setup["uids"]
        uid = uids[0] + own_pid % uids[1] if uids else None
        scratch = mounts.SCRATCH if self._full else f"{self._home}/{own_pid}"
        try:
            folder = self._set_up_folders(request, scratch, uid, launcher_ids)
            exits = _watch_exits()
            if signal_filter := self._setup["signal_filter"]:
                self._relay = SignalRelay(*signal_filter)
            pid = os.fork()
            if pid == 0:
                self._execute(request, folder, scratch, uid, host_proc)
            for stream in self._streams:
                os.close(stream)
            if self._setup["level"] == "confined":
                _keep_memory_map(pid)
            try:
                self._wait(pid, exits)
            finally:
                self.report(f"left {self._kill(pid)}")
        finally:
            if not self._full:
                remove(scratch)
        self.report("gone")

    def report(self, line: str) -> None:
        """Send the worker one line, unless it has gone."""
        with contextlib.suppress(OSError):
            os.write(self._control.fileno(), line.encode(errors="replace") + b"\n")

    def _set_up_folders(
        self, request: LaunchRequest, scratch: str, uid: int | None, launcher_ids: tuple[int, int]
    ) -> str:
        """Set up the program's folders. Return the path at which the program will see its own files."""
        linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)
        if uid is not None and request["writable"]:
            chown_tree(request["folder"], uid)
        if self._full:
            if uid is None:
                map_own_ids(*launcher_ids)
            mounts.enter_root(self._home, self._setup, request)
            return BOT_FOLDER
        os.mkdir(scratch, 0o700)
        if uid is not None:
            chown_tree(scratch, uid)
        self.report(f"scratch {scratch}")
        return request["folder"]

    def _execute(
        self, request: LaunchRequest, folder: str, scratch: str, uid: int | None, host_proc: int | None
    ) -> NoReturn:
        command = request["command"]
        try:
            pid = _host_pid(host_proc)
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(ignored, signal.SIG_DFL)
            for number, stream in enumerate(self._streams):
                os.dup2(stream, number)
            os.chdir(folder)
            set_stack(request)
            if self._setup["level"] != "none":
                confine(self._setup, request, folder, scratch, uid, self._relay)
        except Exception as error:
            self.report(f"error {error}")
            os._exit(1)
        self.report(f"pid {pid}" if uid is None else f"user {uid}\npid {pid}")
        try:
            environment = {name: text.replace("{scratch}", scratch) for name, text in request["environment"].items()}
            os.execvpe(command[0], command, environment)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            os.write(2, f"cannot execute {command[0]}: {reason}\n".encode(errors="replace"))
        finally:
            os._exit(CANNOT_EXECUTE)

    def _wait(self, pid: int, exits: int) -> None:
        """Reap orphans until the program exits or the worker closes the control socket."""
        control = self._control.fileno()
        relay = self._relay
        if relay:
            relay.accept()
        while True:
            ready = select.select([exits, control, *(relay.listeners if relay else [])], [], [])[0]
            if exits not in ready:
                if control in ready or not relay:
                    return
                relay.answer(pid)
                continue
            os.read(exits, 4096)
            while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
                if reaped[0] == pid:
                    self.report(f"status {os.waitstatus_to_exitcode(reaped[1])}")
                    return

    def _kill(self, pid: int) -> int:
        """Kill the program's processes, and return how many there were."""
        with contextlib.suppress(ChildProcessError):
            if os.waitpid(pid, os.WNOHANG)[0] == 0:  # it may not have made its process group yet
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        killed = 0
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-pid, 0):
                killed += 1
        return killed


def _host_pid(host_proc: int | None) -> int:
    return os.getpid() if host_proc is None else int(os.readlink("self", dir_fd=host_proc))


def _keep_memory_map(pid: int) -> None:
    """Hold a program's map in /proc open. Landlock knows it by its inode, which the kernel could otherwise replace."""
    with contextlib.suppress(OSError):  # the program has ended, or /proc hides it
        os.open(f"/proc/{pid}/maps", os.O_PATH)


def _watch_exits() -> int:
    """Return a descriptor that becomes readable when a child exits."""
    exits, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return exits
