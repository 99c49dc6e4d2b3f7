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
    """Write an archive of a bot's folder or file at a revision to the cache, and return it. Raises UsageError."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    pathspec = "." if path.is_dir() else path.name
    commit = _commit_of(revision, folder, path.name)
    path_hash = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    archive = cache_folder() / "revisions" / f"{commit}-{path_hash}.tar"
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        draft = Path(scratch, archive.name)
        archiving = _git(folder, "archive", f"--output={draft}", commit, "--", pathspec)
        if archiving.returncode:
            raise UsageError(
                f"{path.name} cannot be taken from revision '{revision}'. Name a revision in which it was committed: "
                f"`git log --oneline -- {path.name}` lists them.\ngit said: {one_line(archiving.stderr)}"
            )
        return draft.replace(archive)


def _commit_of(revision: str, folder: Path, bot_name: str) -> str:
    """The hash of the commit that a revision names, in the repository that holds `folder`. Raises UsageError."""
    repository = _git(folder, "rev-parse", "--git-dir")
    if repository.returncode:
        raise UsageError(
            f"{bot_name} has no revision '{revision}', since git finds no repository there. To start one, run "
            f"`git init`, `git add .` and `git commit` in the bot's folder.\ngit said: {one_line(repository.stderr)}"
        )
    commit = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit.returncode:
        raise UsageError(
            f"The repository of {bot_name} has no revision '{revision}'. "
            "Name a commit, a branch or a tag: `git log --oneline` lists the commits."
        )
    return commit.stdout.strip()


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise UsageError("PATH@REVISION needs git, which is not installed. Install it, or name a copy.") from None
