import os
import shutil
import subprocess

from ruamel.yaml import YAML

from tests.harness import ROOT, need

WORKFLOWS = ROOT / "docs/workflows"


def run_step(workflow, name, folder, **variables):
    """As GitHub runs a step whose shell is bash."""
    jobs = YAML(typ="safe").load(WORKFLOWS / workflow)["jobs"].values()
    (script,) = (step["run"] for job in jobs for step in job["steps"] if step.get("name") == name)
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)


def test_actionlint_accepts_them():
    need("actionlint")
    done = subprocess.run(["actionlint", WORKFLOWS / "check.yml", WORKFLOWS / "publish.yml"], capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_each_changed_bot_is_checked_once_under_the_organisers_limits(tmp_path):
    need("git")

    def commit(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        who = ["-c", "user.name=Organiser", "-c", "user.email=organiser@example.org", "-c", "commit.gpgsign=false"]
        for command in (["init"], ["add", "-A"], [*who, "commit", "-m", "Bots"]):
            subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)

    spy = '#!/bin/sh\necho "$2: $(cat "$4")"\ntest "$2" != submissions/bad.py'
    commit({"bin/arena": spy, "tournaments.yaml": "strict", "submissions/old.py": "", "submissions/gone.py": "1"})
    (tmp_path / "bin/arena").chmod(0o755)
    (tmp_path / "submissions/gone.py").unlink()
    added = ["bad.py", "my $(bot)/a.py", "my $(bot)/lib/b.py", "README.md", ".gitkeep"]
    commit({"tournaments.yaml": "lax"} | {f"submissions/{name}": name for name in added})
    done = run_step("check.yml", "Check the bots", tmp_path, PATH=f"{tmp_path}/bin:{os.environ['PATH']}")
    assert done.stdout.splitlines() == ["submissions/bad.py: strict", "submissions/my $(bot): strict"]
    assert done.returncode == 1


def test_results_are_cached_encrypted_and_come_back(tmp_path):
    need("gpg")
    (tmp_path / "gpg").mkdir(0o700)
    (tmp_path / "gpg/gpg.conf").write_text("no-autostart\ns2k-count 65536\n")  # no agent is left running
    secrets = {"RESULTS_KEY": "a long random text", "GNUPGHOME": str(tmp_path / "gpg")}
    assert run_step("publish.yml", "Unpack the earlier results", tmp_path, RESULTS_KEY="").returncode == 1
    assert run_step("publish.yml", "Unpack the earlier results", tmp_path, **secrets).returncode == 0
    (tmp_path / "results").mkdir()
    (tmp_path / "results/arena.db").write_text("the seed")
    assert run_step("publish.yml", "Pack the results", tmp_path, **secrets).returncode == 0
    shutil.rmtree(tmp_path / "results")
    assert run_step("publish.yml", "Unpack the earlier results", tmp_path, **secrets | {"RESULTS_KEY": "x"}).returncode
    assert run_step("publish.yml", "Unpack the earlier results", tmp_path, **secrets).returncode == 0
    assert (tmp_path / "results/arena.db").read_text() == "the seed"
