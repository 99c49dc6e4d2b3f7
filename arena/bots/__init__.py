"""A submitted bot: its snapshot, its hash, its language and its build."""

from arena.bots.languages import Recipe
from arena.bots.names import name_of, submissions_in
from arena.bots.recipes import recipe
from arena.bots.snapshots import SnapshotStore

__all__ = ["Recipe", "SnapshotStore", "name_of", "recipe", "submissions_in"]
