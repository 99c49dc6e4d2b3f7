"""The history of the submissions folder: a receipt for each bot that was handed in, and the files that it replaced.

It lives in the folder, not in the results, so that `arena submit` works while a run holds the results' write lock.
"""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

HISTORY = ".history"
INCOMING = ".incoming"  # where a bot waits while the version that it replaces is moved away


class Receipt(BaseModel):
    """When a bot was handed in, and what its check said."""

    received: AwareDatetime
    hash: str = Field(pattern="^([0-9a-f]{64})?$")
    verdict: Literal["accepted", "refused"]
    detail: str = ""
    late: bool = False


def write_receipt(submissions: Path, name: str, receipt: Receipt, failing_input: bytes = b"") -> None:
    """Add a receipt to a bot's history, with the input that it failed on. It appears whole or not at all."""
    file = submissions / HISTORY / name / f"receipt {datetime.now(UTC):%Y-%m-%d %H.%M.%S.%f}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    if failing_input:
        failing_input_file(submissions, name, receipt.hash).write_bytes(failing_input)
    file.with_suffix(".draft").write_text(receipt.model_dump_json(indent=1), encoding="utf-8")
    file.with_suffix(".draft").rename(file)


def failing_input_file(submissions: Path, name: str, digest: str) -> Path:
    """Where the lines are kept that a refused version was sent in the game that it failed."""
    return submissions / HISTORY / name / f"input {digest[:16]}.jsonl"


def receipts(path: Path, name: str) -> list[Receipt]:
    """The receipts of the bot at `path`, in the order they were written. One that cannot be read is left out."""
    found = []
    for file in _history(path, name):
        if file.suffix == ".json":
            with suppress(OSError, ValidationError):
                found.append(Receipt.model_validate_json(file.read_bytes()))
    return found


def replaced_files(path: Path, name: str) -> list[Path]:
    """The folder or file of each earlier version of the bot at `path`."""
    return [file for folder in _history(path, name) if folder.is_dir() for file in sorted(folder.iterdir())[:1]]


def submitted_names(submissions: Path) -> list[str]:
    """The names under which anything was handed in, including those whose every version was refused."""
    return sorted(path.name for path in (submissions / HISTORY).glob("*"))


def arrival_time(path: Path) -> datetime:
    """When the bot at `path` last changed on this machine. Unlike a modification time, this cannot be set back."""
    paths = [path, *(Path(folder, name) for folder, folders, files in os.walk(path) for name in folders + files)]
    try:
        return datetime.fromtimestamp(max(each.lstat().st_ctime for each in paths), UTC)
    except OSError:
        return datetime.now(UTC)


def _history(path: Path, name: str) -> list[Path]:
    submissions = path.parents[1] if path.parent.name == INCOMING else path.parent
    try:
        return sorted((submissions / HISTORY / name).iterdir())
    except (OSError, ValueError):
        return []
