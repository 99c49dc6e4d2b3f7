"""The contest that `arena serve` writes where there is none."""

import os
from pathlib import Path

_TEXT = """\
# What `arena serve` plays. It reads this file again whenever you save it.

server:
  title: UNO Arena
  signup: invite              # or open: then anyone can make an account
  submissions_per_day: 10
  max_upload_mb: 50

submissions: submissions      # the folder that holds each entrant's latest working bot
house: [random, greedy, bluffer, counter, tactician]  # they play and are rated, but take no rank

tournaments:
  - name: ladder
    format: ladder
    games_per_bot: 500        # what each new version is owed
    # deadline: 2027-02-05 23:59 +01:00
"""


def write_first_contest(file: Path) -> bool:
    """Write a tournament file with a ladder of the example bots, unless the file exists. Says whether it did."""
    if os.path.lexists(file):
        return False
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(_TEXT)
    return True
