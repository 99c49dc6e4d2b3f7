import ctypes
import subprocess
from pathlib import Path

import pytest

from arena.paths import example_sources
from tests.harness import need


class Simulator:
    """The C header, through the functions of simulator.c."""

    def __init__(self, library):
        self.library, self._buffer = library, ctypes.create_string_buffer(1 << 16)

    def output(self, function, *arguments):
        size = getattr(self.library, function)(*arguments, self._buffer)
        return self._buffer[:size]


@pytest.fixture(scope="session")
def simulator(tmp_path_factory):
    need("cc")
    library = tmp_path_factory.mktemp("simulator") / "simulator.so"
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsanitize=undefined"]
    source = Path(__file__).with_name("simulator.c")
    command = ["cc", "-O1", *strict, "-fno-sanitize-recover", "-shared", "-fPIC", "-o", library, source]
    subprocess.run([*command, "-I", example_sources()["searcher"]], check=True)
    return Simulator(ctypes.CDLL(str(library)))
