"""Running the commands of a page under docs/, as its reader would."""

import os
import re
import subprocess
from pathlib import Path

from tests.harness import ROOT

AUTHOR = {f"GIT_{who}_{what}": "reader@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def follow(page, folder, programs=None, **swaps):
    """Run the page's `sh` blocks in one shell, and return all that was printed.

    A `yaml` or `python` block becomes the file that its first line names, or else tournaments.yaml.
    `programs` is the folder that has `arena`. Each of the `swaps` replaces some text, to make the games shorter.
    """
    script = ""
    for kind, text in re.findall(r"^```(sh|yaml|python)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S):
        named = re.match(r"# (\S+\.(py|yaml))\n", text)
        file = named[1] if named else "tournaments.yaml"
        script += text if kind == "sh" else f"install -D /dev/stdin {file} <<'END'\n{text}END\n"
    for old, new in swaps.items():
        assert old in script
        script = script.replace(old, new)
    Path(folder).mkdir(exist_ok=True)
    path = os.pathsep.join(map(str, filter(None, [programs, os.environ["PATH"]])))
    done = subprocess.run(
        ["bash", "-eu", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path} | AUTHOR,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout
