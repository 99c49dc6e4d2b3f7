"""The history of the submissions folder: replaced files, and the input that each refused hand-in failed on."""

from pathlib import Path

HISTORY = ".history"
INCOMING = ".incoming"  # where a bot waits while the version that it replaces is moved away


def failing_input_file(submissions: Path, name: str, digest: str) -> Path:
    """Where the lines are kept that a refused version was sent in the game that it failed."""
    return submissions / HISTORY / name / f"input {digest[:16]}.jsonl"


def replaced_files(path: Path, name: str) -> list[Path]:
    """The folder or file of each earlier version of the bot at `path`."""
    submissions = path.parents[1] if path.parent.name == INCOMING else path.parent
    try:
        kept = sorted((submissions / HISTORY / name).iterdir())
    except (OSError, ValueError):
        return []
    return [file for folder in kept if folder.is_dir() for file in sorted(folder.iterdir())[:1]]
