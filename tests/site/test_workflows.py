import functools
import os
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.harness import ROOT, Folder, actor, dice, need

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


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Makes a fresh clone of one repository, as each run of a workflow does."""
    need("git", "gpg")
    (tmp_path / "gpg").mkdir(0o700)
    (tmp_path / "gpg/gpg.conf").write_text("no-autostart\ns2k-count 65536\n")  # no agent is left running
    monkeypatch.setenv("GNUPGHOME", str(tmp_path / "gpg"))
    monkeypatch.setenv("RESULTS_KEY", "a long random text")
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "origin"], check=True)

    def make(name, results=None):
        subprocess.run(["git", "clone", "-q", "origin", name], cwd=tmp_path, check=True, capture_output=True)
        (tmp_path / name / ".github").mkdir()
        shutil.copy(WORKFLOWS / "results.sh", tmp_path / name / ".github")
        if results:
            assert fetch(tmp_path / name).returncode == 0
            (tmp_path / name / "results").mkdir(exist_ok=True)
            (tmp_path / name / "results/arena.db").write_text(results)
        return tmp_path / name

    return make


fetch = functools.partial(run_step, "publish.yml", "Fetch the earlier results")
save = functools.partial(run_step, "publish.yml", "Save the results")


def saved(clone):
    folder = clone("reader")
    assert fetch(folder).returncode == 0
    return (folder / "results/arena.db").read_text()


def test_a_run_that_fails_keeps_its_games_and_seed_for_the_next_and_for_the_organiser(clone):
    def contest(name, *tournaments):
        path = clone(name)
        assert fetch(path).returncode == 0
        bots = dice("a", "b") | {"broken": actor() | {"run": "false"}}
        return Folder(path).contest(bots, {"seed": None, "bots": ["a", "b"]}, *tournaments)

    first = contest("first", {"name": "unplayable", "bots": ["a", "broken"]})
    first.run(status=1)
    assert save(first.path).returncode == 0
    second = contest("second")
    assert "Played" not in second.run().stderr and second.games() == first.games() != []
    second.arena("reveal", "--tournament", "cup")
    assert save(second.path).returncode == 0
    contest("third").arena("verify", "--tournament", "cup")


def test_results_are_saved_whatever_the_run_does_and_before_they_are_published():
    steps = {
        step.get("name"): step for step in YAML(typ="safe").load(WORKFLOWS / "publish.yml")["jobs"]["play"]["steps"]
    }
    assert steps["Save the results"]["if"] == "always() && steps.fetch.outcome == 'success'"
    assert "steps.save.outcome == 'success'" in steps["Write the site"]["if"]
    assert "env" not in steps["Play"]


def test_results_are_encrypted_and_in_no_clone(clone, tmp_path):
    assert save(clone("run", "the seed"), RESULTS_TOKEN="a token").returncode == 0
    every_object = ["git", "cat-file", "--batch-all-objects", "--batch"]
    stored = subprocess.run(every_object, cwd=tmp_path / "origin", capture_output=True, check=True).stdout
    assert b"blob" in stored and b"the seed" not in stored and b"arena.db" not in stored
    assert not subprocess.run(["git", "for-each-ref"], cwd=clone("entrant"), capture_output=True, check=True).stdout
    assert saved(clone) == "the seed"


@pytest.mark.parametrize("trouble", ["no key", "wrong key", "no connection"])
def test_a_fetch_that_fails_is_never_taken_for_a_new_contest(clone, trouble):
    assert save(clone("first", "the seed")).returncode == 0
    folder, key = clone("second"), {"no key": "", "wrong key": "x"}.get(trouble, os.environ["RESULTS_KEY"])
    if trouble == "no connection":
        subprocess.run(["git", "remote", "set-url", "origin", folder / "nowhere"], cwd=folder, check=True)
    assert fetch(folder, RESULTS_KEY=key).returncode and not (folder / "results").exists()


def test_a_save_never_replaces_results_that_it_did_not_start_from(clone):
    early, late = clone("early", "early"), clone("late", "late")
    assert save(early).returncode == save(early).returncode == 0
    assert save(late).returncode and saved(clone) == "early"


def test_a_fetch_keeps_results_that_are_in_the_way(clone):
    folder = clone("organiser", "not saved yet")
    assert "Move it away" in fetch(folder).stderr and (folder / "results/arena.db").read_text() == "not saved yet"
