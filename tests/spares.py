"""A server's background processes, forked before the server starts, so that they need not do the imports again."""

import os
import runpy
import socket
import sys
from contextlib import suppress

import psutil

from arena.server.background import child


def use_spares():
    """Make the first start of each background process take a spare. A later start is the product's own."""
    spares = {name: _Spare(name) for name in ("runner", "checker", "publisher")}
    start_cold = child.start_process

    def start_process(name, descriptor):
        return spares.pop(name).start(descriptor) if name in spares else start_cold(name, descriptor)

    child.start_process = start_process


class _Spare:
    """A fork that waits to become one background process, with the part of `subprocess.Popen` that a server uses."""

    def __init__(self, name):
        self._socket, theirs = socket.socketpair()
        if not (pid := os.fork()):
            self._socket.close()
            _become(name, theirs)
        theirs.close()
        self._process = psutil.Process(pid)

    def start(self, descriptor):
        socket.send_fds(self._socket, [b"!"], [descriptor])
        return self

    def terminate(self):
        with suppress(psutil.NoSuchProcess):
            self._process.terminate()

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self._process.kill()

    def wait(self):
        return int(self._process.wait())


def _become(name, server):
    os.setpgid(0, 0)
    _, descriptors, _, _ = socket.recv_fds(server, 1, 1)
    if descriptors:  # there is none if the server ends without starting
        sys.argv[1:] = name, str(descriptors[0])
        runpy.run_module("arena.server.background", run_name="__main__")
    sys.exit()
