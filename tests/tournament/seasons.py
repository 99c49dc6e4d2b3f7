"""A contest whose entrants hand in version after version."""

import json
from datetime import UTC, datetime, timedelta

from tests.harness import Folder

# The least that can play: it answers with the first legal entry.
QUICK = """#!/bin/sh
exec grep --line-buffered -oP '"legal":\\[\\K{[^}]*}'
"""


def hours(number):
    """A time so many hours from now, as an organiser types it."""
    return f"{datetime.now(UTC) + timedelta(hours=number):%Y-%m-%d %H:%M:%S} UTC"


def this_moment():
    return datetime.now(UTC).isoformat()


class Season(Folder):
    def __init__(self, path, *names):
        super().__init__(path)
        self.edits = 0
        (self / "submissions").mkdir()
        self.drop(*names)

    def run(self, *arguments, status=0):
        """A run of so few games would spend longer on starting a second worker than on playing."""
        return super().run("--workers", 1, *arguments, status=status)

    def source(self):
        """The code of a version that has not been seen before."""
        self.edits += 1
        return f"{QUICK}# edit {self.edits}\n"

    def drop(self, *names, broken=False):
        """Put new versions straight into the submissions folder."""
        for name in names:
            self.write(f"submissions/{name}/bot.sh", "exit 3\n" + self.source() if broken else self.source())
        return self

    def submit(self, name, *flags, code=None, status=0):
        self.write(f"inbox/{name}/bot.sh", code or self.source())
        return self.arena("submit", f"inbox/{name}", *flags, status=status)

    def plan(self, *tournaments, bots=None, **top):
        return self.contest(bots or {}, *tournaments, submissions="submissions", **top)

    def board(self, name="cup"):
        return self.leaderboards("--tournament", name)[0]

    def versions(self, name="cup"):
        """The version with which each bot stands in a tournament."""
        return {row["bot"]: row["version"] for row in self.board(name)["standings"]}

    def history(self, name):
        return json.loads(self.arena("history", name, "--format", "json").stdout)
