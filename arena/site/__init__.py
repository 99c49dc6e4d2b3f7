"""The static site: leaderboards, a page for each bot, and replays."""

from arena.site.build import Choices, Published, publish
from arena.site.pages import replay_page

__all__ = ["Choices", "Published", "publish", "replay_page"]
