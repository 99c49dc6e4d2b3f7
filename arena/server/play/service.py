"""What the Play pages need from the program that serves them: its tables, its bots and its visitors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.http import HttpRequest

from arena.live.plan import BotSetup, Opponent, Waits, example
from arena.live.table import Owner
from arena.live.tables import Tables
from arena.server.client_address import address_group
from arena.server.review_queue import ReviewQueue
from arena.uno.rules import Rules

_HOUSE_BOTS = {
    "random": "plays anything",
    "greedy": "saves its wilds",
    "bluffer": "bluffs and challenges",
    "counter": "counts the cards",
    "tactician": "the one to beat",
}


def house_bots() -> dict[str, Opponent]:
    """Return the example bots, by their labels in the menu."""
    return {f"{name}: {style}": example(name) for name, style in _HOUSE_BOTS.items()}


@dataclass(frozen=True)
class Offer:
    """What a new table can be made of."""

    opponents: Mapping[str, Mapping[str, Opponent]]  # by heading, then by label in the menu; a seat shows `name`
    bot_setup: BotSetup
    rules: Rules = field(default_factory=lambda: Rules(rounds=1))  # the rules and length that the form starts with
    suggested: tuple[str, ...] = ("greedy", "bluffer", "tactician")  # the names of the bots that the form starts with


class Visitor(NamedTuple):
    """Who sent a request."""

    name: str  # what the form suggests as their name
    owner: Owner | None  # who their tables count against, or None if they may open any number


def guest(request: HttpRequest) -> Visitor:
    """Return a visitor who is known only by their network address."""
    network = address_group(request.META["REMOTE_ADDR"])
    return Visitor(name="", owner=Owner(network, is_guest=True))


class PlayService(ABC):
    """The open tables of a process, and what new ones are made of. Its methods are called from any thread."""

    waits = Waits()

    def __init__(self, memory_mb: float = math.inf) -> None:
        self.tables = Tables(memory_mb)
        self.review_queue = ReviewQueue()

    @abstractmethod
    def offer(self, request: HttpRequest) -> Offer:
        """Return what a new table can be made of. This is called for every request to the lobby, so keep it quick."""

    @abstractmethod
    def visitor(self, request: HttpRequest) -> Visitor:
        """Return who sent a request."""
