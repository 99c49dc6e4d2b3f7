"""A match, its seating and its batches, and the ids that come from its content. Stored results depend on all of it."""

import hashlib
import hmac
import json
from dataclasses import dataclass
from typing import NamedTuple

from arena.model.bot import Bot
from arena.model.settings import Limits, Settings
from arena.uno.rules import Rules

# Fixed, because where a batch ends decides when bots are restarted, and so can change results.
DEALS_PER_BATCH = 50


class Fixture(NamedTuple):
    """A game to be played. `seating` gives, for each seat, the index of its bot in the match."""

    number: int
    key: bytes
    seating: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Batch:
    """Games of one match, in one rotation, from one block of deals: one process of each bot plays them all.

    A batch that was interrupted goes on with `streaks`: each bot's faults in a row so far.
    """

    match_id: str
    bots: tuple[Bot, ...]
    rules: Rules
    limits: Limits
    fixtures: tuple[Fixture, ...]
    streaks: tuple[int, ...]
    may_stop_early: bool = False  # lets a worker stop if the bots are slow, so that other bots do not wait long
    with_luck: bool = False  # the worker works out each game's luck, as one process could not keep up with many


# By the number of seats: the orders of the bots around the table, which the deals take in turn. They were found by
# search. Over all the orders for one table, each bot follows each other bot exactly once. That is impossible at 4 or 6
# seats, so there it is exactly twice.
_ORDERS_AS_TEXT = {
    2: "01",
    3: "012 210",
    4: "0123 2103 1302 1203 0231 3201",
    5: "01234 20314 41302 32104",
    6: "012345 053142 510243 215403 504132 413052 012534 215430 142035 231045",
    7: "0123456 2504136 2461530 5403216 3105264 5142063",
    8: "01234567 51472063 71304625 15402736 43176052 16503742 64107532",
    9: "012345678 052186374 248571306 170283546 382760415 265087314 581643207 036847251",
    10: "0123456789 7584026913 8539241706 9725163804 1059462873 5714860329 7618209354 0815279643 8365074219",
}
_ORDERS = {seats: [tuple(map(int, order)) for order in text.split()] for seats, text in _ORDERS_AS_TEXT.items()}


def seating(seats: int, deal: int, rotation: int) -> tuple[int, ...]:
    """For each seat, the index into the match's bots of the bot who sits there. `deal` counts from 0.

    The rotations of a deal are the cyclic shifts of one order. The shift also moves on with the deal, so that one
    rotation takes each bot to every seat. At most one bot keeps its seat from one deal to the next.
    """
    orders = _ORDERS[seats]
    order = orders[deal % len(orders)]
    shift = (deal + rotation) % seats
    return order[shift:] + order[:shift]


MIN_SEED = 16  # characters


def _digest(secret: bytes, *content: object) -> bytes:
    """A keyed hash of any values that JSON can hold."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hmac.digest(secret, text.encode(), "sha256")


def seed_hash(seed: str) -> str:
    """What is published in place of the seed until it is revealed: the SHA-256 of its text."""
    return hashlib.sha256(seed.encode()).hexdigest()


def is_guessable(seed: str) -> bool:
    """Whether a seed is so short that it could be found from its hash, or from the cards."""
    return len(seed) < MIN_SEED


def deal_id(key: bytes) -> str:
    """The public name of a deal. Its key cannot be worked out from it."""
    return hashlib.sha256(b"deal\0" + key).hexdigest()[:16]


def game_id(match_id: str, number: int) -> str:
    """The id of a match's game. Its `number` counts from 0: the deal's number times the seats, plus the rotation."""
    return f"{match_id}-{number}"


@dataclass(frozen=True, slots=True)
class Match:
    """All the games of one group of bots. Whatever would change those games changes the `id`."""

    id: str
    bots: tuple[Bot, ...]
    deals_key: bytes

    def fixture(self, number: int) -> Fixture:
        """The deal and the seating of one of the match's games."""
        seats = len(self.bots)
        deal, rotation = divmod(number, seats)
        return Fixture(number, self.deal_key(deal), seating(seats, deal, rotation))

    def deal_key(self, deal: int) -> bytes:
        """The secret behind the shuffles of one deal."""
        return hashlib.blake2b(deal.to_bytes(8), key=self.deals_key, digest_size=16).digest()


class MatchFactory:
    """Derives the id and the deals of each match from one tournament's seed and settings."""

    def __init__(self, settings: Settings, seed: str) -> None:
        # Only what differs from the defaults, so that a new option leaves old ids alone.
        changed = [part.model_dump(exclude_defaults=True) for part in (settings.rules, settings.limits)]
        self._secret = _digest(seed.encode(), settings.name, *changed)
        self._shares_deals = settings.shares_deals
        self.salt = _digest(self._secret, "salt").hex()  # for drawing lots

    def match(self, bots: tuple[Bot, ...], meeting: int = 0) -> Match:
        """The match of bots that have met `meeting` times before. In a gauntlet the candidate comes first."""
        bot_values = [bot.values for bot in bots]
        identity = _digest(self._secret, "match", self._shares_deals, bot_values, meeting)
        # The cards depend on the bots, so that published games teach a changed bot nothing. But every candidate
        # in a gauntlet gets the same ones, unless it has a deal set of its own.
        deals_key = self._gauntlet_key(*bots) if self._shares_deals else identity[8:]
        return Match(identity[:8].hex(), bots, deals_key)

    def _gauntlet_key(self, candidate: Bot, *opponents: Bot) -> bytes:
        """The key of a gauntlet's deals, which depends on the candidate only through its deal set."""
        content: list[object] = ["gauntlet", [bot.values for bot in opponents]]
        if candidate.deal_set:
            content.append(candidate.deal_set)
        return _digest(self._secret, *content)
