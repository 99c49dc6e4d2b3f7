import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.harness import ROOT
from tests.site.conftest import browser  # noqa: F401


class Served(NamedTuple):
    lobby: str
    folder: object
    pid: int

    def deal(self, key):
        (self.folder / "deal").write_bytes(key)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    command = [sys.executable, "-m", "tests.server.play.app", folder]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as host:
        yield Served(host.stdout.readline().strip(), folder, host.pid)
        host.kill()
