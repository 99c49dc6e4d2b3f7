"""The contest that `arena serve` writes where there is none."""

import os
from datetime import timedelta
from pathlib import Path

from arena import times

_SEASON = timedelta(weeks=4)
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
    # To give the season an end, take the # off the deadline and the final. Until the deadline the games are
    # practice. After it, the last versions play new deals, and only those count.
    # deadline: {deadline}

  # - name: final             # the ladder's leaders play it once, with the versions that qualified
  #   format: knockout
  #   bots: {{from: ladder, top: 8}}
  #   games: 200              # in each match
  #   embargo: true           # only you see it, until you release it on the jury's page, round by round

# For the next season, put new tournaments, with new names, in place of these. The old ones go to the archive.
"""


def write_first_contest(file: Path) -> bool:
    """Write a tournament file with a ladder of the example bots, unless the file exists. Returns whether it wrote."""
    if os.path.lexists(file):
        return False
    file.parent.mkdir(parents=True, exist_ok=True)
    last_day = times.now().astimezone() + _SEASON
    deadline = last_day.replace(hour=23, minute=59, second=0, microsecond=0)
    file.write_text(_TEXT.format(deadline=times.show_time(deadline)))
    return True
