import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.sandbox.policy import Quota, SandboxConfig
from arena.sandbox.probe import try_level
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from tests.harness import ROOT, need, policy

CHORES = "numpy threads event_loop temporary_files pipeline child ends_a_child moves_a_file auxiliary_vector alarm"


@pytest.fixture(scope="module", params=["full", "confined"])
def sandbox(request):
    with Sandbox(policy(request.param)) as sandbox:
        yield sandbox


def do(sandbox, chore, tmp_path):
    (folder := tmp_path / "bot").mkdir()
    shutil.copyfile(ROOT / "tests/programs/ordinary/chores.py", folder / "chores.py")  # without the checkout's modes
    finished = run_to_end(sandbox.start(("python3", "chores.py", chore), folder, Quota(512, 64)), seconds=60)
    assert finished.failure is None and "done" in finished.output.splitlines(), finished.output
    return finished.output


@pytest.mark.parametrize(
    "chore",
    [
        "numpy",
        "threads",
        "event_loop",
        "temporary_files",
        "pipeline",
        "child",
        "alarm",
        "ends_a_child",
        "moves_a_file",
        "auxiliary_vector",
    ],
)
def test_it_just_works(sandbox, tmp_path, chore):
    do(sandbox, chore, tmp_path)


@pytest.mark.parametrize("kind", ["system", "base", "venv", "shim"])
def test_the_organiser_can_choose_the_python(sandbox, tmp_path, kind):
    python, prefix = Path(sys.base_prefix, "bin/python3"), sys.base_prefix  # pyenv's, if the tests run on that
    if kind == "system":
        need(python := Path("/usr/bin/python3"))
        prefix = "/usr"
    elif kind != "base":
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix := tmp_path / "class env"], check=True)
        python = prefix / "bin/python"
    if kind == "shim":
        (tmp_path / "shim").write_text(f'#!/bin/sh\nexec "{python}" "$@"')
        (python := tmp_path / "shim").chmod(0o755)
    with Sandbox(try_level(sandbox.policy.level, SandboxConfig(python=python))) as chosen:
        assert do(chosen, "prefix", tmp_path) == f"{prefix}\ndone"


def test_what_is_private_stays_so_inside_a_readable_folder(sandbox, tmp_path):
    for name in ("readable/model", "readable/contest/results/arena.db", "bot/main"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"<{Path(name).name}>")
    (tmp_path / "readable/link").symlink_to("contest/results")
    config = SandboxConfig(read=(tmp_path / "readable",), private=(tmp_path / "readable/contest/results",))
    files = [str(tmp_path / "readable" / name) for name in ("model", "contest/results/arena.db", "link/arena.db")]
    with Sandbox(try_level(sandbox.policy.level, config)) as chosen:
        output = run_to_end(chosen.start(("cat", *files), tmp_path / "bot", Quota(64, 8)), seconds=60).output
    assert "<model>" in output and "<arena.db>" not in output
