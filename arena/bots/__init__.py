"""A submitted bot: its snapshot, its hash, its language and its build."""

from arena.bots.names import name_of
from arena.bots.snapshots import SnapshotStore
from arena.bots.submissions import submissions_in

__all__ = ["SnapshotStore", "name_of", "submissions_in"]
