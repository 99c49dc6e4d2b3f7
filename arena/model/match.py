"""A match, and the ids and keys that come from its content. Stored results depend on every detail here."""

import hashlib
import hmac
import json
from dataclasses import dataclass

from arena.model.batch import Fixture
from arena.model.bot import Bot
from arena.model.seating import seating
from arena.model.settings import Settings

MIN_SEED = 16  # characters


def _digest(secret: bytes, *content: object) -> bytes:
    return hmac.digest(secret, json.dumps(content, sort_keys=True, separators=(",", ":")).encode(), "sha256")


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
    """Games of a match are numbered from 0: the deal's number times the seats, plus the rotation."""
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
        who = [bot.values for bot in bots]
        identity = _digest(self._secret, "match", self._shares_deals, who, meeting)
        # The cards depend on the bots, so that published games teach a changed bot nothing. But every candidate
        # in a gauntlet gets the same ones, unless it has a deal set of its own.
        deals_key = self._gauntlet_key(*bots) if self._shares_deals else identity[8:]
        return Match(identity[:8].hex(), bots, deals_key)

    def _gauntlet_key(self, candidate: Bot, *opponents: Bot) -> bytes:
        deal_set = [candidate.deal_set] if candidate.deal_set else []
        return _digest(self._secret, "gauntlet", [bot.values for bot in opponents], *deal_set)
