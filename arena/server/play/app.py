"""All that differs between the two programs that serve these pages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest
from markupsafe import Markup

from arena.live.plan import BotSetup, Opponent, Waits, example
from arena.live.tables import Owner, Tables
from arena.uno.rules import Rules

_HOUSE_BOTS = {
    "random": "plays anything",
    "greedy": "saves its wilds",
    "bluffer": "bluffs and challenges",
    "counter": "counts the cards",
    "tactician": "the one to beat",
}


def house_bots() -> dict[str, Opponent]:
    """The example bots, by their labels in the menu."""
    return {f"{name}: {style}": example(name) for name, style in _HOUSE_BOTS.items()}


@dataclass(frozen=True)
class Offer:
    """What a new table can be made of."""

    opponents: Mapping[str, Mapping[str, Opponent]]  # by heading, then by label in the menu; a seat shows `name`
    bot_setup: BotSetup
    rules: Rules = field(default_factory=lambda: Rules(rounds=1))  # the rules and length that the form starts with
    suggested: tuple[str, ...] = ("greedy", "bluffer", "tactician")  # the names of the bots that it starts with


class Page(NamedTuple):
    """A page without its frame. `head` belongs in `<head>`, after the site's own style sheet and script."""

    title: str
    head: Markup
    main: Markup


@dataclass(frozen=True)
class PlayApp:
    """The value of the Django setting `ARENA_PLAY`. Its functions are called from any thread."""

    tables: Tables
    # Called for each showing and each sending of the form, so it should be quick.
    offer: Callable[[], Offer]
    # Who a new table counts against, or None for no limit of their own. Anyone who has its link may join it.
    owner: Callable[[HttpRequest], Owner | None]
    # The whole HTML of a page, with the site's base.css and theme.js, as the site's base.html has them.
    frame: Callable[[HttpRequest, Page], str]
    # The name to suggest to a visitor.
    name: Callable[[HttpRequest], str] = lambda request: ""
    # The scheme, host and port of the links that invite friends. If empty, they are those of the request.
    origin: str = ""
    waits: Waits = field(default_factory=Waits)


def current_app() -> PlayApp:
    """The `PlayApp` of this process."""
    app: PlayApp = settings.ARENA_PLAY
    return app
