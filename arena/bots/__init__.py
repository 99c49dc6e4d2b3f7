"""A submitted bot: its snapshot, its hash, its language and its build."""

from arena.bots.languages import Recipe
from arena.bots.names import name_of
from arena.bots.recipes import recipe
from arena.bots.snapshots import SnapshotStore
from arena.bots.submissions import submissions_in

__all__ = ["Recipe", "SnapshotStore", "name_of", "recipe", "submissions_in"]
