"""A real Dask cluster on loopback, started with Dask's own commands."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from tests.harness import wait_until

DASK = (sys.executable, "-m", "dask")


class Cluster(contextlib.ExitStack):
    """A scheduler, and the workers added to it. `tls` is the flags that give all of them their certificates."""

    def __init__(self, folder, tls=()):
        super().__init__()
        self._folder = Path(folder)
        self._tls = [*map(str, tls), *["--protocol", "tls"] * bool(tls)]
        self._started = 0
        card = self._folder / "scheduler.json"
        self.scheduler, _ = self._start("scheduler", "--port", "0", "--scheduler-file", card)
        self.address = wait_until(lambda: _address_in(card))

    def add_workers(self, *environments):
        """One worker for each set of variables, each with a cache of its own. Returns once all have joined."""
        options = self.address, "--nthreads", "1", "--no-nanny", "--local-directory", self._folder
        workers = [self._start("worker", *options, **variables) for variables in environments]
        wait_until(lambda: all("Registered to" in log.read_text() for _, log in workers))
        return [process for process, _ in workers]

    def _start(self, *arguments, **variables):
        self._started += 1
        home = self._folder / f"machine {self._started}"
        home.mkdir(parents=True)
        on_loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        with open(home / "log", "w") as log:
            process = subprocess.Popen(
                [*DASK, *arguments, *on_loopback, *self._tls],
                env=os.environ | {"XDG_CACHE_HOME": str(home)} | variables,
                cwd=home,
                stdout=log,
                stderr=log,
            )
        self.callback(process.wait)
        self.callback(process.kill)
        return process, home / "log"


def _address_in(card):
    with contextlib.suppress(OSError, ValueError):
        return json.loads(card.read_text())["address"]
