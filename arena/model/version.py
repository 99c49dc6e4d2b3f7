"""The versions of an entrant's bot."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from arena.model.bot import Bot

Verdict = Literal["accepted", "refused", "failed", "unchecked"]
"""`refused` did not pass the check of `arena submit`, and never plays. `failed` did not pass a run's startup check."""


@dataclass(frozen=True, slots=True)
class Version:
    """One snapshot of an entrant's bot, numbered from 1. If its files could not be read, its hash is empty."""

    bot: Bot
    number: int
    received: datetime | None  # None in results that were stored before times were kept
    verdict: Verdict
    detail: str = ""  # why it was refused, or why it failed
    late: bool = False  # a course site marked it so
