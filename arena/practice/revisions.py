"""A bot as it was at a git revision. Nothing in the checkout is touched."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from arena.errors import UsageError
from arena.paths import cache_folder
from arena.text import one_line


def archive_at(path: Path, revision: str) -> Path:
    """An archive, in the cache, of a bot's folder or file at a revision. Raises UsageError."""
    path = path.resolve()
    folder, inside = (path, ".") if path.is_dir() else (path.parent, path.name)
    if (found := _git(folder, "rev-parse", "--git-dir")).returncode:
        raise UsageError(
            f"{path.name} has no revision '{revision}', since git finds no repository there. To start one, run "
            f"`git init`, `git add .` and `git commit` in the bot's folder.\ngit said: {one_line(found.stderr)}"
        )
    found = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if found.returncode:
        raise UsageError(
            f"The repository of {path.name} has no revision '{revision}'. "
            "Name a commit, a branch or a tag: `git log --oneline` lists the commits."
        )
    commit = found.stdout.strip()
    archive = cache_folder() / "revisions" / f"{commit}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}.tar"
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent) as drafts:
        draft = Path(drafts, archive.name)
        if (made := _git(folder, "archive", f"--output={draft}", commit, "--", inside)).returncode:
            raise UsageError(
                f"{path.name} cannot be taken from revision '{revision}'. Name a revision in which it was committed: "
                f"`git log --oneline -- {path.name}` lists them.\ngit said: {one_line(made.stderr)}"
            )
        return draft.replace(archive)


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise UsageError("PATH@REVISION needs git, which is not installed. Install it, or name a copy.") from None
