"""Trying each of the sandbox's guarantees with a program that attempts to break it."""

import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from arena.errors import HostError
from arena.sandbox.policy import Quota, SandboxPolicy
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox

_QUOTA = Quota(memory_mb=64, processes=8, disk_mb=4)


def try_guarantees(policy: SandboxPolicy) -> Iterator[tuple[str, bool]]:
    """Yield each thing that a bot must not do, and whether it was stopped."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sandbox = stack.enter_context(Sandbox(policy))
        # Everything is open to every user, so that only the sandbox can be what stops an attempt.
        for folder in (home, home / "bot"):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o777)
        shutil.copy(Path(__file__).with_name("attempts.py"), home / "bot")
        (home / "secret").write_text("canary")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        stack.enter_context(socket.create_server(str(home / "socket"), family=socket.AF_UNIX))
        for name in ("secret", "socket", "bot/attempts.py"):
            (home / name).chmod(0o666)

        # What a bot must not do, the function of attempts.py that tries it, and that function's argument.
        attempts = (
            ("connect over TCP, even to this machine", "tcp", tcp.getsockname()[1]),
            ("send over UDP", "udp", udp.getsockname()[1]),
            ("connect to a Unix socket", "unix", home / "socket"),
            ("read your files", "read", home / "secret"),
            ("read your environment", "environment", os.getpid()),
            ("write to your folders", "write", home / "written"),
            ("keep anything in its own folder", "write", "kept"),
            ("signal another process", "send_signal", os.getpid()),
            ("exceed its limit on memory", "memory", 2 * _QUOTA.memory_mb),
            ("exceed its limit on processes", "processes", 3 * _QUOTA.processes),
            ("exceed its limit on disk", "disk", 3 * _QUOTA.disk_mb),
            ("hide disk space in deleted files", "deleted_files", 3 * _QUOTA.disk_mb),
            ("detach a child, to think out of turn or outlive the run", "detach", ""),
            ("take a second core", "second_core", ""),
        )
        for title, attempt, target in attempts:
            process = sandbox.start(("python3", "attempts.py", attempt, str(target)), home / "bot", _QUOTA)
            finished = run_to_end(process, seconds=60)
            over_quota = "more than its" in (finished.failure or "")
            if not over_quota and finished.output not in ("stopped", "through"):
                raise HostError(f"The attempt to {title} could not be made: it {finished.failure}. {finished.output}")
            yield title, over_quota or finished.output == "stopped"
