"""A submitted bot: its snapshot, its hash, its language and its build."""

from arena.bundles.languages import Recipe
from arena.bundles.names import name_of, submissions_in
from arena.bundles.recipes import recipe
from arena.bundles.shelf import Shelf

__all__ = ["Recipe", "Shelf", "name_of", "recipe", "submissions_in"]
