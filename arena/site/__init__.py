"""The site: leaderboards, a page for each bot, and replays. It is written to a folder, or served page by page."""

from arena.site.build import Published, publish
from arena.site.options import Choices, HeaderLink, Hosting
from arena.site.pages import replay_page
from arena.site.routes import Page, Site
from arena.site.viewers import Viewer

__all__ = ["Choices", "HeaderLink", "Hosting", "Page", "Published", "Site", "Viewer", "publish", "replay_page"]
