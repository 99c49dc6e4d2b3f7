"""The earlier versions of submitted bots, kept in a hidden folder beside them."""

import os
from pathlib import Path

HISTORY = ".history"


def earlier_versions(submissions: Path, name: str) -> list[str]:
    """The names of the versions that a bot's resubmissions have replaced."""
    try:
        return os.listdir(submissions / HISTORY / name)
    except (OSError, ValueError):
        return []
