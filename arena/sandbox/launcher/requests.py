"""The messages that a worker sends to its launcher and its supervisors."""

import marshal
import socket
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:  # the launcher can import only the standard library
    from arena.model.settings import SandboxLevel

# Stands in the system-call filter for the bot's process id, which is not known until it is forked.
OWN_PID = 0x7A5B6C4D

CANNOT_EXECUTE = 127  # the exit status of a command that could not be started
HOME_PREFIX = "arena-sandbox-"  # of each launcher's temporary folder
BOT_FOLDER = "/bot"  # where a program sees its own files, at the `full` level


class Setup(TypedDict):
    """The settings shared by every program that one launcher starts."""

    level: "SandboxLevel"
    visible: list[str]  # the real paths that programs may read
    links: dict[str, str]  # the symbolic links that lead to them
    filter: bytes  # the seccomp filter, as BPF code
    signal_filter: tuple[bytes, int] | None  # the filter for a `SignalRelay`, and the number of the call `kill`
    landlock: int  # the kernel's version of Landlock, or 0 if it has none
    uids: tuple[int, int] | None  # the first user id to give to programs, and how many there are
    temp: str  # the host's folder for temporary files


class LaunchRequest(TypedDict):
    """One program to start."""

    command: list[str]
    folder: str
    writable: bool  # whether it may write to `folder`, as a build does
    environment: dict[str, str]  # `{scratch}` stands for the scratch folder
    memory: int  # bytes
    tasks: int
    disk: int  # bytes
    files: int


def send(channel: socket.socket, request: Mapping[str, Any]) -> None:
    """Write one `Setup` or `LaunchRequest`."""
    data = marshal.dumps(dict(request))
    channel.sendall(len(data).to_bytes(4) + data)


def receive(channel: socket.socket) -> Any:
    """Read one `Setup` or `LaunchRequest`. Raises EOFError if the worker has gone."""
    size = int.from_bytes(channel.recv(4, socket.MSG_WAITALL))
    return marshal.loads(channel.recv(size, socket.MSG_WAITALL))
