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
        uid = None
        if spare_uids := self._setup["uids"]:
            first_uid, uid_count = spare_uids
            uid = first_uid + own_pid % uid_count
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
                killed = self._kill(pid)
                self.report(f"left {killed}")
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
        """In the forked child: connect the pipes, confine this process, report its id, and execute the program."""
        command = request["command"]
        try:
            pid = _host_pid(host_proc)
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would inherit that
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
        # The worker reads no further than `pid`, so `user` comes first.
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
        """Reap orphans and answer held signals, until the program exits or the worker closes the control socket."""
        control = self._control.fileno()
        watched = [exits, control]
        relay = self._relay
        if relay:
            relay.accept()
            watched += relay.listeners
        while True:
            ready, _, _ = select.select(watched, [], [])
            if exits in ready:
                os.read(exits, 4096)
                status = _reap_children(pid)
                if status is not None:
                    self.report(f"status {status}")
                    return
            elif relay and control not in ready:
                relay.answer(pid)
            else:
                return

    def _kill(self, pid: int) -> int:
        """Kill the program's processes, and return how many there were."""
        with contextlib.suppress(ChildProcessError):
            reaped, _ = os.waitpid(pid, os.WNOHANG)
            if not reaped:  # it is killed by its id too, since it may not have made its process group yet
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        killed = 0
        with contextlib.suppress(ChildProcessError):
            while True:  # until no child is left in the group
                os.waitpid(-pid, 0)
                killed += 1
        return killed


def _reap_children(program: int) -> int | None:
    """Reap the children that have exited. Return the exit status of `program` as soon as it is among them."""
    while True:
        reaped, wait_status = os.waitpid(-1, os.WNOHANG)
        if not reaped:
            return None
        if reaped == program:
            return os.waitstatus_to_exitcode(wait_status)


def _host_pid(host_proc: int | None) -> int:
    """Return this process's id as the host knows it. In a pid namespace, `host_proc` is the host's /proc, opened."""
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
